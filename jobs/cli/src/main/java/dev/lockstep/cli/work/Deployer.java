package dev.lockstep.cli.work;

import dev.lockstep.core.admit.Deployment;
import dev.lockstep.core.report.Report;
import dev.lockstep.core.warehouse.Warehouse;
import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.dbt.Project;
import dev.lockstep.events.DeploymentOptions;
import dev.lockstep.events.Requester;
import java.io.IOException;

/** Takes a project to its warehouse. */
public record Deployer(Workspace workspace) {
    /** Shows progress, and returns when the deployment has ended. */
    public Report deploy(Project project, DeploymentOptions options, Requester requester)
            throws IOException, InterruptedException, WarehouseException {
        String target = project.profile().target();
        Deployment deployment = deployment(project, options);
        new Credentials(workspace, target).give(project.profile(), Credentials.Owner.of(deployment));
        return new Requests(workspace, target, requester).deploy(deployment);
    }

    /** Throws for what admit would refuse, before anything has been started. */
    static Deployment deployment(Project project, DeploymentOptions options) {
        Deployment deployment = new Deployment(
                project.name(),
                DeploymentOptions.newBuilder(options)
                        .setWholeProject(project.wholeProject())
                        .setEnvironment(project.environment())
                        .setSpared(project.spared())
                        .setOnRunStart(project.onRunStart())
                        .setOnRunEnd(project.onRunEnd())
                        .build(),
                project.models());
        deployment.checked(Warehouse.of(project.profile().type()).planner());
        return deployment;
    }
}
