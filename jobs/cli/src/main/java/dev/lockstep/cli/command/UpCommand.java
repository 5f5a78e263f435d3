package dev.lockstep.cli.command;

import dev.lockstep.cli.show.Documents;
import dev.lockstep.cli.show.Screen;
import dev.lockstep.cli.stack.Stack;
import dev.lockstep.cli.work.Credentials;
import dev.lockstep.cli.work.Exit;
import dev.lockstep.cli.work.Workspace;
import dev.lockstep.core.warehouse.Profile;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "up", description = "Start the embedded pipeline in the background, and return when it is ready.")
final class UpCommand extends Action {
    @Mixin
    ProjectArgument argument = new ProjectArgument();

    @Override
    Exit run(Workspace workspace) throws Exception {
        refuseKafka("up");
        ProjectOptions project = argument.take();
        Optional<Profile> profile = project.isNamed() || ProjectOptions.isProject(project.path())
                ? Optional.of(project.profile(workspace))
                : Optional.empty();
        if (profile.isPresent()) {
            new Credentials(workspace, profile.get().target()).offer(profile.get());
        }
        Screen screen = workspace.screen();
        String bootstrap = workspace.pipeline().bootstrap();
        Stack stack = workspace.stack();
        String console = stack.console();
        boolean started = stack.keep();
        if (screen.json()) {
            screen.document(Documents.object()
                    .put("started", started)
                    .put("pid", stack.pid())
                    .put("console", console)
                    .put("kafka", bootstrap)
                    .put("kafkaConfig", workspace.home().kafkaSettings().toString())
                    .put("home", workspace.home().root().toString()));
        } else {
            screen.print("The pipeline " + (started ? "is up" : "was up already") + ": process " + stack.pid()
                    + ", Kafka at " + bootstrap + ", data in "
                    + workspace.home().root());
            screen.print("Its console is at " + console);
        }
        return Exit.DONE;
    }
}
