package dev.lockstep.cli.command;

import static dev.lockstep.events.Command.APPLY;
import static dev.lockstep.events.Command.RUN;

import dev.lockstep.cli.show.Markdown;
import dev.lockstep.cli.work.Exit;
import dev.lockstep.cli.work.Previewer;
import dev.lockstep.cli.work.Workspace;
import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.report.Report;
import dev.lockstep.dbt.Project;
import dev.lockstep.events.DeploymentOptions;
import dev.lockstep.history.Words;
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

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            order = 8,
            description = "text, or markdown for a pull request's comment. Default: text")
    Format format = Format.TEXT;

    enum Format {
        TEXT,
        MARKDOWN;

        /** As it is typed and completed. */
        @Override
        public String toString() {
            return Words.of(this);
        }
    }

    @Override
    Exit run(Workspace workspace) throws Exception {
        if (json && format != Format.TEXT) {
            throw new BadInput("--json and --format both choose the output; give one");
        }
        DeploymentOptions chosen = options.of(run ? RUN : APPLY);
        Project project = models.read(workspace, chosen.getCommand());
        Previewer previewer = new Previewer(workspace);
        Report report = previewer.plan(project, chosen);
        if (format == Format.MARKDOWN) {
            workspace
                    .screen()
                    .print(Markdown.plan(
                            project.profile().target(), previewer.arranged(project, report), report.result()));
        } else {
            previewer.show(project, report);
        }
        return Exit.of(report.result().getOutcome());
    }
}
