package dev.lockstep.databricks.plan;

import dev.lockstep.databricks.catalog.Existing;
import dev.lockstep.databricks.catalog.Memory;
import dev.lockstep.databricks.catalog.Memory.Contents;
import dev.lockstep.databricks.catalog.Memory.State;
import dev.lockstep.databricks.plan.Job.Effect;
import dev.lockstep.databricks.traits.Target;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Plan;
import java.util.List;

/** Brings the traits of a relation in step when its rows need nothing. It also finishes what another plan began. */
final class Upkeep {
    private Upkeep() {}

    static Plan plan(Job job, Existing existing) {
        Memory mark = job.markOf(existing);
        alter(
                job,
                existing,
                job.contents(existing.columns(), Effect.NONE, mark.contents().partial()));
        if (job.memory().isEmpty() && !job.draft().hasChanges()) {
            return job.plan(Outcome.ADOPTED, "it already matches its model");
        }
        return job.plan(
                Outcome.ALTERED,
                mark.state() == State.DONE ? "its mark is out of date" : "an earlier change is unfinished");
    }

    /** This task's rows are in place. Whatever the statement did to keys, tags and grants, they are made right here. */
    static Plan afterPublishing(Job job, Existing existing) {
        Memory mark = job.markOf(existing);
        boolean wrote = mark.state() == State.WRITING || job.memory().isEmpty();
        Effect effect = wrote ? Effect.RENEWED : Effect.REFRESHED;
        // With no query at hand to tell, an incremental counts as partial, which only costs its next run a probe.
        boolean partial =
                wrote ? job.declared().increment().isPresent() : mark.contents().partial();
        alter(job, existing, job.contents(existing.columns(), effect, partial));
        if (job.done(Job.PUBLISHED)) {
            job.optimize(existing.target());
        }
        return job.plan(Outcome.ALTERED, "its rows are in place");
    }

    static void alter(Job job, Existing existing, Contents contents) {
        Target target = existing.target();
        Memory mark = job.markOf(existing);
        boolean rebuilt = mark.state() == State.BUILT || job.fullRefresh();
        Goal goal = rebuilt ? Goal.of(job, target, List.of()) : Goal.betweenRebuilds(job, existing, target);
        Alterations alterations = Alterations.of(job, existing, goal).recorded();
        alterations.verify(edit -> true, target.sql());
        State state = mark.state() == State.WRITING ? State.ALTERED : mark.state();
        alterations.begin(new Memory(contents, mark.ownership()).in(state));
        alterations.finish(contents);
    }
}
