package dev.lockstep.localwarehouse.faults;

import dev.lockstep.localwarehouse.engine.Execution;
import dev.lockstep.localwarehouse.sql.Name;
import dev.lockstep.localwarehouse.sql.SqlError;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;

/** The faults and delays that have been asked for. A pattern may match anywhere in a statement, in any case. */
public final class Faults {
    private record Injection(Fault fault, Pattern pattern, AtomicInteger left) {}

    private record Delay(Pattern pattern, Duration time) {}

    private final List<Injection> injections = new CopyOnWriteArrayList<>();
    private final List<Delay> delays = new CopyOnWriteArrayList<>();
    private final Map<String, Integer> runningDdl = new HashMap<>();
    private volatile Duration latency = Duration.ZERO;
    private volatile boolean overlappingDdlFails;

    public void inject(Fault fault, String pattern, int times) {
        injections.add(new Injection(fault, compile(pattern), new AtomicInteger(times)));
    }

    public void delay(String pattern, Duration time) {
        delays.add(new Delay(compile(pattern), time));
    }

    public void latency(Duration time) {
        latency = time;
    }

    public void overlappingDdlFails(boolean fails) {
        overlappingDdlFails = fails;
    }

    public void reset() {
        injections.clear();
        delays.clear();
        latency = Duration.ZERO;
        overlappingDdlFails = false;
    }

    /** Whether the fault is due for this statement. If so, it is used up once. */
    public boolean take(Fault fault, String sql) {
        return injections.stream()
                .filter(injection -> injection.fault() == fault
                        && injection.pattern().matcher(sql).find())
                .anyMatch(injection -> injection.left().getAndUpdate(left -> Math.max(0, left - 1)) > 0);
    }

    /** Holds a statement back for its delays, then fails it if a fault is due. */
    public void strike(Execution execution, String sql, Name target) throws InterruptedException {
        execution.pause(delays.stream()
                .filter(delay -> delay.pattern().matcher(sql).find())
                .map(Delay::time)
                .reduce(latency, Duration::plus));
        if (take(Fault.CONCURRENT_APPEND, sql)) {
            throw SqlError.concurrentAppend();
        }
        if (take(Fault.METADATA_CHANGED, sql)) {
            throw SqlError.metadataChanged();
        }
        if (take(Fault.NOT_FOUND, sql)) {
            throw SqlError.notFound(target);
        }
        if (take(Fault.RATE_LIMIT, sql)) {
            throw SqlError.catalog(
                    "RESOURCE_EXHAUSTED.UC_INFORMATION_SCHEMA_PER_METASTORE_DB_RATE_LIMIT_EXCEEDED",
                    "The metastore's rate limit has been exceeded. Try again later.");
        }
    }

    /** Must be followed by {@link #leaveDdl}, also when it throws. */
    public synchronized void enterDdl(Name target) {
        if (runningDdl.merge(target.namespace(), 1, Integer::sum) > 1 && overlappingDdlFails) {
            throw SqlError.notFound(target);
        }
    }

    public synchronized void leaveDdl(Name target) {
        runningDdl.merge(target.namespace(), -1, Integer::sum);
    }

    private static Pattern compile(String pattern) {
        return Pattern.compile(pattern, Pattern.CASE_INSENSITIVE | Pattern.DOTALL);
    }
}
