package dev.lockstep.pipeline.kafka;

import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.Producer;
import org.jspecify.annotations.Nullable;

/**
 * Has a lingering producer send what it holds by the earliest deadline of any record. A request to Kafka costs about as
 * much as a small statement, so a record that is in no hurry waits for company. Safe for many threads.
 */
final class Pacer implements AutoCloseable {
    /** The producer's own {@code linger.ms}. */
    static final Duration LONGEST = Duration.ofMillis(30);

    private final Producer<?, ?> producer;
    private final ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(
            1,
            task -> {
                Thread thread = new Thread(task, "lockstep-pacer");
                thread.setDaemon(true);
                return thread;
            },
            new ThreadPoolExecutor.DiscardPolicy());
    private @Nullable Future<?> next;
    private long due;

    Pacer(Producer<?, ?> producer) {
        this.producer = producer;
    }

    /** Call it after the record has been given to the producer. It does not wait. */
    synchronized void sendWithin(Duration patience) {
        long deadline = System.nanoTime() + patience.toNanos();
        if (patience.compareTo(LONGEST) < 0 && (next == null || deadline - due < 0)) {
            if (next != null) {
                next.cancel(false);
            }
            due = deadline;
            next = timer.schedule(this::send, patience.toNanos(), TimeUnit.NANOSECONDS);
        }
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }

    private void send() {
        synchronized (this) {
            next = null;
        }
        producer.flush();
    }
}
