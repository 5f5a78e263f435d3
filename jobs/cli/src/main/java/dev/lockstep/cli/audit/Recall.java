package dev.lockstep.cli.audit;

import dev.lockstep.core.admit.Deployment;
import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.state.Definitions;
import dev.lockstep.events.DeploymentAdmitted;
import dev.lockstep.events.DeploymentModel;
import dev.lockstep.events.DeploymentOptions;
import dev.lockstep.events.DeploymentOutcome;
import dev.lockstep.events.DeploymentResult;
import dev.lockstep.events.LogRecord;
import dev.lockstep.events.Verdict;
import dev.lockstep.history.Fold;
import dev.lockstep.history.Words;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds an earlier deployment in the log, and makes a new one of its definitions. */
public final class Recall {
    private final Fold fold = new Fold();
    private final String id;
    private final DeploymentOptions wanted;
    private @Nullable Found found;
    private @Nullable DeploymentResult result;

    public record Found(String target, Deployment deployment) {}

    /** What the new deployment may do comes from {@code wanted}: an old --full-refresh or --prune is not repeated. */
    public Recall(String id, DeploymentOptions wanted) {
        this.id = id;
        this.wanted = wanted;
    }

    public void accept(long offset, LogRecord record) {
        if (result != null || !fold.apply(offset, record)) {
            return;
        }
        if (found == null
                && record.getBody() instanceof Verdict verdict
                && verdict.getRequest().equals(id)
                && verdict.getRuling() instanceof DeploymentAdmitted earlier) {
            found = new Found(
                    record.getTarget(),
                    again(earlier, fold.of(record.getTarget()).definitions()));
        } else if (found != null
                && found.target().equals(record.getTarget())
                && record.getBody() instanceof DeploymentResult ended
                && ended.getDeployment().equals(id)) {
            result = ended;
        }
    }

    /** The ways in which the rollback may not be what its user has in mind. */
    public List<String> warnings() {
        List<String> warnings = new ArrayList<>();
        if (result == null || result.getOutcome() != DeploymentOutcome.SUCCEEDED) {
            warnings.add(id + (result == null ? " has not ended" : " did not succeed (" + Words.of(result) + ")")
                    + "; this applies what it asked for, which may never have been in the warehouse");
        }
        long others = found().deployment().models().stream()
                .filter(model -> !model.getSelected())
                .count();
        if (others > 0) {
            warnings.add(id + " left out " + Words.count(others, "model") + ", and so does its rollback");
        }
        return warnings;
    }

    public Found found() {
        if (found == null) {
            throw new BadInput("the log holds no deployment " + id + "; see `lockstep history --brief`");
        }
        if (found.deployment().models().stream()
                .anyMatch(entry -> entry.getSelected() && entry.getModel().getDataRun())) {
            throw new BadInput(id + " was a data run, whose --vars shaped its models for that run alone; roll back to"
                    + " another deployment");
        }
        return found;
    }

    private Deployment again(DeploymentAdmitted earlier, Definitions definitions) {
        List<DeploymentModel> models = earlier.getModels().stream()
                .map(model -> new DeploymentModel(
                        definitions.get(model.getDefinition()).orElseThrow(), model.getSelected()))
                .toList();
        DeploymentOptions options = DeploymentOptions.newBuilder(earlier.getOptions())
                .setCommand(wanted.getCommand())
                .setFullRefresh(wanted.getFullRefresh())
                .setPrune(wanted.getPrune())
                .setTest(wanted.getTest())
                .setThreads(wanted.getThreads())
                .build();
        return new Deployment(earlier.getProject(), options, models);
    }
}
