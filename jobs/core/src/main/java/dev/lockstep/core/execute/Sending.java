package dev.lockstep.core.execute;

import dev.lockstep.core.model.Limits;
import dev.lockstep.core.sql.RowTest;
import dev.lockstep.core.warehouse.Session;
import dev.lockstep.core.warehouse.StepExecutor;
import dev.lockstep.core.warehouse.StepExecutor.Fate;
import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.events.Delayed;
import dev.lockstep.events.Step;
import dev.lockstep.events.StepEnded;
import dev.lockstep.events.StepOutcome;
import dev.lockstep.events.StepRef;
import dev.lockstep.events.StepSubmitted;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One sending of one step, and the judgement of how it ended. It never sends a step a second time. */
final class Sending implements StepExecutor.Progress {
    private final StepRef ref;
    private final Step step;
    private final boolean published;
    private final String id;
    private final Session session;
    private final Consumer<Object> log;
    private final List<String> statements = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();
    private final long began = System.nanoTime();
    private volatile @Nullable String handle;

    Sending(StepRef ref, Step step, String claim, @Nullable String handle, Session session, Consumer<Object> log) {
        this.ref = ref;
        published = step.getAction().equals(RowTest.ACTION);
        this.step = published ? Step.newBuilder(step).setAction(RowTest.TEST).build() : step;
        this.handle = handle;
        this.session = session;
        this.log = log;
        id = Performer.sendingId(claim, ref);
    }

    @Override
    public void accepted(String warehouseId) {
        handle = warehouseId;
        log.accept(new StepSubmitted(ref, warehouseId));
    }

    @Override
    public void wrote(String sql) {
        statements.add(sql);
    }

    @Override
    public void note(String text) {
        notes.add(Limits.message(text));
    }

    /** {@code retries} is how often the step has been turned away before. */
    StepEnded send(int retries, Reading reading) throws InterruptedException {
        try {
            session.execute(step, id, this);
            return ended(StepOutcome.DONE, "");
        } catch (WarehouseException e) {
            boolean mayRetry = retries + 1 < Reading.TRANSIENT_TRIES;
            return switch (e.kind()) {
                case REJECTED, DENIED -> ended(StepOutcome.FAILED, refusal(e.getMessage()));
                case TRANSIENT -> ended(mayRetry ? StepOutcome.RETRY : StepOutcome.FAILED, e.getMessage());
                case UNREACHABLE -> ended(StepOutcome.UNREACHED, e.getMessage());
                case STALE -> ended(StepOutcome.REPLAN, e.getMessage());
                case IN_DOUBT -> settle(reading, e.getMessage(), mayRetry ? StepOutcome.RETRY : StepOutcome.FAILED);
            };
        }
    }

    /** Looks up what came of the sending. It ends with {@code again} where a second one would do no harm. */
    StepEnded settle(Reading reading, String cause, StepOutcome again) throws InterruptedException {
        Fate fate;
        try {
            fate = reading.insist(this::stop, reason -> log.accept(new Delayed(reason)));
        } catch (WarehouseException e) {
            return ended(StepOutcome.FAILED, cause + ", and its outcome could not be looked up: " + e.getMessage());
        }
        return switch (fate) {
            case HAPPENED -> ended(StepOutcome.DONE, "");
            case DID_NOT_HAPPEN -> ended(again, cause);
            case UNKNOWN ->
                switch (step.getRecovery()) {
                    case REPEAT -> ended(again, cause);
                    case REPLAN -> ended(StepOutcome.REPLAN, cause);
                    case REPORT ->
                        ended(
                                StepOutcome.FAILED,
                                Objects.requireNonNullElse(step.getMilestone(), "a statement") + " was cut off ("
                                        + cause + "). It may have taken effect, so it was not repeated: "
                                        + step.getSql());
                };
        };
    }

    Fate stop() throws WarehouseException {
        return session.settle(step, id, handle);
    }

    private String refusal(String message) {
        if (!published) {
            return message;
        }
        String test = String.valueOf(step.getMilestone());
        return "the model is published, but " + (message.startsWith(test) ? "" : test + " could not run: ") + message;
    }

    private StepEnded ended(StepOutcome outcome, String message) {
        return new StepEnded(
                ref,
                outcome,
                Limits.message(message),
                statements.isEmpty() ? null : List.copyOf(statements),
                List.copyOf(notes),
                Duration.ofNanos(System.nanoTime() - began).toMillis());
    }
}
