package dev.lockstep.cli.command;

import dev.lockstep.cli.work.Workspace;
import dev.lockstep.dbt.Project;
import dev.lockstep.dbt.ReadOptions;
import dev.lockstep.events.Command;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Names a project, and the models to take from it. */
final class ModelOptions {
    @Parameters(
            arity = "0..1",
            paramLabel = "PROJECT",
            description = "A dbt project's folder, or a manifest. Default: .")
    @Nullable
    Path positional;

    @Option(
            names = {"-s", "--select"},
            arity = "1..*",
            paramLabel = "MODELS",
            order = 1,
            description = "Take only these, named as in dbt.")
    List<String> select = new ArrayList<>();

    @Option(names = "--exclude", arity = "1..*", paramLabel = "MODELS", order = 2, description = "Leave these alone.")
    List<String> exclude = new ArrayList<>();

    @Mixin
    ProjectOptions project = new ProjectOptions();

    /** A list of models swallows a PROJECT that follows it, so that is taken back here. */
    Path path() {
        for (List<String> models : List.of(select, exclude)) {
            int last = models.size() - 1;
            if (positional == null && last > 0 && ProjectOptions.isProject(Path.of(models.get(last)))) {
                positional = Path.of(models.remove(last));
            }
        }
        project.with(positional);
        positional = null;
        return project.path();
    }

    ReadOptions options(Workspace workspace) {
        return project.read(workspace, select, exclude);
    }

    Project read(Workspace workspace, Command command) {
        Project read = workspace.read(path(), options(workspace));
        return command == Command.RUN && project.vars != null ? read.asDataRun() : read;
    }
}
