package dev.lockstep.cli.command;

import dev.lockstep.cli.audit.LogFile;
import dev.lockstep.cli.audit.Replay;
import dev.lockstep.cli.show.Screen;
import dev.lockstep.cli.work.Exit;
import dev.lockstep.cli.work.Workspace;
import dev.lockstep.core.wire.LogEntry;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "replay", description = "Rebuild the state from the log alone. Executes nothing.")
final class ReplayCommand extends Action {
    @Option(
            names = "--at",
            paramLabel = "TIME",
            order = 1,
            converter = Times.class,
            description = "As it was at " + Times.FORMS)
    Instant at = Instant.MAX;

    @Option(names = "--verify", order = 2, description = "Plan each changeset again, and check the order rules.")
    boolean verify;

    @Option(
            names = "--export",
            paramLabel = "FILE",
            order = 3,
            description = "Also save the whole log as an Avro file.")
    @Nullable
    Path export;

    @Mixin
    LogOptions log = new LogOptions();

    @Mixin
    ProjectArgument argument = new ProjectArgument();

    @Override
    Exit run(Workspace workspace) throws Exception {
        Replay replay = new Replay(at, argument.take().namedTarget(workspace), verify);
        Optional<String> digest = read(workspace, replay::accept);
        Screen screen = workspace.screen();
        if (screen.json()) {
            screen.document(replay.json().put("digest", digest.orElse(null)));
        } else {
            screen.print(replay.lines(verbose));
            digest.ifPresent(
                    hex -> screen.print("The digest of " + (export == null ? log.from : export) + " is " + hex));
        }
        return replay.disagrees() ? Exit.DIFFERS : Exit.DONE;
    }

    private Optional<String> read(Workspace workspace, Consumer<LogEntry> sink) throws IOException {
        if (export == null) {
            return log.read(workspace, sink);
        }
        try (LogFile.Writer file = new LogFile.Writer(export)) {
            log.read(workspace, sink.andThen(file::add));
            return Optional.of(file.finish());
        }
    }
}
