package dev.lockstep.cli.command;

import dev.lockstep.cli.show.Documents;
import dev.lockstep.cli.show.Screen;
import dev.lockstep.cli.show.Spinner;
import dev.lockstep.cli.stack.Stack;
import dev.lockstep.cli.work.Exit;
import dev.lockstep.cli.work.Workspace;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "down", description = "Stop the embedded pipeline. Its data stays.")
final class DownCommand extends Action {
    @Parameters(arity = "0..1", paramLabel = "PROJECT", description = "Accepted, as by every command, and not read.")
    @Nullable
    Path positional;

    @Mixin
    ProjectOptions project = new ProjectOptions();

    @Override
    Exit run(Workspace workspace) throws Exception {
        refuseKafka("down");
        Screen screen = workspace.screen();
        boolean stopped;
        try (Spinner waiting = Spinner.of(screen, "Stopping")) {
            stopped = Stack.stop(workspace.home());
        }
        if (screen.json()) {
            screen.document(Documents.object().put("stopped", stopped));
        } else {
            screen.print(
                    stopped
                            ? "The pipeline is down."
                            : "No pipeline is up under " + workspace.home().root());
        }
        return Exit.DONE;
    }
}
