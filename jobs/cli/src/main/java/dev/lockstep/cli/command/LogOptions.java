package dev.lockstep.cli.command;

import dev.lockstep.cli.audit.LogFile;
import dev.lockstep.cli.work.Workspace;
import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.wire.LogEntry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where the log is read from. */
final class LogOptions {
    @Option(names = "--from", paramLabel = "FILE", order = 5, description = "Read an exported log, with no Kafka.")
    @Nullable
    Path from;

    /** Gives an exported log's digest. */
    Optional<String> read(Workspace workspace, Consumer<LogEntry> sink) throws IOException {
        if (from != null) {
            return Optional.of(LogFile.read(from, sink));
        }
        requireLog(workspace);
        workspace.readLog(sink);
        return Optional.empty();
    }

    static void requireLog(Workspace workspace) {
        if (!workspace.hasLog()) {
            throw new BadInput("no pipeline has run under " + workspace.home().root()
                    + ", so there is no log; give --home, --kafka or --from");
        }
    }
}
