package dev.lockstep.core.execute;

import dev.lockstep.core.warehouse.Session;
import dev.lockstep.core.warehouse.Targets;
import dev.lockstep.dispatch.Ask;
import dev.lockstep.dispatch.Dispatch;
import dev.lockstep.dispatch.Execute;
import dev.lockstep.dispatch.Stop;
import dev.lockstep.events.StepRef;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/**
 * Runs orders on threads of its own, so that taking one never waits for a statement. It keeps no backlog of steps: the
 * sequencer sends one only when its schema's DDL lane, or a data slot, is free.
 */
public final class Executor implements AutoCloseable {
    private static final int READERS = 16;
    private static final Duration STOP_AGAIN = Duration.ofMillis(200);

    private final Targets targets;
    private final Performer performer;
    private final Consumer<Throwable> fatal;
    private final Map<String, Connections> connections = new ConcurrentHashMap<>();
    private final Map<String, ExecutorService> readers = new ConcurrentHashMap<>();
    private final Set<StepRef> accepted = ConcurrentHashMap.newKeySet();
    private final AtomicInteger running = new AtomicInteger();
    private final ExecutorService workers = Executors.newCachedThreadPool(Executor::daemon);

    /** {@code fatal} hears of an order that ended with no record, after which only a new owner can go on. */
    public Executor(Targets targets, Performer performer, Consumer<Throwable> fatal) {
        this.targets = targets;
        this.performer = performer;
        this.fatal = fatal;
    }

    public void accept(Dispatch dispatch) {
        if (performer.write(dispatch)) {
            return;
        }
        Object order = dispatch.getOrder();
        Session session = connections.computeIfAbsent(dispatch.getTarget(), target -> new Connections(target, targets));
        if (order instanceof Stop stop) {
            run(workers, () -> stop(stop.getRef()));
        } else if (order instanceof Execute execute) {
            accepted.add(execute.getRef());
            run(workers, () -> {
                performer.perform(dispatch, session);
                accepted.remove(execute.getRef());
            });
        } else if (order instanceof Ask) {
            // Each target has its own, since probes of a warehouse that is down wait for it.
            run(
                    readers.computeIfAbsent(
                            dispatch.getTarget(), target -> Executors.newFixedThreadPool(READERS, Executor::daemon)),
                    () -> performer.perform(dispatch, session));
        } else {
            run(workers, () -> performer.perform(dispatch, session));
        }
    }

    /** How many orders have been taken that need a warehouse, and have not ended. */
    public int running() {
        return running.get();
    }

    /** Returns at once. Statements that are running are left to the next owner. */
    @Override
    public void close() {
        workers.shutdownNow();
        readers.values().forEach(ExecutorService::shutdownNow);
        connections.values().forEach(Connections::close);
    }

    /** A stop can overtake its statement on the way to the warehouse, so it is repeated until the step has ended. */
    private void stop(StepRef step) throws InterruptedException {
        while (accepted.contains(step)) {
            performer.stop(step);
            Thread.sleep(STOP_AGAIN.toMillis());
        }
    }

    private interface Job {
        void run() throws InterruptedException;
    }

    private void run(ExecutorService pool, Job job) {
        running.incrementAndGet();
        pool.execute(() -> {
            try {
                job.run();
            } catch (InterruptedException | RuntimeException | Error e) {
                if (!pool.isShutdown()) {
                    fatal.accept(e);
                }
            } finally {
                running.decrementAndGet();
            }
        });
    }

    private static Thread daemon(Runnable task) {
        Thread thread = new Thread(task, "lockstep-executor");
        thread.setDaemon(true);
        return thread;
    }
}
