package dev.lockstep.cli.show;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.lockstep.core.model.Names;
import dev.lockstep.events.Change;
import dev.lockstep.events.Drift;
import dev.lockstep.events.ModelResult;
import dev.lockstep.events.Outcome;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** What happened to models, or would happen, as lines for people. */
public final class Results {
    private static final String INDENT = "    ";

    private Results() {}

    /** Whether a result says more than that all is as it was. */
    public static boolean isNews(ModelResult result) {
        return result.getOutcome() != Outcome.UNCHANGED || !result.getNotes().isEmpty();
    }

    /** What happened and why, with any notes. */
    public static List<Text> brief(ModelResult result) {
        List<Text> lines = new ArrayList<>(List.of(headline(result, Words.of(result.getOutcome()))));
        addNotes(result, lines);
        return lines;
    }

    /** With each difference and statement too. */
    public static List<Text> full(ModelResult result) {
        return withDetails(result, Words.of(result.getOutcome()));
    }

    /** The same for a result that is only planned. */
    public static List<Text> planned(ModelResult result) {
        return withDetails(result, verb(result.getOutcome()));
    }

    public static List<Text> drift(Drift drift) {
        List<Text> lines = new ArrayList<>(
                List.of((drift.getDrifted() ? Text.of(Style.RED, "! drifted   ") : Text.of(Style.GREEN, "= matches   "))
                        .add(Style.BOLD, Names.of(drift.getRelation()))
                        .add("  " + hanging(drift.getReason()))));
        lines.addAll(changes(drift.getChanges()));
        return lines;
    }

    private static List<Text> changes(List<Change> changes) {
        return changes.stream()
                .flatMap(change -> Diff.of(change, INDENT).stream())
                .toList();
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

    private static List<Text> withDetails(ModelResult result, String word) {
        List<Text> lines = new ArrayList<>(List.of(headline(result, word)));
        lines.addAll(changes(result.getChanges()));
        addNotes(result, lines);
        for (String statement : result.getStatements()) {
            (statement.strip() + ";").lines().forEach(line -> lines.add(Text.of(Style.FAINT, INDENT + "| " + line)));
        }
        return lines;
    }

    private static Text headline(ModelResult result, String word) {
        Outcome outcome = result.getOutcome();
        return Text.of(Style.of(outcome), String.format("%c %-9s ", sign(outcome), word))
                .add(Style.BOLD, Names.of(result.getRelation()))
                .add(result.getReason().isEmpty() ? "" : "  " + hanging(result.getReason()));
    }

    private static void addNotes(ModelResult result, List<Text> lines) {
        result.getNotes()
                .forEach(note ->
                        lines.add(Text.of(Style.YELLOW, INDENT + "note: ").add(hanging(note))));
    }

    private static String hanging(String text) {
        return text.strip().replace("\n", "\n" + INDENT);
    }

    private static char sign(Outcome outcome) {
        return switch (outcome) {
            case CREATED -> '+';
            case ALTERED, REBUILT, REFRESHED -> '~';
            case DROPPED -> '-';
            case UNCHANGED, ADOPTED -> '=';
            case HELD -> '?';
            case FAILED -> '!';
            case SKIPPED -> '.';
        };
    }

    private static String verb(Outcome outcome) {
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
