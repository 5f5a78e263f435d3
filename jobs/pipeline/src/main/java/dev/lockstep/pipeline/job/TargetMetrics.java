package dev.lockstep.pipeline.job;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.state.TargetState;
import dev.lockstep.events.ModelFinished;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.StepEnded;
import dev.lockstep.events.StepOutcome;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;

/** One target's Flink metrics. Counters cover what this owner did, so reading the log again does not inflate them. */
final class TargetMetrics {
    private final Map<Outcome, Counter> outcomes = new EnumMap<>(Outcome.class);
    private final Counter statements;
    private final Counter statementMillis;
    private final Counter retries;
    private final AtomicInteger held = new AtomicInteger();
    private final AtomicInteger drifted = new AtomicInteger();
    private final AtomicInteger open = new AtomicInteger();
    private final AtomicInteger delayed = new AtomicInteger();

    TargetMetrics(MetricGroup group) {
        for (Outcome outcome : Outcome.values()) {
            outcomes.put(
                    outcome,
                    group.addGroup("outcome", outcome.name().toLowerCase(Locale.ROOT))
                            .counter("changesets"));
        }
        statements = group.counter("statements");
        statementMillis = group.counter("statementMillis");
        retries = group.counter("retries");
        Map.of("held", held, "drifted", drifted, "openDeployments", open, "delayed", delayed)
                .forEach((name, value) -> group.gauge(name, (Gauge<Integer>) value::get));
    }

    void count(Object body) {
        if (body instanceof ModelFinished finished) {
            requireNonNull(outcomes.get(finished.getResult().getOutcome())).inc();
        } else if (body instanceof StepEnded ended) {
            statements.inc();
            statementMillis.inc(ended.getMillis());
            if (ended.getOutcome() != StepOutcome.DONE && ended.getOutcome() != StepOutcome.FAILED) {
                retries.inc();
            }
        }
    }

    /** Reporters read gauges on threads of their own, so they get copies. */
    void measure(TargetState state) {
        held.set(state.desires().heldCount());
        drifted.set(state.desires().drifts().size());
        open.set(state.requests().open().size());
        delayed.set(state.delay().isPresent() ? 1 : 0);
    }
}
