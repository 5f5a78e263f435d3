package dev.lockstep.core.schedule;

import dev.lockstep.events.AdmittedModel;
import dev.lockstep.events.RelationName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Orders deployments that overlap, model by model: each waits for the earlier ones that write what it uses, or use what
 * it writes. Nodes wait only for nodes added before them, so there is no deadlock.
 */
final class Precedence {
    private final Map<RelationName, Node> writers = new HashMap<>();
    private final Map<RelationName, Set<Node>> readers = new HashMap<>();

    void add(Node node, AdmittedModel model) {
        List<RelationName> reads = new ArrayList<>(model.getAfter());
        RelationName own = model.getRelation();
        if (model.getSelected()) {
            Optional.ofNullable(writers.put(own, node)).ifPresent(node::after);
            Optional.ofNullable(readers.remove(own)).ifPresent(earlier -> earlier.forEach(node::after));
        } else {
            reads.add(own);
        }
        for (RelationName read : reads) {
            Optional.ofNullable(writers.get(read)).ifPresent(node::after);
            readers.computeIfAbsent(read, key -> new LinkedHashSet<>()).add(node);
        }
        node.whenDone(() -> {
            writers.remove(own, node);
            reads.forEach(read -> readers.computeIfPresent(read, (key, nodes) -> {
                nodes.remove(node);
                return nodes.isEmpty() ? null : nodes;
            }));
        });
    }
}
