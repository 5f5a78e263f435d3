package dev.lockstep.pipeline.job;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.TimeUnit;

/**
 * Tells when requests to Kafka would take time from statements: the warehouse has enough to do, and this machine has no
 * processor to spare. Safe for many threads.
 */
final class Crowding {
    private static final int ENOUGH_STATEMENTS = 6;
    private static final double FULL_LOAD = 0.8;
    private static final long SAMPLE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private final OperatingSystemMXBean machine = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    private long sampled = System.nanoTime() - SAMPLE_NANOS;
    private boolean full;

    /** {@code running} counts the orders that the warehouse has in hand. */
    boolean crowded(int running) {
        return running >= ENOUGH_STATEMENTS && full();
    }

    private synchronized boolean full() {
        if (System.nanoTime() - sampled >= SAMPLE_NANOS) {
            sampled = System.nanoTime();
            full = machine.getCpuLoad() >= FULL_LOAD;
        }
        return full;
    }
}
