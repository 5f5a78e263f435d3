package dev.lockstep.cli.work;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Ctrl-C, or a signal like it. It ends a command at once, unless the command has something to put in order first. */
public final class Interruption {
    private static final int GRACE_SECONDS = 60;

    private final CountDownLatch finished = new CountDownLatch(1);
    private boolean deferred;
    private boolean requested;
    private boolean abandoned;
    private @Nullable Runnable notify;

    /** Ends a command that has noticed the signal. */
    public static final class Noticed extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    /** Returns when the process may exit. */
    public void request() {
        synchronized (this) {
            requested = true;
            if (notify != null) {
                notify.run();
            } else if (!deferred) {
                return;
            }
        }
        try {
            finished.await(GRACE_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** From now on the command watches {@link #requested}, and the process waits for it. Throws if it is too late. */
    public synchronized void defer() {
        if (requested || abandoned) {
            throw new Noticed();
        }
        deferred = true;
    }

    /** Has a signal passed on to the process that carries out the command, and this one wait. Throws if it is too late. */
    public synchronized void forward(Runnable pass) {
        defer();
        notify = pass;
    }

    /** Ends a command whose caller has gone. It sends no request from now on, and cancels none that it has sent. */
    public synchronized void abandon(Thread command) {
        abandoned = true;
        command.interrupt();
    }

    /** Runs work that cleans up when its thread is interrupted, as a run of dbt does, and has the process wait for that. */
    public <T> T interrupting(Supplier<T> work) {
        T result;
        onRequest(Thread.currentThread()::interrupt);
        try {
            result = work.get();
        } catch (RuntimeException e) {
            throw requested() ? new Noticed() : e;
        } finally {
            onRequest(null);
        }
        if (requested()) {
            throw new Noticed();
        }
        return result;
    }

    public synchronized boolean requested() {
        return requested;
    }

    public void finished() {
        finished.countDown();
    }

    private synchronized void onRequest(@Nullable Runnable action) {
        notify = action;
    }
}
