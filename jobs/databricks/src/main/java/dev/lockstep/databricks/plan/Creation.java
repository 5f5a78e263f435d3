package dev.lockstep.databricks.plan;

import static dev.lockstep.databricks.sql.Sql.SQL;

import dev.lockstep.databricks.catalog.Existing;
import dev.lockstep.databricks.catalog.Memory;
import dev.lockstep.databricks.catalog.Memory.Contents;
import dev.lockstep.databricks.catalog.Memory.State;
import dev.lockstep.databricks.declared.Increment;
import dev.lockstep.databricks.plan.Job.Effect;
import dev.lockstep.databricks.traits.Comment;
import dev.lockstep.databricks.traits.Grant;
import dev.lockstep.databricks.traits.Policy;
import dev.lockstep.databricks.traits.Reference;
import dev.lockstep.databricks.traits.Tag;
import dev.lockstep.databricks.traits.Target;
import dev.lockstep.databricks.traits.Trait;
import dev.lockstep.databricks.traits.Traits;
import dev.lockstep.events.Lane;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Plan;
import dev.lockstep.events.Recovery;
import dev.lockstep.events.Severity;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Makes a new relation, which appears with its rows. It is never CREATE OR REPLACE under the model's name, so a table
 * that was wrongly thought missing comes to no harm.
 */
final class Creation {
    /** The milestone of dropping the relation that the new one replaces. */
    static final String VACATED = "vacated";

    private final Job job;
    private final Draft draft;
    private final Optional<Existing> old;

    Creation(Job job) {
        this.job = job;
        this.draft = job.draft();
        this.old = job.existing();
    }

    Plan plan() {
        if (old.isEmpty()) {
            return build(Query.full(job));
        }
        String kind = job.declared().view() ? Existing.VIEW : Existing.TABLE;
        draft.change("materialization", "", old.get().kind(), kind);
        return replace(Query.full(job), "a " + old.get().kind() + " cannot become a " + kind + " in place");
    }

    /** Puts a new object in the old one's place, which is held because of what it gives up. */
    Plan replace(Query query, String why) {
        Existing existing = old.orElseThrow();
        boolean table = !existing.target().view();
        if (table && job.declared().increment().flatMap(Increment::fullRefresh).equals(Optional.of(false))) {
            return draft.refuse(why + ", and the model says full_refresh: false; remove that to replace the table");
        }
        if (job.declared()
                .location()
                .filter(existing.attribute(Existing.LOCATION)::equals)
                .isPresent()) {
            return draft.refuse(why + ", and a new table cannot be built in the old one's location; drop it first");
        }
        boolean exposes = job.declared().view() && existing.traits().stream().anyMatch(Policy.class::isInstance);
        draft.cost(table ? Severity.DESTRUCTIVE : Severity.REBUILD);
        job.holdUnlessRefreshing(why + ": the name would be missing for a moment"
                + (table ? ", and the table's identity and history would be lost" : "")
                + (exposes ? ", as would its masks and row filter" : ""));
        return build(query);
    }

    private Plan build(Query query) {
        Target target = new Target(job.name(), job.declared().view(), query.columns());
        List<Trait> endangered = new ArrayList<>(old.map(this::carried).orElse(List.of()));
        List<Reference> lost =
                new ArrayList<>(old.isEmpty() ? List.of() : References.incoming(job.catalog(), job.name()));
        // A replacement that was cut off after the drop has left what it meant to restore in its staging's mark.
        if (old.isEmpty()) {
            for (Memory left : Cleanup.replacements(job)) {
                endangered.addAll(left.restore());
                lost.addAll(left.incoming());
            }
        }
        Goal goal = Goal.of(job, target, endangered);
        Clauses clauses = Clauses.of(job, goal);
        Alterations alterations = new Alterations(job, goal, clauses.traits(), lost);
        Contents contents = job.contents(query.columns(), Effect.RENEWED, false);
        Memory done = new Memory(contents, goal.result());
        Memory mark = alterations.any(edit -> true) ? alterations.underWay(done.in(State.BUILT)) : done;
        draft.cost(Severity.ADDITIVE);
        String opening = clauses.sql(mark, job.declared().location());
        if (target.view()) {
            new Gate(job).test(query.rows(), query.rows());
            vacate();
            job.runQuery(
                    job.name(),
                    "CREATE VIEW " + target.sql() + opening + query.sql(),
                    Lane.DDL,
                    Recovery.REPLAN,
                    Job.PUBLISHED);
        } else {
            table(query, goal, alterations, opening);
        }
        draft.marked(mark);
        alterations.finish(contents);
        job.optimize(target);
        return job.plan(
                old.isEmpty() ? Outcome.CREATED : Outcome.REBUILT,
                old.isEmpty() ? "it does not exist yet" : "it is replaced");
    }

    private void table(Query query, Goal goal, Alterations alterations, String opening) {
        Gate gate = new Gate(job);
        String rows = Gate.guarded(query, goal.rules(List.of()), List.of()).sql();
        boolean protectedRows = goal.wanted(List.of()).stream().anyMatch(Traits::protects);
        if (old.isEmpty()
                && !protectedRows
                && !gate.hasTests()
                && job.declared().location().isEmpty()) {
            job.runQuery(
                    job.name(),
                    "CREATE TABLE " + goal.target().sql() + opening + rows,
                    Lane.DATA,
                    Recovery.REPLAN,
                    Job.PUBLISHED);
            return;
        }
        Target stage = new Target(job.stage(), false, query.columns());
        String create = "CREATE OR REPLACE TABLE " + stage.sql() + opening;
        if (protectedRows) {
            // Policies come before rows, and the tests read the query, as the table may show them masked values.
            gate.test(query.rows(), query.rows());
            job.runQuery(
                    stage.name(),
                    create + "SELECT * FROM " + query.rows() + " AS model LIMIT 0",
                    Lane.DDL,
                    Recovery.REPEAT,
                    null);
            alterations.protect(stage);
            job.runQuery(
                    stage.name(),
                    "INSERT OVERWRITE " + stage.sql() + " BY NAME " + rows,
                    Lane.DATA,
                    Recovery.REPEAT,
                    null);
        } else {
            job.runQuery(stage.name(), create + rows, Lane.DATA, Recovery.REPEAT, null);
            gate.test(stage.sql(), query.rows());
        }
        // Keys wait, as the old table may still hold their names.
        alterations.send(edit -> !edit.isKey(), stage);
        vacate();
        draft.ddl(stage.name(), rename(stage, job), Recovery.REPLAN, Job.PUBLISHED);
    }

    static String rename(Target stage, Job job) {
        return stage.alter() + " RENAME TO " + SQL.relation(job.name());
    }

    private void vacate() {
        old.ifPresent(existing -> draft.ddl(job.name(), existing.target().drop(), Recovery.REPEAT, VACATED));
    }

    /** Between a view and a table, only what both can have. */
    private List<Trait> carried(Existing existing) {
        if (existing.target().view() == job.declared().view()) {
            return Clauses.carried(job, AppliedOptions.of(existing, job.catalog(), key -> true));
        }
        return existing.traits().stream()
                .filter(trait -> trait instanceof Tag
                        || trait instanceof Comment
                        || (trait instanceof Grant grant && !grant.privilege().equals("MODIFY")))
                .toList();
    }
}
