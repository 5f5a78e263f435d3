package dev.lockstep.history;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.lockstep.events.ModelResult;
import dev.lockstep.events.Outcome;
import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** What came of models, or would, in words. */
public final class Outcomes {
    private Outcomes() {}

    /** Whether a result says more than that all is as it was. */
    public static boolean isNews(ModelResult result) {
        return result.getOutcome() != Outcome.UNCHANGED || !result.getNotes().isEmpty();
    }

    /** Such as "2 created, 7 unchanged". */
    public static String tally(Collection<ModelResult> results) {
        return tally(results, Words::of);
    }

    /** Such as "2 to create, 7 unchanged". */
    public static String plannedTally(Collection<ModelResult> results) {
        return tally(results, outcome -> (outcome == Outcome.UNCHANGED ? "" : "to ") + verb(outcome));
    }

    private static String tally(Collection<ModelResult> results, Function<Outcome, String> word) {
        Map<Outcome, Long> counts =
                results.stream().collect(groupingBy(ModelResult::getOutcome, TreeMap::new, counting()));
        return counts.isEmpty()
                ? "no models"
                : counts.entrySet().stream()
                        .sorted(Map.Entry.comparingByKey(
                                (one, other) -> Boolean.compare(one == Outcome.UNCHANGED, other == Outcome.UNCHANGED)))
                        .map(entry ->
                                String.format(Locale.ROOT, "%,d %s", entry.getValue(), word.apply(entry.getKey())))
                        .collect(joining(", "));
    }

    public static String verb(Outcome outcome) {
        return switch (outcome) {
            case UNCHANGED -> "unchanged";
            case ADOPTED -> "adopt";
            case CREATED -> "create";
            case ALTERED -> "alter";
            case REBUILT -> "rebuild";
            case REFRESHED -> "refresh";
            case DROPPED -> "drop";
            case HELD -> "hold";
            case FAILED -> "fail";
            case SKIPPED -> "skip";
        };
    }
}
