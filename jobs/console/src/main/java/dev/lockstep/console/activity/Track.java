package dev.lockstep.console.activity;

import dev.lockstep.events.ModelResult;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Planned;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.Step;
import dev.lockstep.events.StepEnded;
import dev.lockstep.events.StepOutcome;
import dev.lockstep.events.StepStarted;
import dev.lockstep.history.Words;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One model's way through one deployment, from the moment at which its parents were ready. */
public final class Track {
    private final RelationName relation;
    private final boolean materializedView;
    private final Instant ready;
    private final @Nullable Track blocker;
    private final List<Span> spans = new ArrayList<>();
    private List<Step> plan = List.of();
    private @Nullable Instant end;
    private @Nullable Outcome outcome;
    private String reason = "";

    Track(RelationName relation, boolean materializedView, Instant ready, @Nullable Track blocker) {
        this.relation = relation;
        this.materializedView = materializedView;
        this.ready = ready;
        this.blocker = blocker;
    }

    public RelationName relation() {
        return relation;
    }

    public Instant ready() {
        return ready;
    }

    /** The parent that finished last. */
    public Optional<Track> blocker() {
        return Optional.ofNullable(blocker);
    }

    public List<Span> spans() {
        return Collections.unmodifiableList(spans);
    }

    public Instant endOr(Instant now) {
        return end == null ? now : end;
    }

    /** Empty until it has ended. */
    public Optional<Outcome> outcome() {
        return Optional.ofNullable(outcome);
    }

    public String reason() {
        return reason;
    }

    /** The time that its statements took. */
    public Duration worked(Instant now) {
        Duration sum = Duration.ZERO;
        for (Span span : spans) {
            sum = sum.plus(Span.between(span.start(), span.endOr(now)));
        }
        return sum;
    }

    void accept(Planned planned) {
        plan = planned.getChangeset().getPlan().getSteps();
    }

    void accept(Instant at, StepStarted started) {
        Step step = plan.get(started.getStep().getIndex());
        spans.add(new Span(Span.Kind.of(step, materializedView), Words.oneLine(step.getSql()), at, null, ""));
    }

    void accept(Instant at, StepEnded ended) {
        int last = spans.size() - 1;
        String problem =
                ended.getOutcome() == StepOutcome.DONE ? "" : Words.of(ended.getOutcome()) + ": " + ended.getMessage();
        spans.set(last, spans.get(last).ended(at, problem));
    }

    void accept(Instant at, ModelResult result) {
        end = at;
        outcome = result.getOutcome();
        reason = result.getReason();
        plan = List.of();
    }
}
