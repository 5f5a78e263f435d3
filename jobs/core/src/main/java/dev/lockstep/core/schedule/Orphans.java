package dev.lockstep.core.schedule;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.model.Marks;
import dev.lockstep.core.model.Names;
import dev.lockstep.core.model.Ordering;
import dev.lockstep.core.state.OpenDeployment;
import dev.lockstep.core.state.TargetState;
import dev.lockstep.events.AdmittedModel;
import dev.lockstep.events.DeploymentOptions;
import dev.lockstep.events.Mark;
import dev.lockstep.events.Pruning;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.SchemaName;
import dev.lockstep.state.Desired;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Finds the relations that are marked as a project's and have no model in its deployment. */
final class Orphans {
    private final TargetState state;
    private final OpenDeployment deployment;
    private final Set<SchemaName> schemas = new LinkedHashSet<>();

    Orphans(TargetState state, OpenDeployment deployment) {
        this.state = state;
        this.deployment = deployment;
        DeploymentOptions options = deployment.options();
        if (options.getPrune()
                || (options.getWholeProject() && deployment.models().stream().allMatch(AdmittedModel::getSelected))) {
            deployment.models().forEach(model -> schemas.add(Names.schemaOf(model.getRelation())));
            List<Desired> elsewhere = state.desires().all().stream()
                    .filter(desired -> !options.getEnvironment().isEmpty() && isOurs(desired))
                    .filter(desired -> !schemas.contains(Names.schemaOf(desired.getRelation())))
                    .toList();
            if (!isAnotherCopy(elsewhere)) {
                elsewhere.forEach(desired -> schemas.add(Names.schemaOf(desired.getRelation())));
            }
        }
    }

    /** Where to look. Another copy of the project, such as prod beside dev, has the same mark in other schemas. */
    Set<SchemaName> schemas() {
        return schemas;
    }

    List<RelationName> find() {
        Set<RelationName> used = new HashSet<>(deployment.options().getSpared());
        for (AdmittedModel model : schemas.isEmpty() ? List.<AdmittedModel>of() : deployment.models()) {
            if (!model.getDefinition().isEmpty()) {
                used.add(model.getRelation());
                used.addAll(model.getAfter());
            }
        }
        return schemas.stream()
                .flatMap(schema -> state.observations().within(schema).stream())
                .flatMap(name -> mark(name).stream())
                .filter(mark -> mark.getProject().equals(deployment.project()))
                .map(Mark::getModel)
                .filter(model ->
                        state.observations().get(model).isEmpty() || mark(model).isPresent())
                .filter(model -> !used.contains(model) && schemas.contains(Names.schemaOf(model)))
                .filter(model -> state.desires()
                        .get(model)
                        .filter(desired -> !isOurs(desired)
                                || desired.getRevision() > deployment.request().getRevision())
                        .isEmpty())
                .distinct()
                .toList();
    }

    /** What is attached to a relation is dropped before it. */
    Pruning pruning(List<RelationName> orphans) {
        Map<RelationName, List<RelationName>> attached = new LinkedHashMap<>();
        for (RelationName orphan : orphans) {
            attached.put(
                    orphan,
                    state.observations().linkedTo(orphan).stream()
                            .flatMap(linker -> mark(linker).stream())
                            .map(Mark::getModel)
                            .distinct()
                            .toList());
        }
        Set<RelationName> earlier = new HashSet<>();
        List<AdmittedModel> drops = new ArrayList<>();
        for (RelationName orphan : Ordering.prefer(attached)) {
            List<RelationName> after = requireNonNull(attached.get(orphan)).stream()
                    .filter(earlier::contains)
                    .toList();
            drops.add(new AdmittedModel(orphan.getName(), orphan, "", true, after));
            earlier.add(orphan);
        }
        return new Pruning(deployment.id(), drops);
    }

    /** Where a variable chooses the schemas, copies share an environment. A copy has most of the same models. */
    private boolean isAnotherCopy(List<Desired> elsewhere) {
        Set<String> names = elsewhere.stream().map(Desired::getModel).collect(Collectors.toSet());
        long namesakes = deployment.models().stream()
                .filter(model -> !model.getDefinition().isEmpty() && names.contains(model.getName()))
                .count();
        return 2 * namesakes > deployment.models().size();
    }

    private Optional<Mark> mark(RelationName name) {
        return state.observations().get(name).flatMap(Marks::own);
    }

    private boolean isOurs(Desired desired) {
        return desired.getProject().equals(deployment.project())
                && desired.getEnvironment().equals(deployment.options().getEnvironment());
    }
}
