package dev.lockstep.cli.audit;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lockstep.cli.show.Documents;
import dev.lockstep.cli.show.Style;
import dev.lockstep.cli.show.Text;
import dev.lockstep.core.model.Names;
import dev.lockstep.core.state.OpenDeployment;
import dev.lockstep.core.state.TargetState;
import dev.lockstep.core.state.Work;
import dev.lockstep.events.Drift;
import dev.lockstep.events.Outcome;
import dev.lockstep.history.Present;
import dev.lockstep.history.Words;
import dev.lockstep.state.Desired;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** What is running, held, failed or drifted on each target, by the log. */
public final class Status {
    private final Present present;

    public Status(Present present) {
        this.present = present;
    }

    public List<String> targets() {
        return List.copyOf(present.fold().targets().keySet());
    }

    /** {@code moving} is false when no job is at work on the log. */
    public List<Text> lines(String target, boolean moving) {
        TargetState state = present.fold().of(target);
        List<Text> lines = new ArrayList<>();
        lines.add(Text.of(Style.BOLD, target).add("  " + Words.count(deployed(state), "model") + " deployed"));
        state.delay()
                .ifPresent(reason ->
                        lines.add(Text.of(Style.YELLOW, "  waiting   ").add(reason)));
        for (OpenDeployment open : state.requests().open()) {
            int all = open.works().size();
            lines.add(Text.of(Style.GREEN, moving ? "  running   " : "  paused    ")
                    .add(Feed.describe(present.request(target, open.id())) + ": " + (all - open.unfinished()) + " of "
                            + Words.count(all, "model") + " done"));
            running(open)
                    .forEach(work -> lines.add(Text.of(
                                    "              " + Names.of(work.model().getRelation()))
                            .add(Style.FAINT, "  " + Words.oneLine(work.step().getSql()))));
        }
        for (Desired held : ending(state, Outcome.HELD)) {
            lines.add(stopped(Style.MAGENTA, "  held      ", held));
            if (held.getTerms() != null) {
                lines.add(Text.of(Style.FAINT, "              to release it: lockstep approve " + held.getChangeset()));
            }
        }
        ending(state, Outcome.FAILED).forEach(failed -> lines.add(stopped(Style.RED, "  failed    ", failed)));
        drifts(state)
                .forEach(drift -> lines.add(Text.of(Style.RED, "  drifted   ")
                        .add(Style.BOLD, Names.of(drift.getRelation()))
                        .add("  " + drift.getReason())));
        present.last(target)
                .ifPresent(ended -> lines.add(Text.of(Style.FAINT, "  last      ")
                        .add(Feed.describe(ended.request()) + ", at " + Words.of(ended.at()) + ": "
                                + Words.of(ended.result()))));
        return lines;
    }

    public ObjectNode json(String target) {
        TargetState state = present.fold().of(target);
        ObjectNode document = Documents.object()
                .put("target", target)
                .put("models", deployed(state))
                .put("waiting", state.delay().orElse(null));
        ArrayNode requests = document.putArray("running");
        for (OpenDeployment open : state.requests().open()) {
            ObjectNode entry = Feed.json(present.request(target, open.id()))
                    .put("models", open.works().size())
                    .put("unfinished", open.unfinished());
            ArrayNode statements = entry.putArray("statements");
            running(open)
                    .forEach(work -> statements.add(
                            Documents.model(work.model().getName(), work.model().getRelation())
                                    .put("sql", work.step().getSql())));
            requests.add(entry);
        }
        for (Outcome outcome : List.of(Outcome.HELD, Outcome.FAILED)) {
            ArrayNode entries = document.putArray(Words.of(outcome));
            ending(state, outcome).forEach(desired -> entries.add(States.json(desired)));
        }
        ArrayNode drifted = document.putArray("drifted");
        drifts(state).forEach(drift -> drifted.add(Documents.of(drift)));
        return document.set("last", present.last(target).map(Feed::json).orElse(null));
    }

    private static Text stopped(Style style, String word, Desired desired) {
        return Text.of(style, word)
                .add(Style.BOLD, Names.of(desired.getRelation()))
                .add("  " + desired.getReason());
    }

    private static long deployed(TargetState state) {
        return state.desires().all().stream()
                .filter(desired -> desired.getApplied() != null)
                .count();
    }

    private static List<Work> running(OpenDeployment open) {
        return open.works().stream().filter(Work::running).toList();
    }

    private static List<Desired> ending(TargetState state, Outcome outcome) {
        return state.desires().all().stream()
                .filter(desired -> desired.getOutcome() == outcome)
                .sorted(Comparator.comparing(Desired::getRelation, Names.ORDER))
                .toList();
    }

    private static List<Drift> drifts(TargetState state) {
        return state.desires().drifts().stream()
                .sorted(Comparator.comparing(Drift::getRelation, Names.ORDER))
                .toList();
    }
}
