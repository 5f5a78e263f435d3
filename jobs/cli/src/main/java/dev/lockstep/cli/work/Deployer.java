package dev.lockstep.cli.work;

import dev.lockstep.cli.show.Spinner;
import dev.lockstep.core.admit.Deployment;
import dev.lockstep.core.preview.Preview;
import dev.lockstep.core.report.Report;
import dev.lockstep.core.warehouse.Profile;
import dev.lockstep.core.warehouse.Session;
import dev.lockstep.core.warehouse.Warehouse;
import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.dbt.Project;
import dev.lockstep.events.DeploymentOptions;
import dev.lockstep.events.Requester;
import java.io.IOException;

/** Takes a project to its warehouse, or shows what that would do. */
public final class Deployer {
    private final Workspace workspace;

    public Deployer(Workspace workspace) {
        this.workspace = workspace;
    }

    /** Needs neither Kafka nor Flink, and prints nothing. */
    public Report plan(Project project, DeploymentOptions options)
            throws IOException, InterruptedException, WarehouseException {
        Profile profile = project.profile();
        Deployment deployment = checked(project, options);
        Session session = workspace.connect(profile);
        try (Spinner waiting = Spinner.of(workspace.screen(), "Planning")) {
            return Preview.of(deployment, Warehouse.of(profile.type()).planner(), session);
        }
    }

    /** Shows progress, and returns when the deployment has ended. */
    public Report deploy(Project project, DeploymentOptions options, Requester requester)
            throws IOException, InterruptedException, WarehouseException {
        String target = project.profile().target();
        Deployment deployment = checked(project, options);
        workspace.register(project.profile());
        return new Requests(workspace, target, requester).deploy(deployment);
    }

    private static Deployment checked(Project project, DeploymentOptions options) {
        Deployment deployment = new Deployment(
                project.name(),
                DeploymentOptions.newBuilder(options)
                        .setWholeProject(project.wholeProject())
                        .setEnvironment(project.environment())
                        .setOnRunStart(project.onRunStart())
                        .setOnRunEnd(project.onRunEnd())
                        .build(),
                project.models());
        deployment.checked(Warehouse.of(project.profile().type()).planner());
        return deployment;
    }
}
