package dev.lockstep.dbt.manifest;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * One run of {@code dbt compile}.
 *
 * @param started no later than any query that it ran
 * @param invoked its {@code run_started_at}, unless dbt has kept that of an earlier run
 */
record Compilation(Instant started, Instant invoked, String id) {
    private static final Pattern TIME = Pattern.compile(
            "(?<!\\d)(\\d{4})[-/]?(\\d\\d)[-/]?(\\d\\d)[ T_]?(\\d\\d):?(\\d\\d):?(\\d\\d)(\\.\\d+)?(?!\\d)");

    /** Time zones, and the spans that models subtract, are whole quarters of an hour. */
    private static final long STEP_SECONDS = 900;

    /**
     * The texts in compiled SQL that come from this run's id or, if the model {@code readsClock}, from its time. Each has
     * a name that another run gives to its own. A time's name holds how far it is shifted, so a new shift is a change.
     */
    Map<String, String> moments(String compiled, boolean readsClock, String source) {
        Map<String, String> moments = new TreeMap<>();
        if (!id.isEmpty() && compiled.contains(id)) {
            moments.put(id, "invocation_id");
        }
        if (readsClock) {
            TIME.matcher(compiled)
                    .results()
                    .filter(time -> !source.contains(time.group()))
                    .forEach(time -> steps(time)
                            .ifPresent(steps ->
                                    moments.put(time.group(), time.group().replaceAll("\\d", "0") + "_" + steps)));
        }
        return moments;
    }

    private Optional<Long> steps(MatchResult time) {
        int[] parts = IntStream.rangeClosed(1, 6)
                .map(group -> Integer.parseInt(time.group(group)))
                .toArray();
        try {
            long second = LocalDateTime.of(parts[0], parts[1], parts[2], parts[3], parts[4], parts[5])
                    .toEpochSecond(ZoneOffset.UTC);
            // now() is read at any point of the compile.
            if (Math.abs(second - started.getEpochSecond()) < STEP_SECONDS / 2) {
                return Optional.of(0L);
            }
            long shift = second - invoked.getEpochSecond();
            long steps = Math.round((double) shift / STEP_SECONDS);
            // A shifted time must fit to the second, or any constant would.
            return Math.abs(shift - steps * STEP_SECONDS) <= 1 ? Optional.of(steps) : Optional.empty();
        } catch (DateTimeException e) {
            return Optional.empty();
        }
    }
}
