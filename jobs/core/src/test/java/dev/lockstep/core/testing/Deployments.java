package dev.lockstep.core.testing;

import dev.lockstep.core.admit.Deployment;
import dev.lockstep.events.Command;
import dev.lockstep.events.DeploymentModel;
import dev.lockstep.events.DeploymentOptions;
import dev.lockstep.events.ModelDefinition;
import java.util.List;
import java.util.function.Consumer;

/** Deployments of a whole project named {@value #PROJECT}, with every model selected. */
public final class Deployments {
    public static final String PROJECT = "test";

    private Deployments() {}

    public static Deployment apply(ModelDefinition... models) {
        return apply(List.of(models));
    }

    public static Deployment apply(List<ModelDefinition> models) {
        return of(options -> {}, models);
    }

    public static Deployment run(ModelDefinition... models) {
        return run(List.of(models));
    }

    public static Deployment run(List<ModelDefinition> models) {
        return of(options -> options.setCommand(Command.RUN), models);
    }

    public static Deployment of(Consumer<DeploymentOptions.Builder> edit, List<ModelDefinition> models) {
        DeploymentOptions.Builder options = DeploymentOptions.newBuilder().setWholeProject(true);
        edit.accept(options);
        return new Deployment(
                PROJECT,
                options.build(),
                models.stream().map(model -> new DeploymentModel(model, true)).toList());
    }

    /** The same deployment with only the named models selected. */
    public static Deployment select(Deployment deployment, String... names) {
        return new Deployment(
                deployment.project(),
                deployment.options(),
                deployment.models().stream()
                        .map(entry -> new DeploymentModel(
                                entry.getModel(),
                                List.of(names).contains(entry.getModel().getName())))
                        .toList());
    }
}
