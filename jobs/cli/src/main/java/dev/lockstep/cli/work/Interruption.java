package dev.lockstep.cli.work;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Ctrl-C, or a signal like it. It ends a command at once, unless the command has something to put in order first. */
public final class Interruption {
    private static final int GRACE_SECONDS = 60;

    private final CountDownLatch finished = new CountDownLatch(1);
    private boolean deferred;
    private boolean requested;

    /** Ends a command that has noticed the signal. */
    public static final class Noticed extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    /** Returns when the process may exit. */
    public void request() {
        synchronized (this) {
            requested = true;
            if (!deferred) {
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
        if (requested) {
            throw new Noticed();
        }
        deferred = true;
    }

    public synchronized boolean requested() {
        return requested;
    }

    public void finished() {
        finished.countDown();
    }
}
