package dev.lockstep.core.state;

import dev.lockstep.events.AdmittedModel;
import dev.lockstep.events.Approval;
import dev.lockstep.events.DeploymentAdmitted;
import dev.lockstep.events.DeploymentOptions;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.RelationName;
import dev.lockstep.state.Accepted;
import dev.lockstep.state.Approved;
import dev.lockstep.state.Desired;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Turns an approval into a deployment of the held changes, and of the models that waited for them alone. */
final class Approvals {
    private Approvals() {}

    static DeploymentAdmitted resume(Accepted original, Approval approval, List<Approved> approved, Desires desires) {
        Set<RelationName> released = new HashSet<>();
        approved.forEach(entry -> released.add(entry.getRelation()));
        Set<RelationName> reached = new HashSet<>();
        Set<RelationName> blocked = new HashSet<>();
        List<AdmittedModel> models = new ArrayList<>();
        for (AdmittedModel model : original.getDeployment().getModels()) {
            RelationName relation = model.getRelation();
            Optional<Desired> desired =
                    desires.get(relation).filter(entry -> entry.getRevision() >= original.getRoot());
            boolean stopped = desired.filter(entry -> Desires.stopped(entry, original.getRoot()))
                    .isPresent();
            if (released.contains(relation)) {
                reached.add(relation);
            } else if (stopped || model.getAfter().stream().anyMatch(blocked::contains)) {
                blocked.add(relation);
            } else if (model.getAfter().stream().anyMatch(reached::contains)) {
                reached.add(relation);
            }
            // A later request for the relation stands: an approval never takes it backwards.
            boolean latest = desired.filter(entry -> entry.getDefinition().equals(model.getDefinition()))
                    .filter(entry ->
                            entry.getDeployment().equals(original.getId()) || entry.getOutcome() == Outcome.SKIPPED)
                    .isPresent();
            models.add(new AdmittedModel(
                    model.getName(),
                    relation,
                    model.getDefinition(),
                    latest && reached.contains(relation),
                    model.getAfter()));
        }
        DeploymentOptions options = DeploymentOptions.newBuilder(
                        original.getDeployment().getOptions())
                .setPrune(false)
                .setWholeProject(false)
                .build();
        return new DeploymentAdmitted(original.getDeployment().getProject(), options, approval.getRequester(), models);
    }
}
