package dev.lockstep.cli.command;

import static dev.lockstep.events.Command.APPLY;
import static dev.lockstep.events.Command.RUN;

import dev.lockstep.cli.work.Deployer;
import dev.lockstep.cli.work.Exit;
import dev.lockstep.cli.work.Requesters;
import dev.lockstep.cli.work.Workspace;
import dev.lockstep.dbt.Project;
import dev.lockstep.events.DeploymentOptions;
import dev.lockstep.events.Requester;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

abstract class DeployCommand extends Action {
    @Mixin
    ModelOptions models = new ModelOptions();

    @Mixin
    DeployOptions options = new DeployOptions();

    final Exit deploy(Workspace workspace, DeploymentOptions chosen) throws Exception {
        Project project = models.read(workspace, chosen.getCommand());
        Requester requester = Requesters.of(workspace.environment(), models.path());
        return Exit.of(new Deployer(workspace)
                .deploy(project, chosen, requester)
                .result()
                .getOutcome());
    }

    @Command(name = "apply", description = "Bring definitions in step: changed models, and what depends on their data.")
    static final class Apply extends DeployCommand {
        @Override
        Exit run(Workspace workspace) throws Exception {
            return deploy(workspace, options.of(APPLY));
        }
    }

    @Command(name = "run", description = "Apply, and refresh data as dbt run does.")
    static final class Run extends DeployCommand {
        @Override
        Exit run(Workspace workspace) throws Exception {
            return deploy(workspace, options.of(RUN));
        }
    }
}
