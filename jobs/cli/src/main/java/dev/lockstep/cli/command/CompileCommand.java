package dev.lockstep.cli.command;

import dev.lockstep.cli.show.Documents;
import dev.lockstep.cli.show.Screen;
import dev.lockstep.cli.work.Exit;
import dev.lockstep.cli.work.Workspace;
import dev.lockstep.dbt.Project;
import dev.lockstep.history.Words;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "compile", description = "Have dbt compile a project, and save all that a deployment needs.")
final class CompileCommand extends Action {
    @Mixin
    ModelOptions models = new ModelOptions();

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            order = 0,
            description = "Default: PROJECT/target/lockstep.json")
    @Nullable
    Path output;

    @Override
    Exit run(Workspace workspace) {
        Path folder = models.path();
        Path file = output == null ? folder.resolve("target/lockstep.json").normalize() : output;
        Project project = workspace.compile(folder, models.options(workspace), file);
        Screen screen = workspace.screen();
        if (screen.json()) {
            screen.document(Documents.object()
                    .put("file", file.toAbsolutePath().toString())
                    .put("models", project.models().size())
                    .set("notes", Documents.texts(project.notes())));
        } else {
            screen.print("Saved " + Words.count(project.models().size(), "model") + ". To deploy them: lockstep apply "
                    + file);
        }
        return Exit.DONE;
    }
}
