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
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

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
        Optional<String> stranded = Goal.strandedPolicy(job, existing, Shape.of(existing.columns(), query.columns()));
        if (stranded.isPresent()) {
            return draft.refuse(stranded.get());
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
        List<Trait> endangered = old.map(this::carried).orElse(List.of());
        List<Reference> lost = old.isEmpty() ? List.of() : References.incoming(job.catalog(), job.name());
        Goal goal = Goal.of(job, target, endangered);
        Clauses clauses = Clauses.of(job, goal);
        Alterations alterations = new Alterations(job, goal, clauses.traits(), lost);
        Contents contents = job.contents(query, Effect.RENEWED);
        draft.cost(Severity.ADDITIVE);
        Memory done = new Memory(contents, goal.result());
        Memory built = alterations.underWay(done.in(State.BUILT));
        Gate gate = new Gate(job);
        String rows = Gate.guarded(query, goal.rules(List.of()), List.of()).sql();
        boolean protectedRows =
                !target.view() && goal.wanted(List.of()).stream().anyMatch(Traits::protects);
        if (target.view() || protectedRows) {
            // A table with a policy may show the tests masked values, so they read the query.
            gate.test(query.rows(), query.rows());
        }
        Optional<String> location = job.declared().location();
        if (old.isEmpty() && (target.view() || (!protectedRows && !gate.hasTests() && location.isEmpty()))) {
            Memory mark = alterations.any(edit -> true) ? built : done;
            String sql = "CREATE " + target.object() + clauses.sql(mark, location) + rows;
            job.runQuery(job.name(), sql, target.view() ? Lane.DDL : Lane.DATA, Recovery.REPLAN, Job.PUBLISHED);
            draft.marked(mark);
        } else {
            Target stage = new Target(job.stage(), target.view(), query.columns());
            String create = "CREATE OR REPLACE " + stage.object() + clauses.sql(built.in(State.WRITING), location);
            draft.marked(built.in(State.WRITING));
            if (protectedRows) {
                String empty = "SELECT * FROM " + query.rows() + " AS model LIMIT 0";
                job.runQuery(stage.name(), create + empty, Lane.DDL, Recovery.REPEAT, null);
                alterations.protect(stage);
                job.runQuery(
                        stage.name(),
                        "INSERT OVERWRITE " + stage.sql() + " BY NAME " + rows,
                        Lane.DATA,
                        Recovery.REPEAT,
                        null);
            } else if (target.view()) {
                job.runQuery(stage.name(), create + rows, Lane.DDL, Recovery.REPEAT, null);
            } else {
                job.runQuery(stage.name(), create + rows, Lane.DATA, Recovery.REPEAT, null);
                gate.test(stage.sql(), query.rows());
            }
            // Keys wait, as the old table may still hold their names.
            alterations.send(edit -> !edit.isKey(), stage);
            draft.mark(stage, alterations.any(edit -> true) ? built : done);
            old.ifPresent(existing -> draft.ddl(job.name(), existing.target().drop(), Recovery.REPEAT, VACATED));
            rename(job, stage, Job.PUBLISHED);
        }
        alterations.finish(contents);
        job.optimize(target);
        return job.plan(
                old.isEmpty() ? Outcome.CREATED : Outcome.REBUILT,
                old.isEmpty() ? "it does not exist yet" : "it is replaced");
    }

    static void rename(Job job, Target stage, @Nullable String milestone) {
        job.draft()
                .ddl(
                        stage.name(),
                        stage.alter() + " RENAME TO " + SQL.relation(job.name()),
                        Recovery.REPLAN,
                        milestone);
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
