package dev.lockstep.pipeline.job;

import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.schedule.Sequencer;
import dev.lockstep.core.state.Epochs;
import dev.lockstep.core.state.TargetState;
import dev.lockstep.core.warehouse.Targets;
import dev.lockstep.core.warehouse.Warehouse;
import dev.lockstep.core.wire.Codec;
import dev.lockstep.dispatch.Dispatch;
import dev.lockstep.events.Epoch;
import dev.lockstep.pipeline.kafka.Framing;
import dev.lockstep.pipeline.kafka.LogReader;
import dev.lockstep.pipeline.kafka.Topics;
import dev.lockstep.pipeline.profiles.JobProfiles;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs one {@link Sequencer} for each target. It emits each order with the key by which the sink is partitioned. */
final class SequencerFunction extends KeyedProcessFunction<String, Raw, Tuple2<String, byte[]>> {
    private static final long serialVersionUID = 1;
    private static final Logger LOG = LoggerFactory.getLogger(SequencerFunction.class);
    private static final long TICK_MILLIS = 1000;

    private final String profiles;
    private final long generation;
    private final Topics topics;
    private transient Framing framing;
    private transient KeyedStore store;
    private transient Targets targets;
    private transient long logLength;
    private transient Epoch epoch;
    private transient Map<String, Optional<Target>> live;
    private transient Deque<Dispatch> orders;

    @SuppressWarnings("NullAway.Init") // Flink calls open() first.
    SequencerFunction(Topics topics, String profiles, long generation) {
        this.profiles = profiles;
        this.generation = generation;
        this.topics = topics;
    }

    private static final class Target {
        final Warehouse warehouse;
        final Sequencer sequencer;
        final TargetMetrics metrics;
        Instant lastDriftCheck = Instant.now();

        Target(Warehouse warehouse, Sequencer sequencer, TargetMetrics metrics) {
            this.warehouse = warehouse;
            this.sequencer = sequencer;
            this.metrics = metrics;
        }
    }

    @Override
    public void open(OpenContext context) {
        store = new KeyedStore(getRuntimeContext());
        targets = new JobProfiles(Path.of(profiles));
        logLength = LogReader.length(topics);
        // The log's length only grows, whereas Flink's attempt number starts again when the JobManager is replaced.
        epoch = Epochs.next(
                generation, logLength, getRuntimeContext().getTaskInfo().getAttemptNumber());
        framing = new Framing(topics);
        live = new HashMap<>();
        orders = new ArrayDeque<>();
    }

    @Override
    public void processElement(Raw raw, Context context, Collector<Tuple2<String, byte[]>> out) throws Exception {
        target(context)
                .ifPresent(target -> framing.logRecord(raw.value()).ifPresent(record -> {
                    if (target.sequencer.accept(raw.offset(), record) && Objects.equals(epoch, record.getEpoch())) {
                        target.metrics.count(record.getBody());
                    }
                    if (record.getEpoch() != null && record.getEpoch().getGeneration() > generation) {
                        // Left running, it would go on judging requests by its older profiles, and never deploy them.
                        throw new SuppressRestartsException(new IllegalStateException(
                                "a newer job has taken over " + topics + ", so this one stops"));
                    }
                }));
        emit(out);
    }

    @Override
    public void onTimer(long time, OnTimerContext context, Collector<Tuple2<String, byte[]>> out) throws Exception {
        Instant now = Instant.ofEpochMilli(context.timerService().currentProcessingTime());
        target(context).ifPresent(target -> {
            target.sequencer.tick(now);
            target.metrics.measure(target.sequencer.state());
            Duration interval = driftInterval(context.getCurrentKey(), target.warehouse);
            if (!interval.isZero()
                    && target.lastDriftCheck.plus(interval).isBefore(now)
                    && target.sequencer.checkDrift()) {
                target.lastDriftCheck = now;
            }
            scheduleTick(context);
        });
        emit(out);
    }

    private Optional<Target> target(Context context) throws Exception {
        String name = context.getCurrentKey();
        Optional<Target> target = live.get(name);
        if (target == null) {
            target = open(name);
            live.put(name, target);
            target.ifPresent(opened -> scheduleTick(context));
        }
        return target;
    }

    private Optional<Target> open(String name) throws Exception {
        Warehouse warehouse;
        try {
            warehouse = targets.warehouse(name);
        } catch (BadInput e) {
            LOG.error("Ignoring the log's records for {}: {}", name, e.getMessage());
            return Optional.empty();
        }
        TargetState state = new TargetState(store, store.read());
        if (state.offset() >= logLength) {
            // The fold would take each new record for a repeat, and the target would wait for ever.
            throw new SuppressRestartsException(
                    new IllegalStateException(
                            topics.log()
                                    + " has lost records that the checkpoint has seen; restore the topic, or start the job with no state"));
        }
        Sequencer sequencer =
                new Sequencer(name, state, epoch, warehouse.planner(), Sequencer.Mode.EXECUTE, orders::add);
        return Optional.of(new Target(
                warehouse,
                sequencer,
                new TargetMetrics(getRuntimeContext().getMetricGroup().addGroup("target", name))));
    }

    private Duration driftInterval(String name, Warehouse warehouse) {
        try {
            return targets.find(name)
                    .map(profile -> profile.driftInterval(warehouse))
                    .orElse(Duration.ZERO);
        } catch (BadInput e) {
            // Admit refuses the target's deployments with this message.
            return Duration.ZERO;
        }
    }

    /** Timers are checkpointed, so after a restore each target is touched even if no record comes. */
    private static void scheduleTick(KeyedProcessFunction<?, ?, ?>.Context context) {
        long now = context.timerService().currentProcessingTime();
        context.timerService().registerProcessingTimeTimer((now / TICK_MILLIS + 1) * TICK_MILLIS);
    }

    private void emit(Collector<Tuple2<String, byte[]>> out) {
        while (!orders.isEmpty()) {
            Dispatch order = orders.remove();
            out.collect(Tuple2.of(order.getTarget() + " " + order.getSchemaName(), Codec.DISPATCH.encode(order)));
        }
    }
}
