package dev.lockstep.core.execute;

import dev.lockstep.core.model.Hashes;
import dev.lockstep.core.model.Limits;
import dev.lockstep.core.warehouse.Inspector;
import dev.lockstep.core.warehouse.Session;
import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.dispatch.Append;
import dev.lockstep.dispatch.Ask;
import dev.lockstep.dispatch.Dispatch;
import dev.lockstep.dispatch.Execute;
import dev.lockstep.dispatch.Inspect;
import dev.lockstep.dispatch.Publish;
import dev.lockstep.dispatch.Settle;
import dev.lockstep.events.Answer;
import dev.lockstep.events.Answered;
import dev.lockstep.events.Delayed;
import dev.lockstep.events.LogRecord;
import dev.lockstep.events.Observed;
import dev.lockstep.events.Published;
import dev.lockstep.events.StepEnded;
import dev.lockstep.events.StepOutcome;
import dev.lockstep.events.StepRef;
import java.time.InstantSource;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Carries out one order, on the calling thread, and logs what came of it. Safe for many threads. */
public final class Performer {
    private final Outputs outputs;
    private final InstantSource clock;
    private final Backoff backoff;
    private final Reading reading;
    private final Map<StepRef, Sending> running = new ConcurrentHashMap<>();

    /** Unless it is {@code patient}, an inspection fails when the warehouse cannot be reached. */
    public Performer(Outputs outputs, InstantSource clock, Backoff backoff, boolean patient) {
        this.outputs = outputs;
        this.clock = clock;
        this.backoff = backoff;
        reading = new Reading(backoff, patient);
    }

    /** The id under which the warehouse knows one sending. */
    public static String sendingId(String claim, StepRef ref) {
        return "lockstep-" + claim + "-" + ref.getChangeset() + "-" + ref.getIndex() + "-" + ref.getAttempt();
    }

    /** Carries out an order that needs no warehouse, without waiting. False for any other. */
    public boolean write(Dispatch dispatch) {
        if (dispatch.getOrder() instanceof Append append) {
            log(dispatch, append.getDecision().getBody());
        } else if (dispatch.getOrder() instanceof Publish publish) {
            Published published = new Published(publish.getNotice().getId());
            outputs.publish(dispatch.getSchemaName(), publish.getNotice(), () -> log(dispatch, published));
        } else {
            return false;
        }
        return true;
    }

    /** Carries out an order on the warehouse. When interrupted it logs nothing, and leaves the rest to the next owner. */
    public void perform(Dispatch dispatch, Session session) throws InterruptedException {
        Consumer<Object> log = body -> log(dispatch, body);
        Object order = dispatch.getOrder();
        if (order instanceof Execute execute) {
            log.accept(execute(execute, dispatch.getEpoch().getClaim(), session, log));
        } else if (order instanceof Settle settle) {
            log.accept(
                    new Sending(settle.getRef(), settle.getStep(), settle.getClaim(), settle.getHandle(), session, log)
                            .settle(reading, "the job was restarted", StepOutcome.REPLAN));
        } else {
            read(dispatch, session);
        }
    }

    /** Carries out an inspection or a probe. */
    public void read(Dispatch dispatch, Inspector inspector) throws InterruptedException {
        Consumer<Object> log = body -> log(dispatch, body);
        if (dispatch.getOrder() instanceof Ask ask) {
            Answer answer = answer(ask, inspector, log);
            log.accept(new Answered(Hashes.of(ask.getProbe()), ask.getDeployment(), ask.getRelation(), answer));
        } else {
            inspect((Inspect) dispatch.getOrder(), inspector, log).forEach(log);
        }
    }

    /** Asks the warehouse to stop a step, which then ends as any other does. False when the warehouse did not hear. */
    public boolean stop(StepRef step) {
        Sending sending = running.get(step);
        if (sending == null) {
            return false;
        }
        try {
            sending.stop();
            return true;
        } catch (WarehouseException e) {
            return false;
        }
    }

    private List<Observed> inspect(Inspect order, Inspector inspector, Consumer<Object> log)
            throws InterruptedException {
        Inspector.Scope scope =
                new Inspector.Scope(new LinkedHashSet<>(order.getSchemas()), new LinkedHashSet<>(order.getRelations()));
        try {
            boolean nothing = scope.schemas().isEmpty() && scope.relations().isEmpty();
            return Findings.of(
                    order,
                    nothing
                            ? new Inspector.Inspection(List.of(), Set.of())
                            : reading.run(() -> inspector.inspect(scope), reason -> log.accept(new Delayed(reason))));
        } catch (WarehouseException e) {
            return List.of(Findings.refused(order, e));
        }
    }

    private Answer answer(Ask order, Inspector inspector, Consumer<Object> log) throws InterruptedException {
        try {
            return reading.run(() -> inspector.answer(order.getProbe()), reason -> log.accept(new Delayed(reason)));
        } catch (WarehouseException e) {
            return new Answer(List.of(), Limits.message(e.getMessage()));
        }
    }

    private StepEnded execute(Execute order, String claim, Session session, Consumer<Object> log)
            throws InterruptedException {
        Sending sending = new Sending(order.getRef(), order.getStep(), claim, null, session, log);
        running.put(order.getRef(), sending);
        StepEnded ended;
        try {
            ended = sending.send(order.getRetries(), reading);
        } finally {
            running.remove(order.getRef());
        }
        // The wait comes before the record, so that the next sending follows at once on its own reading back.
        if (ended.getOutcome() == StepOutcome.RETRY || ended.getOutcome() == StepOutcome.UNREACHED) {
            TimeUnit.NANOSECONDS.sleep(
                    backoff.after(order.getRef().getAttempt()).toNanos());
        }
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        return ended;
    }

    private void log(Dispatch dispatch, Object body) {
        outputs.log(new LogRecord(dispatch.getTarget(), clock.instant(), dispatch.getEpoch(), body));
    }
}
