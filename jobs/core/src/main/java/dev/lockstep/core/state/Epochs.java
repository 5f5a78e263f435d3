package dev.lockstep.core.state;

import dev.lockstep.events.Epoch;
import dev.lockstep.events.LogRecord;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** The order of a target's owners. */
public final class Epochs {
    private static final Comparator<Epoch> ORDER = Comparator.comparingLong(Epoch::getGeneration)
            .thenComparingLong(Epoch::getStart)
            .thenComparingInt(Epoch::getAttempt)
            .thenComparing(Epoch::getClaim);

    private Epochs() {}

    public static Epoch next(long generation, long start, int attempt) {
        return new Epoch(
                generation,
                start,
                attempt,
                HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextInt()));
    }

    /** Whether the record's writer had been replaced by the time it reached the log. */
    public static boolean isLate(LogRecord record, @Nullable Epoch highest) {
        Epoch writer = record.getEpoch();
        return writer != null && highest != null && ORDER.compare(writer, highest) < 0;
    }
}
