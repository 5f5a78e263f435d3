package dev.lockstep.console;

import dev.lockstep.core.wire.LogEntry;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;

/** Where a console's records come from. It is used by one thread at a time. */
public interface Log extends AutoCloseable {
    /** Says which log this is. */
    String name();

    /** The options with which a command reaches its pipeline. */
    List<String> options();

    /** False for a log that will never grow, in which no work goes on. */
    boolean isLive();

    /** Passes on the records that have come since the last call. */
    void readOn(Consumer<LogEntry> sink) throws IOException;

    @Override
    void close();
}
