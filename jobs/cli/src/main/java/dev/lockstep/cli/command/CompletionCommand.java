package dev.lockstep.cli.command;

import dev.lockstep.cli.show.Documents;
import dev.lockstep.cli.show.Screen;
import dev.lockstep.cli.work.Exit;
import dev.lockstep.cli.work.Workspace;
import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(name = "completion", description = "Print a script that completes commands and options in bash and zsh.")
final class CompletionCommand extends Action {
    @Override
    Exit run(Workspace workspace) {
        String script = AutoComplete.bash("lockstep", Commands.parser(""));
        Screen screen = workspace.screen();
        if (screen.json()) {
            screen.document(Documents.object().put("script", script));
        } else {
            screen.print(script);
        }
        return Exit.DONE;
    }
}
