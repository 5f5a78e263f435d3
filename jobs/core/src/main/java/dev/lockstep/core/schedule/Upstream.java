package dev.lockstep.core.schedule;

import dev.lockstep.core.model.Dependencies;
import dev.lockstep.core.planning.Facts;
import dev.lockstep.core.planning.Lineage;
import dev.lockstep.core.planning.Lookup;
import dev.lockstep.core.state.Desires;
import dev.lockstep.core.state.OpenDeployment;
import dev.lockstep.core.state.Work;
import dev.lockstep.events.AdmittedModel;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.ModelFinished;
import dev.lockstep.events.ModelResult;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.Severity;
import dev.lockstep.state.Applied;
import dev.lockstep.state.Desired;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the models of one deployment hand down to their children. */
final class Upstream {
    private final Desk desk;
    private final OpenDeployment deployment;
    private final Map<RelationName, Legacy> legacies = new HashMap<>();

    Upstream(Desk desk, OpenDeployment deployment) {
        this.desk = desk;
        this.deployment = deployment;
    }

    /**
     * What one model hands down.
     *
     * @param obstacle why its descendants are skipped
     * @param pending in a preview, whether it or something above it has yet to be built
     * @param changed whether reading it gives other rows than before this deployment
     */
    private record Legacy(String lineage, @Nullable String obstacle, boolean pending, boolean changed) {}

    /** Why the model is skipped. */
    Optional<String> obstacle(AdmittedModel model) {
        return Dependencies.needed(model, desk.state.definitions().get(model.getDefinition())).stream()
                .flatMap(parent -> Stream.ofNullable(legacies.get(parent)))
                .flatMap(legacy -> Stream.ofNullable(legacy.obstacle()))
                .findFirst();
    }

    boolean pending(AdmittedModel model) {
        return model.getAfter().stream()
                .flatMap(parent -> Stream.ofNullable(legacies.get(parent)))
                .anyMatch(Legacy::pending);
    }

    boolean changed(ModelDefinition model) {
        return model.getParents().stream()
                .flatMap(parent -> Stream.ofNullable(legacies.get(parent)))
                .anyMatch(Legacy::changed);
    }

    /** The hash of the parents' lineages. Throws {@link Unknown} when one must be inspected first. */
    String parents(ModelDefinition model, Facts facts) {
        return Lineage.ofParents(
                model,
                parent -> Optional.ofNullable(legacies.get(parent))
                        .map(Legacy::lineage)
                        .orElseGet(() -> unlisted(parent, facts)));
    }

    void finished(Work work, ModelFinished finished) {
        ModelResult result = finished.getResult();
        String obstacle = switch (result.getOutcome()) {
            case FAILED -> result.getModel() + " failed";
            case HELD -> result.getModel() + " is held";
            case SKIPPED -> result.getReason();
            case UNCHANGED, ADOPTED, CREATED, ALTERED, REBUILT, REFRESHED, DROPPED -> null;
        };
        boolean changes = result.getOutcome() != Outcome.UNCHANGED && result.getOutcome() != Outcome.ADOPTED;
        Optional<ModelDefinition> view =
                desk.state.definitions().get(work.model().getDefinition()).filter(Lineage::isView);
        boolean contents = changes
                && (view.isPresent()
                        || result.getOutcome() != Outcome.ALTERED
                        || result.getSeverity() != Severity.METADATA);
        legacies.put(
                result.getRelation(),
                new Legacy(
                        finished.getLineage(),
                        obstacle,
                        desk.previews() && (changes || pending(work.model())),
                        contents || view.filter(this::changed).isPresent()));
    }

    /** Takes in a model that is not selected, as its mark describes it. Throws {@link Unknown} like {@link #parents}. */
    void passThrough(AdmittedModel model, Facts facts) {
        String build = Lineage.build(new Lookup(facts).relation(model.getRelation()), deployment.project());
        Optional<ModelDefinition> view = facts.model(model.getRelation()).filter(Lineage::isView);
        String lineage = view.map(through -> Lineage.of(through, build, parents(through, facts)))
                .orElse(build);
        legacies.put(
                model.getRelation(),
                new Legacy(
                        lineage,
                        obstacle(model).or(() -> stoppedSinceApproval(model)).orElse(null),
                        pending(model),
                        view.filter(this::changed).isPresent()));
    }

    void obstruct(AdmittedModel model, String obstacle) {
        legacies.put(model.getRelation(), new Legacy("", obstacle, false, false));
    }

    /** A parent that the deployment does not list is a source, or a model that its sender left out. */
    private String unlisted(RelationName parent, Facts facts) {
        if (deployment.options().getWholeProject()) {
            return "";
        }
        String build = Lineage.build(new Lookup(facts).relation(parent), deployment.project());
        return desk.state
                .desires()
                .get(parent)
                .map(Desired::getApplied)
                .filter(applied -> !build.isEmpty()
                        && desk.state
                                .definitions()
                                .get(applied.getDefinition())
                                .filter(Lineage::isView)
                                .isPresent())
                .map(Applied::getLineage)
                .orElse(build);
    }

    /** An approval can overtake a model of its deployment that then fails, and must not run that model's children. */
    private Optional<String> stoppedSinceApproval(AdmittedModel model) {
        return desk.state
                .desires()
                .get(model.getRelation())
                .filter(desired -> !deployment.request().getApproved().isEmpty()
                        && Desires.stopped(desired, deployment.request().getRoot()))
                .map(desired -> desired.getModel() + (desired.getOutcome() == Outcome.HELD ? " is held" : " failed"));
    }
}
