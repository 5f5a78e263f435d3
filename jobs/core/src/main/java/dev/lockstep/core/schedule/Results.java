package dev.lockstep.core.schedule;

import dev.lockstep.core.model.Limits;
import dev.lockstep.core.state.Work;
import dev.lockstep.events.Changeset;
import dev.lockstep.events.ModelFinished;
import dev.lockstep.events.ModelResult;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Plan;
import dev.lockstep.events.Planned;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.Step;
import java.util.List;
import java.util.stream.Stream;

/** Says how a model's work ended. */
final class Results {
    private Results() {}

    static ModelFinished stopped(Work work, Outcome outcome, String reason) {
        return new ModelFinished(work.result(outcome, Limits.message(reason), List.of()), "", List.of(), List.of());
    }

    /** For a plan that is logged and not run, because it is held or only previewed. */
    static ModelFinished unrun(Planned planned, Outcome outcome, String lineage, List<String> notes) {
        Changeset changeset = planned.getChangeset();
        Plan plan = changeset.getPlan();
        ModelResult result = new ModelResult(
                changeset.getDeployment(),
                changeset.getModel(),
                changeset.getRelation(),
                outcome,
                outcome == Outcome.HELD ? plan.getReason() + "; " + plan.getHold() : plan.getReason(),
                changeset.getId(),
                plan.getSeverity(),
                plan.getChanges(),
                plan.getSteps().stream()
                        .filter(Step::getWrites)
                        .map(Step::getSql)
                        .toList(),
                Stream.concat(plan.getNotes().stream(), notes.stream()).toList());
        return new ModelFinished(result, lineage, List.of(), plan.getCompanions());
    }

    /** {@code last} is the plan that left nothing to do. */
    static ModelFinished done(Work work, Plan last, String lineage, boolean verified) {
        Plan headline = work.headline().orElse(last);
        ModelResult result = work.result(headline.getOutcome(), headline.getReason(), last.getNotes());
        return new ModelFinished(result, lineage, verified ? owned(work, last) : List.of(), last.getCompanions());
    }

    static List<RelationName> owned(Work work, Plan plan) {
        return Stream.concat(Stream.of(work.model().getRelation()), plan.getCompanions().stream())
                .toList();
    }
}
