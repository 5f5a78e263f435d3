package dev.lockstep.databricks;

import dev.lockstep.core.admit.Admit;
import dev.lockstep.core.admit.Deployment;
import dev.lockstep.core.execute.Backoff;
import dev.lockstep.core.execute.Outputs;
import dev.lockstep.core.execute.Performer;
import dev.lockstep.core.report.Report;
import dev.lockstep.core.schedule.Sequencer;
import dev.lockstep.core.state.Epochs;
import dev.lockstep.core.state.Store;
import dev.lockstep.core.state.TargetState;
import dev.lockstep.core.warehouse.Profile;
import dev.lockstep.core.warehouse.Targets;
import dev.lockstep.core.warehouse.Warehouse;
import dev.lockstep.dispatch.Dispatch;
import dev.lockstep.dispatch.Execute;
import dev.lockstep.events.Lane;
import dev.lockstep.events.LogRecord;
import dev.lockstep.events.Notice;
import dev.lockstep.events.Origin;
import dev.lockstep.events.Requester;
import dev.lockstep.events.Step;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * Runs one deployment through the real core, on one thread and by a clock of its own. A step that moves data takes a
 * minute by that clock, and any other order a second.
 */
final class ClockedPipeline implements Outputs, Targets {
    private static final String TARGET = "databricks://local";

    private record Due(Instant at, int position, Dispatch order) {}

    private final Bench bench;
    private final List<LogRecord> log = new ArrayList<>();
    private final Queue<Due> orders =
            new PriorityQueue<>(Comparator.comparing(Due::at).thenComparingInt(Due::position));
    private Instant now = Instant.now();
    private int position;

    ClockedPipeline(Bench bench) {
        this.bench = bench;
    }

    /** {@code meanwhile} is called while each step that moves data is running. */
    Report deploy(Deployment deployment, Consumer<Step> meanwhile) throws InterruptedException {
        String id = UUID.randomUUID().toString();
        Admit admit = new Admit(this, () -> now, Store.NONE, List.of());
        long offset = 0;
        for (byte[] value : deployment.records(id, TARGET, new Requester("tester", null, null))) {
            log.addAll(admit.request(new Admit.Input(new Origin("input", "input", 0, offset++), value, value))
                    .log());
        }
        Performer performer = new Performer(this, () -> now, Backoff.NONE, false);
        Sequencer sequencer = new Sequencer(
                TARGET,
                new TargetState(),
                Epochs.next(0, 0, 1),
                warehouse(TARGET).planner(),
                Sequencer.Mode.EXECUTE,
                order -> {
                    if (!performer.write(order)) {
                        orders.add(new Due(now.plusSeconds(movingData(order).isPresent() ? 60 : 1), position++, order));
                    }
                });
        Report report = new Report(id);
        for (int read = 0; !report.ended(); read++) {
            if (read == log.size()) {
                Due next = orders.remove();
                now = next.at();
                movingData(next.order()).ifPresent(meanwhile);
                performer.perform(next.order(), bench.session());
            }
            sequencer.accept(read, log.get(read));
            report.accept(log.get(read));
        }
        return report;
    }

    @Override
    public void log(LogRecord record) {
        log.add(record);
    }

    @Override
    public void publish(String schema, Notice notice, Runnable stored) {
        stored.run();
    }

    @Override
    public Optional<Profile> find(String target) {
        return Optional.of(bench.profile());
    }

    @Override
    public Warehouse warehouse(String target) {
        return new DatabricksWarehouse();
    }

    private static Optional<Step> movingData(Dispatch order) {
        return order.getOrder() instanceof Execute execute && execute.getStep().getLane() == Lane.DATA
                ? Optional.of(execute.getStep())
                : Optional.empty();
    }
}
