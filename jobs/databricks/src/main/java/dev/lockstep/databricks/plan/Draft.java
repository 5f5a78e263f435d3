package dev.lockstep.databricks.plan;

import static java.util.stream.Collectors.joining;

import dev.lockstep.core.model.Marks;
import dev.lockstep.core.model.Names;
import dev.lockstep.databricks.catalog.Memory;
import dev.lockstep.databricks.traits.Property;
import dev.lockstep.databricks.traits.Target;
import dev.lockstep.events.Change;
import dev.lockstep.events.Lane;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Plan;
import dev.lockstep.events.Recovery;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.Severity;
import dev.lockstep.events.Step;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** A plan in the making. */
final class Draft {
    private static final int CHANGES_IN_REASON = 3;

    private final RelationName relation;
    private final String project;
    private final List<Step> steps = new ArrayList<>();
    private final Set<Change> changes = new LinkedHashSet<>();
    private final Set<String> notes = new LinkedHashSet<>();
    private final Set<String> holds = new LinkedHashSet<>();
    private final Set<RelationName> alters = new TreeSet<>(Names.ORDER);
    private final Set<RelationName> reads = new TreeSet<>(Names.ORDER);
    private Severity severity = Severity.METADATA;
    private @Nullable Memory marked;
    private boolean continues;

    Draft(RelationName relation, String project) {
        this.relation = relation;
        this.project = project;
    }

    RelationName relation() {
        return relation;
    }

    void add(Step step) {
        steps.add(step);
        if (step.getWrites()) {
            alters(step.getRelation());
        }
    }

    /** A change of the catalog that does no harm when it is sent twice. */
    void ddl(RelationName on, String sql) {
        ddl(on, sql, Recovery.REPEAT, null);
    }

    void ddl(RelationName on, String sql, Recovery recovery, @Nullable String milestone) {
        add(new Step(sql, on, Lane.DDL, recovery, true, "", Map.of(), milestone));
    }

    /** Takes note of what the mark says at this point, with no step. */
    void marked(Memory memory) {
        marked = memory;
    }

    /** Writes the mark, unless it says this already. */
    void mark(Target target, Memory memory) {
        if (marked == null || !marked.says(memory)) {
            boolean opens =
                    marked != null && marked.state() == Memory.State.DONE && memory.state() == Memory.State.WRITING;
            ddl(
                    target.name(),
                    Property.set(target, Map.of(Memory.PROPERTY, text(memory))),
                    Recovery.REPEAT,
                    opens ? Job.OPENED : null);
            marked = memory;
        }
    }

    String text(Memory memory) {
        return Marks.format(memory.mark(relation, project));
    }

    void change(String kind, String subject, @Nullable String before, @Nullable String after) {
        changes.add(new Change(kind, subject, before, after));
    }

    boolean hasChanges() {
        return !changes.isEmpty();
    }

    boolean writes() {
        return steps.stream().anyMatch(Step::getWrites);
    }

    void cost(Severity part) {
        severity = part.compareTo(severity) > 0 ? part : severity;
    }

    void note(String text) {
        notes.add(text);
    }

    void hold(String why) {
        holds.add(why);
    }

    void alters(RelationName other) {
        alters.add(other);
    }

    void reads(RelationName other) {
        reads.add(other);
    }

    void continues() {
        continues = true;
    }

    /** A hold that approval cannot release. */
    Plan refuse(String why) {
        steps.clear();
        alters.clear();
        holds.clear();
        hold(why);
        return plan(Outcome.HELD, why);
    }

    /** The reason is made from the changes, and is {@code otherwise} when there are none. */
    Plan plan(Outcome outcome, String otherwise) {
        alters.remove(relation);
        reads.remove(relation);
        reads.removeAll(alters);
        boolean idle = !writes() && holds.isEmpty();
        return Plan.newBuilder()
                .setOutcome(idle ? Outcome.UNCHANGED : outcome)
                .setReason(idle ? "nothing changed" : changes.isEmpty() ? otherwise : reason())
                .setSeverity(severity)
                .setChanges(idle ? List.of() : List.copyOf(changes))
                .setSteps(List.copyOf(steps))
                .setBuild(marked == null ? "" : marked.contents().build())
                .setAlters(List.copyOf(alters))
                .setReads(List.copyOf(reads))
                .setHold(holds.isEmpty() ? null : String.join("; ", holds))
                .setNotes(List.copyOf(notes))
                .setContinues(continues)
                .build();
    }

    private String reason() {
        int more = changes.size() - CHANGES_IN_REASON;
        return changes.stream().limit(CHANGES_IN_REASON).map(Draft::words).collect(joining(", "))
                + (more > 0 ? " and " + more + " more" : "");
    }

    private static String words(Change change) {
        String verb = change.getBefore() == null ? " added" : change.getAfter() == null ? " removed" : " changed";
        return (change.getKind() + " " + change.getSubject()).strip() + verb;
    }
}
