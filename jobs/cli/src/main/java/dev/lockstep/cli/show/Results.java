package dev.lockstep.cli.show;

import dev.lockstep.core.model.Names;
import dev.lockstep.events.Change;
import dev.lockstep.events.Drift;
import dev.lockstep.events.ModelResult;
import dev.lockstep.events.Outcome;
import dev.lockstep.history.Diff;
import dev.lockstep.history.Outcomes;
import dev.lockstep.history.Words;
import java.util.ArrayList;
import java.util.List;

/** What happened to models, or would happen, as lines for people. */
public final class Results {
    private static final String INDENT = "    ";

    private Results() {}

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
        return withDetails(result, Outcomes.verb(result.getOutcome()));
    }

    public static List<Text> drift(Drift drift) {
        List<Text> lines = new ArrayList<>(
                List.of((drift.getDrifted() ? Text.of(Style.RED, "! drifted   ") : Text.of(Style.GREEN, "= matches   "))
                        .add(Style.BOLD, Names.of(drift.getRelation()))
                        .add("  " + hanging(drift.getReason()))));
        lines.addAll(changes(drift.getChanges()));
        return lines;
    }

    static List<Text> changes(List<Change> changes) {
        List<Text> lines = new ArrayList<>();
        for (Change change : changes) {
            Diff diff = Diff.of(change);
            lines.add(diffLine(INDENT, diff.title()));
            diff.rows().forEach(row -> lines.add(diffLine(INDENT + INDENT, row)));
        }
        return lines;
    }

    private static Text diffLine(String indent, String text) {
        Style style = switch (text.charAt(0)) {
            case '+' -> Style.GREEN;
            case '-' -> Style.RED;
            case '~' -> Style.YELLOW;
            default -> Style.FAINT;
        };
        return Text.of(indent).add(style, text);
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

    static Text headline(ModelResult result, String word) {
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
}
