package dev.lockstep.core.wire;

import dev.lockstep.events.LogRecord;

/** A record of {@code lockstep.log} and its place there. */
public record LogEntry(int partition, long offset, LogRecord record) {}
