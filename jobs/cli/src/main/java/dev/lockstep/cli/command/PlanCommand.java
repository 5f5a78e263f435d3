package dev.lockstep.cli.command;

import static dev.lockstep.events.Command.APPLY;
import static dev.lockstep.events.Command.RUN;

import dev.lockstep.cli.work.Deployer;
import dev.lockstep.cli.work.Exit;
import dev.lockstep.cli.work.Workspace;
import dev.lockstep.core.report.Report;
import dev.lockstep.dbt.Project;
import dev.lockstep.events.DeploymentOptions;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "plan", description = "Show each change that apply would make, why, and its SQL. Changes nothing.")
final class PlanCommand extends Action {
    @Mixin
    ModelOptions models = new ModelOptions();

    @Mixin
    DeployOptions options = new DeployOptions();

    @Option(names = "--run", order = 7, description = "Plan for run instead.")
    boolean run;

    @Override
    Exit run(Workspace workspace) throws Exception {
        DeploymentOptions chosen = options.of(run ? RUN : APPLY);
        Project project = models.read(workspace, chosen.getCommand());
        Deployer deployer = new Deployer(workspace);
        Report report = deployer.plan(project, chosen);
        deployer.show(project, report);
        return Exit.of(report.result().getOutcome());
    }
}
