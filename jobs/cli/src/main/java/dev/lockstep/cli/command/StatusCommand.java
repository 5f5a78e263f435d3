package dev.lockstep.cli.command;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lockstep.cli.audit.Status;
import dev.lockstep.cli.show.Documents;
import dev.lockstep.cli.show.Screen;
import dev.lockstep.cli.work.Exit;
import dev.lockstep.cli.work.Workspace;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "status", description = "Show what is running, held, failed or drifted.")
final class StatusCommand extends Action {
    @Mixin
    ProjectArgument argument = new ProjectArgument();

    @Override
    Exit run(Workspace workspace) throws Exception {
        Optional<String> chosen = argument.take().namedTarget(workspace);
        String pipeline = kafka != null ? "deployed" : workspace.isUp() ? "up" : "down";
        Status status = new Status(workspace.present());
        List<String> targets = status.targets().stream()
                .filter(target -> chosen.map(target::equals).orElse(true))
                .toList();

        Screen screen = workspace.screen();
        if (screen.json()) {
            ObjectNode document = Documents.object().put("pipeline", pipeline);
            ArrayNode entries = document.putArray("targets");
            targets.forEach(target -> entries.add(status.json(target)));
            screen.document(document);
            return Exit.DONE;
        }
        screen.print((kafka == null
                        ? "The pipeline under " + workspace.home().root() + " is " + pipeline
                        : "The pipeline at " + kafka)
                + (targets.isEmpty() ? ": nothing has been deployed through it." : ":"));
        targets.forEach(target -> screen.print(status.lines(target, !pipeline.equals("down"))));
        return Exit.DONE;
    }
}
