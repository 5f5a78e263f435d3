package dev.lockstep.cli.audit;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lockstep.cli.show.Documents;
import dev.lockstep.cli.show.Style;
import dev.lockstep.cli.show.Text;
import dev.lockstep.core.audit.Finding;
import dev.lockstep.core.audit.Verifier;
import dev.lockstep.core.state.TargetState;
import dev.lockstep.core.warehouse.Warehouse;
import dev.lockstep.core.wire.LogEntry;
import dev.lockstep.history.Fold;
import dev.lockstep.history.Words;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Rebuilds the state from a log, up to a time, and verifies that much of the log if asked to. */
public final class Replay {
    private final Instant until;
    private final Optional<String> target;
    private final Optional<Verifier> verifier;
    private final Fold fold = new Fold();
    private final List<Finding> findings = new ArrayList<>();
    private final Set<Integer> ended = new HashSet<>();
    private long records;

    /** {@code target} is the only one to show. */
    public Replay(Instant until, Optional<String> target, boolean verify) {
        this.until = until;
        this.target = target;
        verifier = verify
                ? Optional.of(new Verifier(
                        name -> Warehouse.of(name.substring(0, name.indexOf("://")))
                                .planner(),
                        findings::add))
                : Optional.empty();
    }

    public void accept(LogEntry entry) {
        // Writers' clocks differ, so a partition is cut at its first later record: the log was never in any other
        // state.
        if (entry.record().getAt().isAfter(until)) {
            ended.add(entry.partition());
        }
        if (!ended.contains(entry.partition())) {
            records++;
            verifier.ifPresentOrElse(checks -> checks.accept(entry), () -> fold.apply(entry.offset(), entry.record()));
        }
    }

    public boolean disagrees() {
        return findings.stream().anyMatch(Finding::fault);
    }

    public List<Text> lines(boolean full) {
        List<Text> lines = new ArrayList<>();
        states().forEach((name, state) -> lines.addAll(States.lines(name, state, full)));
        findings.forEach(
                finding -> lines.add(Text.of(finding.fault() ? Style.RED : Style.YELLOW, Words.of(finding.kind()))
                        .add(" at offset " + finding.offset() + " of partition " + finding.partition() + ": "
                                + finding.message())));
        lines.add(Text.of("Replayed " + Words.count(records, "record")
                + verifier.map(checks -> " and planned " + Words.count(checks.replanned(), "changeset")
                                + " again: the log " + (disagrees() ? "does not agree" : "agrees") + " with itself.")
                        .orElse(".")));
        return lines;
    }

    public ObjectNode json() {
        ObjectNode document = Documents.object()
                .put("records", records)
                .put("replanned", verifier.map(Verifier::replanned).orElse(null));
        ArrayNode found = document.putArray("findings");
        findings.forEach(finding -> found.addObject()
                .put("kind", Words.of(finding.kind()))
                .put("fault", finding.fault())
                .put("partition", finding.partition())
                .put("offset", finding.offset())
                .put("message", finding.message()));
        ArrayNode targets = document.putArray("targets");
        states().forEach((name, state) -> targets.add(States.json(name, state)));
        return document;
    }

    private Map<String, TargetState> states() {
        Map<String, TargetState> states =
                new TreeMap<>(verifier.map(Verifier::states).orElseGet(fold::targets));
        states.keySet().removeIf(name -> !target.map(name::equals).orElse(true));
        return states;
    }
}
