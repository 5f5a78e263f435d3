package dev.lockstep.core.execute;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** How long to wait between tries: doubling from {@code first} up to {@code longest}, with jitter. */
public record Backoff(Duration first, Duration longest) {
    public static final Backoff DEFAULT = new Backoff(Duration.ofMillis(200), Duration.ofSeconds(20));
    public static final Backoff NONE = new Backoff(Duration.ZERO, Duration.ZERO);

    /** The wait after the given try, counted from 1. */
    Duration after(int attempt) {
        long nanos = Math.min(longest.toNanos(), first.toNanos() << Math.min(attempt - 1, 20));
        return Duration.ofNanos(nanos / 2 + ThreadLocalRandom.current().nextLong(nanos / 2 + 1));
    }
}
