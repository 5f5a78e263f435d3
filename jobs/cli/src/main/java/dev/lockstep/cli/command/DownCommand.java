package dev.lockstep.cli.command;

import dev.lockstep.cli.show.Documents;
import dev.lockstep.cli.show.Screen;
import dev.lockstep.cli.show.Spinner;
import dev.lockstep.cli.stack.Stack;
import dev.lockstep.cli.work.Exit;
import dev.lockstep.cli.work.Workspace;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "down", description = "Stop the embedded pipeline. Its data stays.")
final class DownCommand extends Action {
    @Mixin
    ProjectArgument argument = new ProjectArgument();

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
