package dev.lockstep.console;

import dev.lockstep.console.activity.Activity;
import dev.lockstep.history.Words;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiFunction;

/** Reads on in the log when a page is asked for, and at no other time. */
final class Follower implements AutoCloseable {
    /** After this, a page shows as much as has been read. */
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    private final Log log;
    private final Activity activity = new Activity();
    /** Fair, so that a page gets its turn while a long log is being read. */
    private final Lock lock = new ReentrantLock(true);

    private final ExecutorService reader = Executors.newSingleThreadExecutor(work -> {
        Thread thread = new Thread(work, "console-log");
        thread.setDaemon(true);
        return thread;
    });
    private CompletableFuture<Void> reading = CompletableFuture.completedFuture(null);
    private volatile String failure = "";

    Follower(Log log) {
        this.log = log;
    }

    /** Reads all that there is, however long that takes. */
    void readOn() throws IOException {
        log.readOn(entry -> {
            lock.lock();
            try {
                activity.accept(entry);
            } finally {
                lock.unlock();
            }
        });
    }

    /** {@code viewer} also gets a warning, which is empty if the activity is up to date. */
    <T> T view(BiFunction<Activity, String, T> viewer) throws InterruptedException {
        boolean whole = true;
        try {
            refresh().get(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException e) {
            whole = false;
        }
        lock.lock();
        try {
            return viewer.apply(
                    activity,
                    whole || !failure.isEmpty()
                            ? failure
                            : "Reading the log: " + Words.count(activity.records(), "record") + " so far.");
        } finally {
            lock.unlock();
        }
    }

    @Override
    public void close() {
        // The log belongs to the reader's thread, which may be in the middle of a long read.
        reader.execute(log::close);
        reader.shutdown();
    }

    private synchronized Future<Void> refresh() {
        if (reading.isDone()) {
            reading = CompletableFuture.runAsync(this::tryToReadOn, reader);
        }
        return reading;
    }

    private void tryToReadOn() {
        try {
            readOn();
            failure = "";
        } catch (IOException | RuntimeException e) {
            failure = "The log cannot be read, so this may be out of date: " + e.getMessage();
        }
    }
}
