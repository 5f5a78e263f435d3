package dev.lockstep.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;

/** Repeats each task on a thread of its own. Closing it fails the test if any of them failed. */
final class Background implements AutoCloseable {
    private final AtomicBoolean stopped = new AtomicBoolean();
    private final List<Thread> threads = new ArrayList<>();
    private final List<RuntimeException> failures = new CopyOnWriteArrayList<>();

    Background(List<Runnable> tasks) {
        for (Runnable task : tasks) {
            task.run();
            Thread thread = new Thread(() -> {
                try {
                    while (!stopped.get()) {
                        task.run();
                    }
                } catch (RuntimeException e) {
                    failures.add(e);
                }
            });
            thread.start();
            threads.add(thread);
        }
    }

    @Override
    public void close() throws InterruptedException {
        stopped.set(true);
        for (Thread thread : threads) {
            thread.join();
        }
        assertThat(failures).isEmpty();
    }
}
