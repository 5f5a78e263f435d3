package dev.lockstep.core.execute;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.core.warehouse.WarehouseException.Kind;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Repeats a call that changes nothing until the warehouse answers. */
final class Reading {
    /** How often a statement is tried when the warehouse keeps turning it away in passing. */
    static final int TRANSIENT_TRIES = 10;

    private final Backoff backoff;
    private final boolean patient;

    /** Unless it is {@code patient}, it gives up on a warehouse that cannot be reached. */
    Reading(Backoff backoff, boolean patient) {
        this.backoff = backoff;
        this.patient = patient;
    }

    interface Call<T> {
        T run() throws WarehouseException;
    }

    /** {@code delayed} hears of the first try that has to be repeated. */
    <T> T run(Call<T> call, Consumer<String> delayed) throws WarehouseException, InterruptedException {
        AtomicInteger turnedAway = new AtomicInteger();
        return repeat(call, kind -> again(kind, turnedAway), delayed);
    }

    /** For stopping a statement: until that is done, nothing else may touch its relation, so there is no giving up. */
    <T> T insist(Call<T> call, Consumer<String> delayed) throws WarehouseException, InterruptedException {
        return repeat(call, kind -> kind != Kind.REJECTED, delayed);
    }

    private <T> T repeat(Call<T> call, Predicate<Kind> again, Consumer<String> delayed)
            throws WarehouseException, InterruptedException {
        RetryPolicy<T> policy = RetryPolicy.<T>builder()
                .handleIf((result, failure) -> failure instanceof WarehouseException e && again.test(e.kind()))
                .withMaxAttempts(-1)
                .withDelayFn(context -> backoff.after(context.getAttemptCount()))
                .onRetry(event -> {
                    if (event.getAttemptCount() == 1) {
                        delayed.accept(String.valueOf(event.getLastException().getMessage()));
                    }
                })
                .build();
        try {
            return Failsafe.with(policy).get(() -> {
                if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
                return call.run();
            });
        } catch (FailsafeException e) {
            if (e.getCause() instanceof WarehouseException refusal) {
                throw refusal;
            }
            throw new InterruptedException();
        }
    }

    private boolean again(Kind kind, AtomicInteger turnedAway) {
        return switch (kind) {
            case UNREACHABLE -> patient;
            case TRANSIENT, IN_DOUBT -> turnedAway.incrementAndGet() < TRANSIENT_TRIES;
            case REJECTED, DENIED, STALE -> false;
        };
    }
}
