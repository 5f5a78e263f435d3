package dev.lockstep.core.state;

import dev.lockstep.events.Answered;
import dev.lockstep.events.DeploymentResult;
import dev.lockstep.events.ModelFinished;
import dev.lockstep.events.Planned;
import dev.lockstep.events.Pruning;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.StepEnded;
import dev.lockstep.events.StepRef;
import dev.lockstep.events.StepStarted;
import dev.lockstep.events.StepSubmitted;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The deployment that a log record is about, and the model's relation if it is about one model. */
public record Subject(String deployment, @Nullable RelationName relation) {
    /** Takes a log record's body. */
    public static Optional<Subject> of(Object body) {
        if (body instanceof Planned planned) {
            return of(
                    planned.getChangeset().getDeployment(),
                    planned.getChangeset().getRelation());
        } else if (body instanceof StepStarted started) {
            return step(started.getStep());
        } else if (body instanceof StepSubmitted submitted) {
            return step(submitted.getStep());
        } else if (body instanceof StepEnded ended) {
            return step(ended.getStep());
        } else if (body instanceof ModelFinished finished) {
            return of(finished.getResult().getDeployment(), finished.getResult().getRelation());
        } else if (body instanceof Answered answered) {
            return of(answered.getDeployment(), answered.getRelation());
        } else if (body instanceof Pruning pruning) {
            return of(pruning.getDeployment(), null);
        } else if (body instanceof DeploymentResult result) {
            return of(result.getDeployment(), null);
        }
        return Optional.empty();
    }

    private static Optional<Subject> step(StepRef step) {
        return of(step.getDeployment(), step.getRelation());
    }

    private static Optional<Subject> of(String deployment, @Nullable RelationName relation) {
        return Optional.of(new Subject(deployment, relation));
    }
}
