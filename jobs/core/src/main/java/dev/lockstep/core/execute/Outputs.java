package dev.lockstep.core.execute;

import dev.lockstep.events.LogRecord;
import dev.lockstep.events.Notice;

/** Where the executor writes. Safe for many threads, and no method waits for the record to be stored. */
public interface Outputs {
    void log(LogRecord record);

    /** Calls {@code stored} once the notice is acknowledged. */
    void publish(String schema, Notice notice, Runnable stored);
}
