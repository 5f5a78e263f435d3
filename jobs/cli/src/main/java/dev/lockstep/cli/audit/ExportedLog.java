package dev.lockstep.cli.audit;

import dev.lockstep.console.Log;
import dev.lockstep.core.wire.LogEntry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/** An exported log, for the console. */
public final class ExportedLog implements Log {
    private final Path file;
    private boolean read;

    public ExportedLog(Path file) {
        this.file = file;
    }

    @Override
    public String name() {
        return "The export " + file.getFileName();
    }

    @Override
    public List<String> options() {
        return List.of();
    }

    @Override
    public boolean isLive() {
        return false;
    }

    @Override
    public void readOn(Consumer<LogEntry> sink) throws IOException {
        if (!read) {
            LogFile.read(file, sink);
            read = true;
        }
    }

    @Override
    public void close() {}
}
