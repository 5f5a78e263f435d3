package dev.lockstep.databricks;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A reader that repeats one query, and keeps each result or error. */
final class Poller implements AutoCloseable {
    private final List<String> seen = new CopyOnWriteArrayList<>();
    private final Thread thread;
    private volatile boolean stopped;

    Poller(Bench bench, String query) {
        thread = new Thread(() -> {
            while (!stopped) {
                try {
                    seen.add(String.join(";", bench.sql(query)));
                } catch (IllegalStateException e) {
                    seen.add(e.getMessage());
                }
            }
        });
        thread.start();
    }

    void awaitSeeing(String result) {
        await().atMost(Duration.ofMinutes(2)).until(() -> seen.contains(result));
    }

    /** The different results, in the order of their first sighting. */
    List<String> seen() {
        return seen.stream().distinct().toList();
    }

    @Override
    public void close() throws InterruptedException {
        stopped = true;
        thread.join();
    }
}
