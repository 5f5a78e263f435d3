package dev.lockstep.databricks.plan;

import dev.lockstep.databricks.catalog.Existing;
import dev.lockstep.databricks.catalog.Memory;
import dev.lockstep.databricks.catalog.Memory.Contents;
import dev.lockstep.databricks.catalog.Memory.State;
import dev.lockstep.databricks.traits.Check;
import dev.lockstep.databricks.traits.Comment;
import dev.lockstep.databricks.traits.Constraint;
import dev.lockstep.databricks.traits.ForeignKey;
import dev.lockstep.databricks.traits.NotNull;
import dev.lockstep.databricks.traits.Policy;
import dev.lockstep.databricks.traits.Property;
import dev.lockstep.databricks.traits.Reference;
import dev.lockstep.databricks.traits.Tag;
import dev.lockstep.databricks.traits.Target;
import dev.lockstep.databricks.traits.Trait;
import dev.lockstep.events.Recovery;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;

/** The edits that take a relation's traits to its goal. A plan sends them in instalments around its other steps. */
final class Alterations {
    private final Job job;
    private final Goal goal;
    private final References references;
    private final List<Difference> differences = new ArrayList<>();
    private final List<Edit> waiting = new ArrayList<>();
    private final List<Trait> unproven;

    /** {@code lost} are other tables' foreign keys that an earlier step of the plan removes. */
    Alterations(Job job, Goal goal, List<Trait> actual, List<Reference> lost) {
        this.job = job;
        this.goal = goal;
        this.references = new References(job, goal, actual);
        this.unproven = new ArrayList<>(goal.unproven(job));
        for (Difference difference : differences(goal, actual)) {
            Optional<Trait> addition = difference
                    .after()
                    .flatMap(trait -> trait instanceof ForeignKey key ? references.resolve(key) : Optional.of(trait));
            difference.removal().ifPresent(trait -> waiting.add(new Edit(goal.target(), trait, false)));
            addition.ifPresent(trait -> waiting.add(new Edit(goal.target(), trait, true)));
            if (addition.isPresent() || difference.removal().isPresent()) {
                differences.add(difference);
            }
        }
        waiting.addAll(references.around(waiting, lost));
        waiting.sort(Comparator.comparingInt(Edit::rank));
    }

    /** For a relation that stays in place. */
    static Alterations of(Job job, Existing existing, Goal goal) {
        return new Alterations(job, goal, AppliedOptions.forComparing(job, existing), List.of());
    }

    /** What is left of a column that goes is no difference, unless it could keep the column from going. */
    static List<Difference> differences(Goal goal, List<Trait> actual) {
        List<Trait> staying = actual.stream()
                .filter(trait -> !(trait instanceof Comment || trait instanceof NotNull || trait instanceof Policy)
                        || !goal.departed().contains(trait.subject()))
                .toList();
        return Difference.between(
                staying,
                goal.wanted(staying),
                trait -> goal.removes(trait) || (trait.uses(goal.departed()) && !(trait instanceof Policy)));
    }

    /** Lists the differences among the plan's changes. */
    Alterations recorded() {
        differences.forEach(difference -> difference.record(job.draft()));
        references.record();
        return this;
    }

    boolean any(Predicate<Edit> kind) {
        return waiting.stream().anyMatch(kind);
    }

    /**
     * Makes sure that the table's rows keep the new rules before an old constraint is dropped for them, and that
     * {@code outcome}, the rows as the plan leaves them, keep each new CHECK that the table cannot be given.
     */
    void verify(Predicate<Edit> early, String outcome) {
        List<Trait> rules = waiting.stream()
                .filter(edit -> edit.adds() && Gate.isRule(edit.trait()) && early.test(edit))
                .map(Edit::trait)
                .toList();
        if (!rules.isEmpty() && any(edit -> !edit.adds() && edit.trait() instanceof Constraint)) {
            new Gate(job).verify(goal.target().sql(), rules);
        }
        if (!unproven.isEmpty()) {
            if (job.memory().isPresent()) {
                unproven.forEach(check -> new Difference(Optional.empty(), Optional.of(check)).record(job.draft()));
            }
            job.draft()
                    .note("a new CHECK is tried on the rows as their masks and row filter show them to the deployer;"
                            + " --full-refresh tries it on the query's own values");
            new Gate(job).verify(outcome, unproven);
            unproven.clear();
        }
    }

    /** What the mark must say while the edits are under way, so that any later plan can complete or undo them. */
    Memory underWay(Memory base) {
        Memory memory = base.owning(goal.ownership()).restoring(goal.kept(), references.restoring());
        boolean pending = any(Edit::isKey) || !goal.kept().isEmpty();
        return base.state() == State.DONE && pending ? memory.in(State.ALTERED) : memory;
    }

    /** The mark does not own a gated CHECK before the rows are known to keep it. */
    void begin(Memory base) {
        if (!waiting.isEmpty() || base.state() == State.WRITING || !base.batch().isEmpty()) {
            Memory mark = underWay(base);
            job.draft()
                    .mark(
                            goal.target(),
                            mark.owning(mark.ownership().without(unproven)).restoring(goal.owed(job), mark.incoming()));
        }
    }

    /** Puts new masks, filters and column tags in place. A CHECK must make way for a policy. */
    void protect(Target on) {
        boolean policy = any(edit -> edit.adds() && edit.trait() instanceof Policy);
        send(edit -> edit.protects() || (policy && !edit.adds() && edit.trait() instanceof Check), on);
    }

    void send(Predicate<Edit> chosen) {
        send(chosen, goal.target());
    }

    /** {@code on} stands in for the relation while it is built under another name. */
    void send(Predicate<Edit> chosen, Target on) {
        Map<Object, List<Edit>> statements = new LinkedHashMap<>();
        for (Edit edit : waiting) {
            if (chosen.test(edit)) {
                Edit aimed = edit.target().name().equals(job.name()) ? new Edit(on, edit.trait(), edit.adds()) : edit;
                statements
                        .computeIfAbsent(group(edit, statements.size()), unused -> new ArrayList<>())
                        .add(aimed);
            }
        }
        waiting.removeIf(chosen);
        statements.values().forEach(edits -> {
            Edit first = edits.get(0);
            if (first.adds()
                    && first.isKey()
                    && first.trait() instanceof Constraint key
                    && key.name().isEmpty()) {
                job.draft().add(UnnamedKey.add(job, first.target(), key));
                return;
            }
            // The same constraint cannot be added twice.
            Recovery recovery = first.adds() && first.trait() instanceof Constraint ? Recovery.REPLAN : Recovery.REPEAT;
            job.draft().ddl(first.target().name(), sql(edits), recovery, null);
        });
    }

    /** Sends the rest, and marks the relation as done. */
    void finish(Contents contents) {
        send(edit -> true);
        job.draft().mark(goal.target(), new Memory(contents, goal.result()));
    }

    /** New properties share one statement, and so do the new tags of one object. */
    private static Object group(Edit edit, int position) {
        if (edit.adds() && edit.trait() instanceof Tag tag) {
            return tag.column();
        }
        return edit.adds() && edit.trait() instanceof Property ? Property.class : position;
    }

    private static String sql(List<Edit> edits) {
        Edit first = edits.get(0);
        if (edits.size() == 1) {
            return first.sql();
        }
        Map<String, String> values = new TreeMap<>();
        for (Edit edit : edits) {
            Trait trait = edit.trait();
            values.put(trait instanceof Tag tag ? tag.key() : ((Property) trait).key(), trait.show());
        }
        return first.trait() instanceof Tag tag
                ? Tag.set(first.target(), tag.column(), values)
                : Property.set(first.target(), values);
    }
}
