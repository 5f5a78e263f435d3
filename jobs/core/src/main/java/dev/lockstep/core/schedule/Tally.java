package dev.lockstep.core.schedule;

import dev.lockstep.core.state.OpenDeployment;
import dev.lockstep.core.state.Work;
import dev.lockstep.events.DeploymentOutcome;
import dev.lockstep.events.DeploymentResult;
import dev.lockstep.events.ModelFinished;
import dev.lockstep.events.ModelResult;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.RelationName;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sums up a deployment whose models have all finished. */
final class Tally {
    private final OpenDeployment deployment;
    private final List<ModelResult> results;

    Tally(OpenDeployment deployment) {
        this.deployment = deployment;
        results = Stream.of(
                        deployment.hooks(OpenDeployment.START).stream(),
                        deployment.works().stream(),
                        deployment.hooks(OpenDeployment.END).stream())
                .flatMap(works -> works)
                .flatMap(work -> work.finished().stream())
                .map(ModelFinished::getResult)
                .toList();
    }

    boolean clean() {
        return results.stream().allMatch(result -> Work.succeeded(result.getOutcome()));
    }

    boolean wrote() {
        return results.stream()
                .anyMatch(result -> result.getOutcome() != Outcome.HELD
                        && !result.getStatements().isEmpty());
    }

    boolean ran() {
        return results.stream().anyMatch(result -> result.getChangeset() != null);
    }

    /** {@code unseen} is why the warehouse could not be inspected at the start. */
    DeploymentResult result(List<RelationName> orphans, @Nullable String unseen, boolean denied) {
        Map<String, Integer> counts = new TreeMap<>();
        results.forEach(result -> counts.merge(result.getOutcome().name().toLowerCase(Locale.ROOT), 1, Integer::sum));
        Set<RelationName> dropped = results.stream()
                .filter(result -> result.getOutcome() == Outcome.DROPPED)
                .map(ModelResult::getRelation)
                .collect(Collectors.toSet());
        String refusal = deployment.request().getRefusal();
        return new DeploymentResult(
                deployment.id(),
                outcome(unseen != null, denied),
                counts,
                refusal != null ? refusal : Objects.requireNonNullElse(unseen, ""),
                orphans.stream().filter(orphan -> !dropped.contains(orphan)).toList());
    }

    private DeploymentOutcome outcome(boolean unseen, boolean denied) {
        if (deployment.request().getRefusal() != null) {
            return DeploymentOutcome.REFUSED;
        } else if (deployment.request().getCancelled()) {
            return DeploymentOutcome.CANCELLED;
        } else if (unseen && denied) {
            return DeploymentOutcome.DENIED;
        } else if (unseen || has(Outcome.FAILED)) {
            return DeploymentOutcome.FAILED;
        } else if (has(Outcome.HELD)) {
            return DeploymentOutcome.HELD;
        }
        return clean() ? DeploymentOutcome.SUCCEEDED : DeploymentOutcome.FAILED;
    }

    private boolean has(Outcome outcome) {
        return results.stream().anyMatch(result -> result.getOutcome() == outcome);
    }
}
