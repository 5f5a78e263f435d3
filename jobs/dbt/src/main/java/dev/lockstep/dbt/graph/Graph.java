package dev.lockstep.dbt.graph;

import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.model.Names;
import dev.lockstep.core.model.Ordering;
import dev.lockstep.dbt.text.Place;
import dev.lockstep.events.RelationName;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** A project's resources and their edges. Nothing here recurses, as a chain of models can be very long. */
public final class Graph {
    private final Map<String, Resource> resources = new HashMap<>();
    private final boolean hasEphemerals;
    private final Map<String, List<String>> children = new HashMap<>();

    public Graph(Collection<Resource> all) {
        all.forEach(resource -> resources.put(resource.id(), resource));
        hasEphemerals = all.stream().anyMatch(Resource::ephemeral);
        for (Resource resource : all) {
            for (String parent : resource.parents().keySet()) {
                children.computeIfAbsent(get(parent).id(), key -> new ArrayList<>())
                        .add(resource.id());
            }
        }
    }

    public Resource get(String id) {
        Resource resource = resources.get(id);
        if (resource == null) {
            throw new BadInput("the compiled project refers to " + id + ", which it does not hold; compile it again");
        }
        return resource;
    }

    Collection<Resource> all() {
        return resources.values();
    }

    Collection<String> parents(String id) {
        return get(id).parents().keySet();
    }

    Collection<String> children(String id) {
        return children.getOrDefault(id, List.of());
    }

    /** The ephemeral models that a query with these reads takes in, each after those that it reads itself. */
    public List<Resource> ephemerals(Collection<String> reads) {
        return hasEphemerals
                ? throughEphemerals(reads).stream().filter(Resource::ephemeral).toList()
                : List.of();
    }

    /** The relations that the ids stand for, in order. */
    List<RelationName> relations(Collection<String> ids) {
        Set<RelationName> relations = new TreeSet<>(Names.ORDER);
        for (Resource read : throughEphemerals(ids)) {
            if (!read.ephemeral()) {
                relations.add(read.relation());
            }
        }
        return List.copyOf(relations);
    }

    /** All that the ids stand for, with each ephemeral model coming after what it reads itself. */
    List<Resource> throughEphemerals(Collection<String> ids) {
        List<Resource> found = new ArrayList<>();
        Set<String> seen = new HashSet<>();
        Deque<Resource> open = new ArrayDeque<>();
        Deque<Iterator<String>> rest = new ArrayDeque<>(List.of(ids.iterator()));
        while (!rest.isEmpty()) {
            if (rest.getFirst().hasNext()) {
                Resource next = get(rest.getFirst().next());
                if (seen.add(next.id())) {
                    open.push(next);
                    rest.push((next.ephemeral() ? parents(next.id()) : List.<String>of()).iterator());
                }
            } else {
                rest.pop();
                if (!open.isEmpty()) {
                    found.add(open.pop());
                }
            }
        }
        return found;
    }

    /**
     * The ids, parents first. Each also comes after those that it {@code prefers} to follow, except where that would
     * close a cycle.
     */
    List<String> order(Map<String, Set<String>> prefers) {
        Map<String, Set<String>> after = new LinkedHashMap<>();
        resources.keySet().stream().sorted().forEach(id -> after.put(id, new TreeSet<>(parents(id))));
        return Ordering.sort(after, prefers, this::cyclic);
    }

    private BadInput cyclic(List<String> cycle) {
        Resource first = get(cycle.get(0));
        return new Place(first.path(), first.parents().getOrDefault(cycle.get(1), 0))
                .error("models read each other in a cycle: "
                        + String.join(
                                " -> ",
                                cycle.stream().map(each -> get(each).name()).toList())
                        + "; remove one of these refs");
    }
}
