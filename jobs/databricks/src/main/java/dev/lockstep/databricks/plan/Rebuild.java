package dev.lockstep.databricks.plan;

import dev.lockstep.databricks.catalog.Existing;
import dev.lockstep.databricks.catalog.Memory;
import dev.lockstep.databricks.catalog.Memory.Contents;
import dev.lockstep.databricks.catalog.Memory.State;
import dev.lockstep.databricks.plan.Job.Effect;
import dev.lockstep.databricks.sql.Column;
import dev.lockstep.databricks.traits.Check;
import dev.lockstep.databricks.traits.Clustering;
import dev.lockstep.databricks.traits.Policy;
import dev.lockstep.databricks.traits.Tag;
import dev.lockstep.databricks.traits.Target;
import dev.lockstep.databricks.traits.Trait;
import dev.lockstep.databricks.traits.Traits;
import dev.lockstep.events.Lane;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Plan;
import dev.lockstep.events.Recovery;
import dev.lockstep.events.Severity;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Replaces a table's rows in one commit, and keeps the table. INSERT OVERWRITE leaves its definition alone, so it comes
 * first. CREATE OR REPLACE takes any shape, but sheds constraints and keys, which a second round puts back.
 */
final class Rebuild {
    private final Job job;
    private final Draft draft;
    private final Existing existing;
    private final Query query;
    private final Shape shape;
    private final Target target;
    private final Gate gate;

    Rebuild(Job job, Existing existing, Query query) {
        this.job = job;
        this.draft = job.draft();
        this.existing = existing;
        this.query = query;
        this.shape = Shape.of(existing.columns(), query.columns());
        this.target = new Target(job.name(), false, query.columns());
        this.gate = new Gate(job);
    }

    /** Plans a model that is materialized as a table. */
    static Plan ifNeeded(Job job, Existing existing) {
        boolean accumulated =
                job.memory().filter(memory -> memory.contents().incremental()).isPresent();
        boolean due = job.outdated() || accumulated || job.fullRefresh() || laidOutOtherwise(job, existing);
        if (!due && !job.runs() && !job.reshaped(existing)) {
            return Upkeep.plan(job, existing);
        }
        Rebuild rebuild = new Rebuild(job, existing, Query.full(job));
        if (!due && !job.runs() && rebuild.shape.same()) {
            return Upkeep.plan(job, existing);
        }
        if (accumulated) {
            job.draft().change("materialization", "", "incremental", "table");
            job.draft().cost(Severity.DESTRUCTIVE);
            job.holdUnlessRefreshing(
                    "the table was incremental, and rows that its query no longer gives would be lost");
        }
        return rebuild.plan(due);
    }

    /** Whether the partitioning or the location differs, which only a rebuild changes. */
    static boolean laidOutOtherwise(Job job, Existing existing) {
        return repartitioned(job, existing) || moved(job, existing);
    }

    /** {@code due} is false for a refresh of the rows alone, after which the table's children stay valid. */
    Plan plan(boolean due) {
        shape.record(draft);
        draft.cost(Severity.REBUILD);
        if (repartitioned(job, existing)) {
            draft.change(
                    "partitioning",
                    "",
                    existing.attribute(Existing.PARTITIONING),
                    String.join(", ", job.declared().partitioning()));
        }
        Optional<String> obstacle = obstacle();
        if (obstacle.isPresent()) {
            return new Creation(job).replace(query, obstacle.get());
        }
        Goal goal = Goal.of(job, target, List.of());
        List<Difference> differences = Alterations.differences(goal, AppliedOptions.forComparing(job, existing));
        differences.forEach(difference -> difference.record(draft));
        // A rule that goes may be one that the new rows break, and the old rows must keep it until they go.
        boolean relaxes = differences.stream()
                .anyMatch(difference -> difference.after().isEmpty()
                        && Gate.isRule(difference.trait())
                        && !goal.result().owns(difference.trait()));
        boolean fits =
                shape.same() || (shape.onlyGrows() && (policies().findAny().isEmpty() || needsNewColumns()));
        // Only a replace gives text the length that its query has now. A policy's column must keep its type.
        Set<String> limited = due ? Shape.keys(shape.limited()) : Set.of();
        boolean remeasures = !limited.isEmpty() && policies().noneMatch(policy -> policy.uses(limited));
        if (fits && !relaxes && !remeasures && !repartitioned(job, existing)) {
            if (due) {
                shape.noteLimited(draft);
            }
            return overwrite(goal, due || !shape.same() || job.memory().isEmpty());
        }
        return replace();
    }

    private Plan overwrite(Goal goal, boolean renewed) {
        Alterations alterations = Alterations.of(job, existing, goal);
        Query rows = Gate.guarded(gate.pass(query, UnaryOperator.identity()), goal.rules(existing.traits()), List.of());
        alterations.begin(renewed ? job.markOf(existing).in(State.WRITING) : job.markOf(existing));
        alterations.send(Edit::revokes);
        boolean widened = addColumnsForPolicies();
        alterations.protect(target);
        String evolution = shape.same() || widened ? "" : "WITH SCHEMA EVOLUTION ";
        String sql = "INSERT " + evolution + "OVERWRITE " + target.sql() + " BY NAME " + rows.sql();
        job.runQuery(job.name(), sql, Lane.DATA, Recovery.REPEAT, Job.PUBLISHED);
        alterations.finish(job.contents(query, renewed ? Effect.RENEWED : Effect.REFRESHED));
        gate.close();
        job.optimize(target);
        return renewed ? job.plan(Outcome.REBUILT, reason()) : job.plan(Outcome.REFRESHED, "its rows are refreshed");
    }

    private Plan replace() {
        Goal goal = Goal.of(job, target, Clauses.carried(job, AppliedOptions.of(existing, job.catalog(), key -> true)));
        References references = new References(job, goal, List.of());
        References.incoming(job.catalog(), job.name()).forEach(references::rescue);
        job.memory().ifPresent(memory -> memory.incoming().forEach(references::remember));
        Contents contents = job.contents(query, Effect.RENEWED);
        Memory mark =
                new Memory(contents, goal.ownership()).in(State.BUILT).restoring(goal.kept(), references.restoring());
        List<Trait> rules = goal.rules(List.of());
        Query rows = gate.pass(query, UnaryOperator.identity());
        prepare(goal, rows, rules);
        Optional<String> location =
                Optional.of(existing.attribute(Existing.LOCATION)).filter(path -> !path.isEmpty());
        String sql = "CREATE OR REPLACE TABLE " + target.sql()
                + Clauses.of(job, goal).sql(mark, location)
                + Gate.guarded(rows, rules, List.of()).sql();
        job.runQuery(job.name(), sql, Lane.DATA, Recovery.REPLAN, Job.PUBLISHED);
        draft.marked(mark);
        gate.close();
        if (!rules.isEmpty() || !references.restoring().isEmpty()) {
            draft.note(
                    "the new rows are checked as they are written; constraints and keys are declared again just after");
        }
        draft.continues();
        return job.plan(Outcome.REBUILT, reason());
    }

    /** Policies carry over by column name, so new ones go on the old table. A governed tag keeps its column from going. */
    private void prepare(Goal goal, Query rows, List<Trait> rules) {
        List<Edit> edits = Alterations.differences(goal, existing.traits()).stream()
                .flatMap(difference -> Stream.concat(
                        difference.removal().map(trait -> new Edit(existing.target(), trait, false)).stream(),
                        difference.after().map(trait -> new Edit(existing.target(), trait, true)).stream()))
                .toList();

        edits.stream().filter(Edit::revokes).forEach(edit -> draft.ddl(job.name(), edit.sql()));
        List<Edit> protecting = edits.stream().filter(Edit::protects).toList();
        boolean policy = protecting.stream().anyMatch(edit -> edit.trait() instanceof Policy);
        List<Edit> yielding = edits.stream()
                .filter(edit -> !edit.adds())
                .filter(edit -> edit.trait() instanceof Tag
                        ? edit.trait().uses(goal.departed())
                        : policy && edit.trait() instanceof Check)
                .toList();
        if (protecting.isEmpty() && yielding.isEmpty()) {
            return;
        }
        if (!yielding.isEmpty()) {
            gate.verify(rows.rows(), rules);
        }
        if (yielding.stream().anyMatch(edit -> edit.trait() instanceof Tag)) {
            job.holdUnlessRefreshing(
                    "a column must lose its tags before it can go, so a policy that finds it by tag would not"
                            + " cover the old rows while the new ones are written");
        }
        List<Trait> unset = Stream.concat(
                        goal.owed(job).stream(), yielding.stream().map(Edit::trait))
                .distinct()
                .toList();
        Memory mark = job.markOf(existing);
        draft.mark(
                existing.target(),
                mark.in(State.WRITING)
                        .owning(goal.ownership().without(goal.unproven(job)))
                        .restoring(unset, mark.incoming()));
        addColumnsForPolicies();
        Stream.concat(yielding.stream(), protecting.stream()).forEach(edit -> draft.ddl(job.name(), edit.sql()));
    }

    /** A policy or tag can be set only on columns that exist, and must be set before they have values. */
    private boolean addColumnsForPolicies() {
        if (!needsNewColumns()) {
            return false;
        }
        job.holdUnlessRefreshing("a mask, row filter or tag needs the new columns (" + Shape.names(shape.added())
                + ") before their values, so readers would see NULL in them until the rows are written");
        draft.ddl(job.name(), Shape.add(target, shape.added()), Recovery.REPLAN, null);
        return true;
    }

    private boolean needsNewColumns() {
        Set<String> added = Shape.keys(shape.added());
        return job.declared().traits().stream().anyMatch(trait -> Traits.protects(trait) && trait.uses(added));
    }

    /** Why only a new table will do, if so. */
    private Optional<String> obstacle() {
        if (moved(job, existing)) {
            draft.change(
                    "location",
                    "",
                    existing.attribute(Existing.LOCATION),
                    job.declared().location().orElseThrow());
            return Optional.of("a table cannot move to another location");
        }
        if (!job.declared().partitioning().isEmpty()
                && !Traits.only(Clustering.class, existing.traits()).isEmpty()) {
            return Optional.of("a clustered table cannot become a partitioned one");
        }
        List<Column> disturbed = Stream.concat(shape.removed().stream(), shape.retyped().stream())
                .filter(column -> policies().anyMatch(policy -> policy.uses(Set.of(column.key()))))
                .toList();
        return disturbed.isEmpty()
                ? Optional.empty()
                : Optional.of("a mask or row filter uses " + Shape.names(disturbed)
                        + ", which cannot go or change type in place");
    }

    private Stream<Trait> policies() {
        return Stream.concat(existing.traits().stream(), job.declared().traits().stream())
                .filter(Policy.class::isInstance);
    }

    private String reason() {
        if (job.fullRefresh()) {
            return "a full refresh was asked for";
        }
        return job.memory().isEmpty() ? "it is adopted, and its rows are refreshed" : "an earlier build is unfinished";
    }

    private static boolean repartitioned(Job job, Existing existing) {
        return !String.join(", ", job.declared().partitioning()).equals(existing.attribute(Existing.PARTITIONING));
    }

    private static boolean moved(Job job, Existing existing) {
        return job.declared()
                .location()
                .filter(path -> !path.equals(existing.attribute(Existing.LOCATION)))
                .isPresent();
    }
}
