package dev.lockstep.databricks.plan;

import dev.lockstep.databricks.catalog.Existing;
import dev.lockstep.databricks.catalog.Memory.State;
import dev.lockstep.databricks.plan.Job.Effect;
import dev.lockstep.databricks.sql.Meaning;
import dev.lockstep.databricks.traits.Target;
import dev.lockstep.databricks.traits.Trait;
import dev.lockstep.events.Lane;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Plan;
import dev.lockstep.events.Recovery;
import java.util.List;
import java.util.stream.Stream;

/** Changes a view with ALTER VIEW, which keeps its grants and tags where CREATE OR REPLACE would not. */
final class ViewChange {
    private ViewChange() {}

    static Plan plan(Job job, Existing existing) {
        String stored = existing.attribute(Existing.QUERY);
        String sql = job.task().model().getSql();
        boolean edited = !Meaning.ofQuery(stored).equals(Meaning.ofQuery(sql));
        if (edited) {
            job.draft().change("query", "", stored, sql);
        }
        boolean due = edited || job.outdated();
        // A view keeps the columns that it was made with, even where its query says *.
        boolean inputsMoved = job.runs()
                || job.memory()
                        .filter(memory ->
                                memory.contents().parents().equals(job.task().parents()))
                        .isEmpty();
        if (!due && !inputsMoved && !job.reshaped(existing)) {
            return Upkeep.plan(job, existing);
        }
        Query query = Query.full(job);
        Shape shape = Shape.of(existing.columns(), query.columns());
        if (!due && shape.same()) {
            // Its rows change with its inputs.
            if (inputsMoved) {
                new Gate(job).test(existing.target().sql(), existing.target().sql());
            }
            return Upkeep.plan(job, existing);
        }
        shape.record(job.draft());
        Target target = new Target(job.name(), true, query.columns());
        // The columns are made anew, without what they had.
        List<Trait> onColumns = existing.traits().stream()
                .filter(trait -> !trait.columns().isEmpty())
                .toList();
        List<Trait> onView = existing.traits().stream()
                .filter(trait -> trait.columns().isEmpty())
                .toList();
        Goal goal = Goal.of(job, target, onColumns);
        Alterations.differences(goal, existing.traits()).forEach(difference -> difference.record(job.draft()));
        List<Trait> leftover = onColumns.stream()
                .filter(trait -> goal.removes(trait) && !goal.result().owns(trait) && !trait.uses(goal.departed()))
                .toList();
        Alterations alterations = new Alterations(
                job, goal, Stream.concat(onView.stream(), leftover.stream()).toList(), List.of());
        new Gate(job).test(query.rows(), query.rows());
        // A new definition shows in the mark until the end. Anything else needs the mark to say that work is under way.
        boolean shows = job.memory()
                .filter(memory ->
                        !memory.contents().definition().equals(job.declared().definition()))
                .isPresent();
        alterations.begin(shows ? job.markOf(existing) : job.markOf(existing).in(State.WRITING));
        alterations.send(Edit::revokes);
        job.runQuery(job.name(), target.alter() + " AS " + query.sql(), Lane.DDL, Recovery.REPEAT, null);
        alterations.finish(job.contents(query, Effect.RENEWED));
        return job.plan(Outcome.ALTERED, "an earlier change is unfinished");
    }
}
