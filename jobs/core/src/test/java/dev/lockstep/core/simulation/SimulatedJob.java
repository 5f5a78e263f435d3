package dev.lockstep.core.simulation;

import dev.lockstep.core.admit.Admit;
import dev.lockstep.core.execute.Backoff;
import dev.lockstep.core.execute.Outputs;
import dev.lockstep.core.execute.Performer;
import dev.lockstep.core.schedule.Sequencer;
import dev.lockstep.core.state.Store;
import dev.lockstep.core.state.TargetState;
import dev.lockstep.core.wire.Codec;
import dev.lockstep.dispatch.Dispatch;
import dev.lockstep.dispatch.Execute;
import dev.lockstep.dispatch.Stop;
import dev.lockstep.events.DeploymentResult;
import dev.lockstep.events.Epoch;
import dev.lockstep.events.LogRecord;
import dev.lockstep.events.Notice;
import dev.lockstep.events.Origin;
import dev.lockstep.events.Verdict;
import dev.lockstep.state.StateEntry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;

/** One run of the job, whose every move the simulation chooses. Its records wait in a queue on their way to the log. */
final class SimulatedJob implements Outputs {
    final Map<String, byte[]> admitState;
    final Map<String, byte[]> sequencerState;
    final Sequencer sequencer;
    private final World world;
    private final Admit admit;
    private final Performer performer;
    private final Deque<LogRecord> unsent = new ArrayDeque<>();
    private final Deque<LogRecord> unsentByAdmit = new ArrayDeque<>();
    private final List<LogRecord> sent = new ArrayList<>();
    private final List<Dispatch> orders = new ArrayList<>();
    private int inputOffset;
    private int logOffset;

    record Checkpoint(
            Map<String, byte[]> admitState, Map<String, byte[]> sequencerState, int inputOffset, int logOffset) {
        static final Checkpoint NONE = new Checkpoint(Map.of(), Map.of(), 0, 0);
    }

    SimulatedJob(World world, Checkpoint from, int attempt) {
        this.world = world;
        admitState = new HashMap<>(from.admitState());
        sequencerState = new HashMap<>(from.sequencerState());
        inputOffset = from.inputOffset();
        logOffset = from.logOffset();
        performer = new Performer(this, world::now, Backoff.NONE, true);
        admit = new Admit(world, world::now, store(admitState), entries(admitState));
        for (long offset = admit.unread(0); offset < world.log.size(); offset++) {
            if (world.log.get((int) offset).getBody() instanceof Verdict) {
                admit.logged(0, offset, world.log.get((int) offset));
            }
        }
        sequencer = new Sequencer(
                World.TARGET,
                new TargetState(store(sequencerState), entries(sequencerState)),
                new Epoch(0L, (long) world.log.size(), attempt, "%08x".formatted(attempt)),
                new ToyPlanner(),
                Sequencer.Mode.EXECUTE,
                order -> {
                    if (!performer.write(order)) {
                        orders.add(order);
                    }
                });
    }

    static Store store(Map<String, byte[]> entries) {
        return (key, entry) -> entries.compute(key, (same, old) -> entry == null ? null : Codec.STATE.encode(entry));
    }

    @Override
    public void log(LogRecord record) {
        unsent.add(record);
    }

    @Override
    public void publish(String schema, Notice notice, Runnable stored) {
        world.published.add(notice.getId());
        stored.run();
    }

    /** Admit waits for its records, so no checkpoint is taken while it has some. */
    Optional<Checkpoint> checkpoint() {
        return unsentByAdmit.isEmpty()
                ? Optional.of(
                        new Checkpoint(Map.copyOf(admitState), Map.copyOf(sequencerState), inputOffset, logOffset))
                : Optional.empty();
    }

    /** Whether a crash now would leave the next owner a statement under way, or a deployment that has all but ended. */
    boolean isExposed() {
        return orders.stream().anyMatch(order -> order.getOrder() instanceof Execute)
                || unsent.stream().anyMatch(record -> record.getBody() instanceof DeploymentResult);
    }

    /** Makes one move. False when it has none. */
    boolean move(Random random) {
        List<Runnable> moves = new ArrayList<>();
        if (!unsentByAdmit.isEmpty()) {
            moves.add(this::sendForAdmit);
        } else if (inputOffset < world.inputs.size()) {
            moves.add(this::judge);
        }
        if (logOffset < world.log.size()) {
            moves.add(this::read);
        }
        if (!unsent.isEmpty()) {
            moves.add(() -> send(random));
        }
        if (!orders.isEmpty()) {
            moves.add(() -> perform(orders.remove(random.nextInt(orders.size()))));
        }
        if (!moves.isEmpty()) {
            moves.get(random.nextInt(moves.size())).run();
        }
        return !moves.isEmpty();
    }

    /** Its statements go on in the warehouse, and nobody hears of their end. */
    void die(Random random) {
        for (Dispatch order : orders) {
            if (order.getOrder() instanceof Execute execute && random.nextBoolean()) {
                world.warehouse.detach(
                        Performer.sendingId(order.getEpoch().getClaim(), execute.getRef()), execute.getStep());
            }
        }
    }

    private void send(Random random) {
        sent.add(unsent.remove());
        world.log.add(sent.get(sent.size() - 1));
        if (random.nextDouble() < world.repeats) {
            world.log.add(sent.get(Math.max(0, sent.size() - 1 - random.nextInt(8))));
        }
    }

    private void judge() {
        World.Sent next = world.inputs.get(inputOffset);
        Admit.Input input =
                new Admit.Input(new Origin("input", "input", 0, (long) inputOffset++), next.value(), next.value());
        unsentByAdmit.addAll((next.hint() ? admit.catalogChange(input) : admit.request(input)).log());
    }

    private void sendForAdmit() {
        LogRecord record = unsentByAdmit.remove();
        world.log.add(record);
        if (record.getBody() instanceof Verdict) {
            admit.logged(0, world.log.size() - 1, record);
        }
    }

    private void read() {
        LogRecord record = world.log.get(logOffset++);
        if (record.getTarget().equals(World.TARGET)) {
            sequencer.accept(logOffset - 1, record);
        }
    }

    private void perform(Dispatch order) {
        try {
            if (!(order.getOrder() instanceof Stop)) {
                performer.perform(order, world.warehouse);
            }
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    private static List<StateEntry> entries(Map<String, byte[]> state) {
        return state.values().stream().map(Codec.STATE::decode).toList();
    }
}
