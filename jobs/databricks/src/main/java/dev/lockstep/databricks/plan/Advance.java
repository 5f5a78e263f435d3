package dev.lockstep.databricks.plan;

import static dev.lockstep.databricks.sql.Sql.SQL;
import static java.util.stream.Collectors.joining;

import dev.lockstep.core.model.Hooks;
import dev.lockstep.core.planning.Plans;
import dev.lockstep.databricks.catalog.Existing;
import dev.lockstep.databricks.catalog.Memory;
import dev.lockstep.databricks.catalog.Memory.Contents;
import dev.lockstep.databricks.catalog.Memory.State;
import dev.lockstep.databricks.catalog.Ownership;
import dev.lockstep.databricks.declared.Increment;
import dev.lockstep.databricks.declared.Increment.OnSchemaChange;
import dev.lockstep.databricks.declared.Merge;
import dev.lockstep.databricks.declared.Strategy;
import dev.lockstep.databricks.declared.Strategy.Batch;
import dev.lockstep.databricks.plan.Job.Effect;
import dev.lockstep.databricks.sql.Actions;
import dev.lockstep.databricks.sql.Column;
import dev.lockstep.databricks.sql.Meaning;
import dev.lockstep.databricks.sql.Syntax;
import dev.lockstep.databricks.traits.NotNull;
import dev.lockstep.databricks.traits.Policy;
import dev.lockstep.databricks.traits.Target;
import dev.lockstep.databricks.traits.Trait;
import dev.lockstep.databricks.traits.Traits;
import dev.lockstep.events.Lane;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Plan;
import dev.lockstep.events.Recovery;
import dev.lockstep.events.Severity;
import dev.lockstep.events.Step;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Plans an incremental model whose table exists. */
final class Advance {
    private final Job job;
    private final Draft draft;
    private final Existing existing;
    private final Increment increment;
    private final Strategy strategy;
    private final Delivery delivery;

    Advance(Job job, Existing existing, Increment increment) {
        this.job = job;
        this.draft = job.draft();
        this.existing = existing;
        this.increment = increment;
        this.strategy = increment.strategy();
        this.delivery = new Delivery(job, existing, strategy);
    }

    Plan plan() {
        boolean outdated = job.outdated();
        if (job.fullRefresh()
                || (increment.fullRefresh().orElse(false) && !job.dataRun() && (outdated || job.runs()))) {
            return new Rebuild(job, existing, Query.full(job)).plan(outdated || job.fullRefresh());
        }
        if (Rebuild.laidOutOtherwise(job, existing) && !job.dataRun()) {
            if (increment.appliesConfig()) {
                return rebuildFor("its partitioning or location has changed");
            }
            draft.note(
                    "incremental_apply_config_changes is false, so the partitioning and location wait for a full refresh");
        }
        return new Advance(job.advancing(), existing, increment).advance(outdated);
    }

    private Plan advance(boolean outdated) {

        // SQL with a frozen watermark would take in the same rows again, so it runs once, and only when asked to.
        boolean advances = job.frozenAt() == 0
                ? outdated || job.runs()
                : job.runs()
                        && (delivery.unfinished().isPresent()
                                || (job.frozenAt()
                                                > job.markOf(existing)
                                                        .contents()
                                                        .frozenAt()
                                        && (job.task().hooked() || delivery.lastWrite() < job.frozenAt())));
        if (!advances && (outdated || job.runs())) {
            draft.note(Plans.FROZEN);
        }
        if (!advances && !outdated && !job.reshaped(existing)) {
            return Upkeep.plan(job, existing);
        }

        Optional<Plan> settled =
                advances ? delivery.settle(() -> Query.described(job, incrementalSql())) : Optional.empty();
        if (settled.isPresent()) {
            return settled.get();
        }
        Query query = advances ? batch(outdated) : Query.full(job);
        SchemaChange schema = SchemaChange.of(job, existing, increment, query);
        if (!schema.narrowed().isEmpty()) {
            return rebuildFor("Delta cannot give " + Shape.names(schema.narrowed()) + " the new type in place");
        }
        Optional<String> stranded = Goal.strandedPolicy(job, existing, schema.shape());
        if (stranded.isPresent()) {
            return draft.refuse(stranded.get());
        }
        schema.shape().record(draft);
        if (outdated) {
            Shape.of(schema.shape().after(), query.columns()).noteLimited(draft);
        }
        return alter(query, schema, advances ? Optional.of(delivery.label()) : Optional.empty(), outdated);
    }

    private Plan alter(Query query, SchemaChange schema, Optional<String> label, boolean outdated) {
        Target table = schema.target();
        Goal goal = Goal.betweenRebuilds(job, existing, table);
        Alterations alterations = Alterations.of(job, existing, goal).recorded();
        boolean altered = alterations.any(edit -> true) || schema.shape().differs();
        boolean renewed = label.isPresent() && (outdated || schema.shape().differs());
        Effect idle = schema.shape().differs() ? Effect.RESHAPED : Effect.NONE;
        Effect effect = renewed ? Effect.RENEWED : label.isPresent() ? Effect.REFRESHED : idle;
        Map<String, Column> given = Column.index(query.columns());
        if (!given.keySet().containsAll(strategy.key()) && !job.task().provisional()) {
            throw job.declared()
                    .invalid("its query does not give all of the key columns " + String.join(", ", strategy.key()));
        }
        Gate gate = new Gate(job);
        Query rows = label.isEmpty() ? query : gate.pass(query, batch -> outcome(table, batch, given));

        Set<String> added = Shape.keys(schema.shape().added());
        Predicate<Edit> early = late(alterations, added, goal.departed()).negate();
        alterations.verify(early, label.isEmpty() ? current(table) : outcome(table, rows.rows(), given));
        if (label.isPresent() && !goal.gated().isEmpty() && strategy instanceof Merge merge && merge.mixesRows()) {
            gate.verify(outcome(table, rows.rows(), given), goal.gated());
        }
        Memory mark = job.markOf(existing);
        boolean refiltered = alterations.any(
                edit -> edit.trait() instanceof Policy policy && policy.column().isEmpty());
        // The label goes into the mark where a deployment with a new log must not send the batch again.
        boolean noted = label.isPresent() && !strategy.repeatable() && (renewed || job.frozenAt() != 0);
        State state = renewed ? State.WRITING : noted ? State.ALTERED : mark.state();
        alterations.begin(
                noted
                        ? mark.in(state).sending(delivery.noted(refiltered), job.frozenAt())
                        : mark.in(state).sending("", 0));
        // Protection goes only once what replaces it is there, or with its column.
        alterations.send(early.and(edit -> !edit.adds() && !Traits.protects(edit.trait())));
        alterations.send(edit -> edit.adds()
                ? edit.protects() && !edit.trait().uses(added)
                : edit.trait().uses(goal.departed()) && early.test(edit));
        schema.send();
        alterations.send(early);
        label.ifPresent(text -> {
            List<Trait> rules = added.isEmpty() ? goal.gated() : goal.rules(existing.traits());
            List<String> used = Stream.concat(
                            strategy.key().stream(),
                            table.columns().keySet().stream().filter(given::containsKey))
                    .toList();
            Batch batch = new Batch(Gate.guarded(rows, rules, used).rows(), given);
            draft.cost(Severity.ADDITIVE);
            delivery.prepare(refiltered);
            boolean guarded = strategy instanceof Merge && !strategy.replaces();
            draft.add(new Step(
                    strategy.statement(table, batch, text),
                    job.name(),
                    Lane.DATA,
                    recovery(),
                    true,
                    "",
                    job.declared().setup().with(guarded ? Map.of(Actions.GUARDED, "true") : Map.of()),
                    Job.PUBLISHED));
        });
        boolean partial = !given.keySet().containsAll(table.columns().keySet());
        // Only a plan that writes the mark anyway may say that the table is no longer partial.
        Contents contents = job.contents(
                schema.shape().after(),
                effect,
                partial || (!renewed && mark.contents().partial()));
        boolean fits = !Shape.of(schema.shape().after(), query.columns()).differs();
        alterations.finish(plainMerge() ? contents : contents.giving(fits ? query.checksum() : ""));
        gate.close();
        if (label.isEmpty()) {
            return altered || job.memory().isPresent()
                    ? job.plan(Outcome.ALTERED, "its columns are not as they were left")
                    : job.plan(Outcome.ADOPTED, "it already matches its model");
        }
        job.optimize(table);
        if (!job.dataRun()
                && job.memory()
                        .filter(memory -> !memory.contents()
                                .definition()
                                .equals(job.declared().definition()))
                        .isPresent()) {
            draft.note("rows that are already there stay as the old query made them; --full-refresh rebuilds them");
        }
        // Under apply, ALTERED would tell the core that no rows are written and so no hooks are due.
        return job.plan(altered && job.runs() ? Outcome.ALTERED : Outcome.REFRESHED, "it takes in a batch");
    }

    /**
     * The edits that wait for the batch. Old rows have NULL in a new column, which the batch may fill, so rules and keys
     * on it wait. An old key then waits too, or a batch that fails would leave the table with none.
     */
    private static Predicate<Edit> late(Alterations alterations, Set<String> added, Set<String> departed) {
        Predicate<Edit> constrains = edit -> edit.adds() && (edit.isKey() || Gate.isRule(edit.trait()));
        if (!alterations.any(constrains.and(edit -> edit.trait().uses(added)))) {
            return edit -> false;
        }
        Predicate<Edit> dropsKey = edit -> !edit.adds() && edit.isKey();
        boolean keysStay = alterations.any(dropsKey)
                && !alterations.any(dropsKey.and(edit -> edit.trait().uses(departed)));
        return constrains.or(edit -> keysStay && !edit.adds() && (edit.isKey() || edit.trait() instanceof NotNull));
    }

    /** A query that reads its own table gives a smaller batch the second time, which must not replace the first. */
    private Recovery recovery() {
        if (!strategy.repeatable()) {
            return Recovery.REPLAN;
        }
        boolean readsItself = Stream.concat(Stream.of(incrementalSql()), job.declared().setup().statements().stream())
                .anyMatch(sql -> Meaning.mayRead(sql, job.name()));
        return strategy.replaces() && readsItself ? Recovery.REPORT : Recovery.REPEAT;
    }

    /** The columns are asked for unless the model and its table are as the last run left them. */
    private Query batch(boolean outdated) {
        String sql = incrementalSql();
        Contents last = job.markOf(existing).contents();
        if (outdated || job.reshaped(existing)) {
            return Query.described(job, sql);
        }
        if (plainMerge() && !last.partial()) {
            return new Query(Syntax.LEXER.trim(sql), existing.columns());
        }
        // A wrong presumption shows only at the batch, so no hook or new trait may go ahead of it.
        boolean presumes = job.task().round() == 0
                && last.given().matches("\\d{1,10}")
                && Hooks.before(job.task().model(), true, Set.of()).isEmpty()
                && (!increment.appliesConfig()
                        || existing.ownership()
                                .sameAs(Ownership.of(job.declared().traits())));
        return presumes ? Query.presumed(job, sql, existing, last.given()) : Query.described(job, sql);
    }

    /** Such a merge ignores new columns and, as in dbt, fails if a source has lost one. So nothing needs checking. */
    private boolean plainMerge() {
        return increment.onSchemaChange() == OnSchemaChange.IGNORE
                && !job.declared().hasContract()
                && strategy instanceof Merge merge
                && !merge.key().isEmpty()
                && !merge.evolves();
    }

    private String incrementalSql() {
        String sql = job.task().model().getIncrementalSql();
        if (sql == null) {
            throw job.declared()
                    .invalid("its table exists, and its incremental SQL is not known; run `lockstep compile`"
                            + " and deploy what that saves, or use --full-refresh");
        }
        return sql;
    }

    /** The table as it would be after the batch, with the batch named once however often the strategy reads it. */
    private String outcome(Target table, String rows, Map<String, Column> given) {
        return "(WITH lockstep_batch AS " + rows + " "
                + strategy.outcome(table, current(table), new Batch("lockstep_batch", given)) + ")";
    }

    /** Today's rows, with the columns that the table is to have. */
    private String current(Target table) {
        Batch old = new Batch(table.sql(), existing.target().columns());
        return table.columns().values().stream()
                .map(column -> old.value("current", column))
                .collect(joining(", ", "(SELECT ", " FROM " + SQL.relation(job.name()) + " AS current)"));
    }

    private Plan rebuildFor(String why) {
        if (!increment.fullRefresh().orElse(true)) {
            return draft.refuse(
                    why + ", which needs a rebuild, and the model says full_refresh: false; undo one of them");
        }
        if (increment.fullRefresh().isEmpty()) {
            draft.cost(Severity.DESTRUCTIVE);
            draft.hold(why + ", which needs a rebuild: rows that its query no longer gives would be lost");
        }
        return new Rebuild(job, existing, Query.full(job)).plan(true);
    }
}
