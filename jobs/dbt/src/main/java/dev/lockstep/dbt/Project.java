package dev.lockstep.dbt;

import dev.lockstep.core.warehouse.Profile;
import dev.lockstep.events.DeploymentModel;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.RelationName;
import java.util.List;

/**
 * A dbt project, ready to deploy.
 *
 * @param models every model that Lockstep builds, selected or not, parents first
 * @param wholeProject whether a relation that no model names may be taken for an orphan
 * @param environment the target's name and default schema, which tell copies of the project in one warehouse apart
 * @param spared the relations that dbt still builds, which must not be pruned
 * @param notes what stays with dbt, and anything else that the user should hear
 */
public record Project(
        String name,
        Profile profile,
        List<DeploymentModel> models,
        boolean wholeProject,
        List<String> notes,
        List<String> onRunStart,
        List<String> onRunEnd,
        String environment,
        List<RelationName> spared) {
    /** For {@code run --vars}: the selected incrementals advance with these variables, and keep their definitions. */
    public Project asDataRun() {
        List<DeploymentModel> marked = models.stream()
                .map(each ->
                        each.getSelected() && each.getModel().getMaterialized().equals("incremental")
                                ? new DeploymentModel(
                                        ModelDefinition.newBuilder(each.getModel())
                                                .setDataRun(true)
                                                .build(),
                                        true)
                                : each)
                .toList();
        return new Project(name, profile, marked, wholeProject, notes, onRunStart, onRunEnd, environment, spared);
    }
}
