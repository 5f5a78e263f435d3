package dev.lockstep.history;

import static java.util.stream.Collectors.joining;

import dev.lockstep.core.model.Limits;
import dev.lockstep.events.DeploymentResult;
import dev.lockstep.events.Requester;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Small values as people read them. */
public final class Words {
    private static final int LINE = 200;

    private Words() {}

    public static String of(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT);
    }

    public static String of(Duration duration) {
        if (duration.toMinutes() == 0) {
            return String.format(Locale.ROOT, "%.1fs", duration.toMillis() / 1000.0);
        }
        return duration.toHours() == 0
                ? duration.toMinutes() + "m " + duration.toSecondsPart() + "s"
                : duration.toHours() + "h " + duration.toMinutesPart() + "m";
    }

    public static String of(Instant time) {
        return time.truncatedTo(ChronoUnit.SECONDS).toString();
    }

    public static String of(Requester requester) {
        String commit = requester.getGitCommit();
        return Stream.of(
                        requester.getUser().isEmpty() ? "an unnamed user" : requester.getUser(),
                        commit == null ? null : "commit " + commit.substring(0, Math.min(commit.length(), 12)),
                        requester.getCiJob())
                .filter(Objects::nonNull)
                .collect(joining(", "));
    }

    /** Such as "failed: 1 failed, 2 rebuilt". */
    public static String of(DeploymentResult result) {
        String counts = counts(result);
        return of(result.getOutcome())
                + (counts.isEmpty() ? "" : ": " + counts)
                + (result.getMessage().isEmpty() ? "" : " (" + result.getMessage() + ")");
    }

    public static String counts(DeploymentResult result) {
        return new TreeMap<>(result.getCounts())
                .entrySet().stream()
                        .map(entry -> String.format(
                                Locale.ROOT,
                                "%,d %s",
                                entry.getValue(),
                                entry.getKey().toLowerCase(Locale.ROOT)))
                        .collect(joining(", "));
    }

    /** As one word of a command that someone may paste into a shell. */
    public static String forShell(String word) {
        return word.matches("[\\w./:,@+-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }

    public static String count(long number, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
    }

    /** The beginning of a text, with no line breaks. */
    public static String oneLine(String text) {
        return shortened(text).strip().replaceAll("\\s+", " ");
    }

    public static String shortened(String text) {
        return Limits.cut(text, LINE, "...");
    }
}
