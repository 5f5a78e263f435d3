package dev.lockstep.core.schedule;

import dev.lockstep.core.state.TargetState;
import dev.lockstep.core.warehouse.Planner;
import dev.lockstep.dispatch.Dispatch;
import dev.lockstep.events.Claimed;
import dev.lockstep.events.Epoch;
import dev.lockstep.events.LogRecord;
import java.time.Instant;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Folds one target's log and, while it owns the target, says what the executor is to do next.
 *
 * <p>After any start it only folds, and appends a claim. Once that claim comes back, it has seen all that came before,
 * and acts. When a higher claim appears it stops for good. One thread at a time.
 */
public final class Sequencer {
    private final TargetState state;
    private final Epoch epoch;
    private final Outlet outlet;
    private final Supplier<Owner> owners;
    private @Nullable Owner owner;
    private boolean claimed;

    public Sequencer(
            String target, TargetState state, Epoch epoch, Planner planner, Mode mode, Consumer<Dispatch> executor) {
        this.state = state;
        this.epoch = epoch;
        outlet = new Outlet(target, epoch, executor);
        owners = () -> new Owner(new Desk(state, planner, mode, outlet));
    }

    public enum Mode {
        EXECUTE,
        /** Plans each new deployment's models and takes their steps as done. Work that was under way is left alone. */
        PREVIEW
    }

    /** Takes the target's next log record. False when the record does not count. */
    public boolean accept(long offset, LogRecord record) {
        claim();
        boolean counted = state.apply(offset, record);
        if (state.owner().filter(epoch::equals).isEmpty()) {
            owner = null;
        } else if (owner == null) {
            owner = owners.get();
            owner.resume(record.getAt());
        } else if (counted) {
            owner.accept(offset, record);
        }
        return counted;
    }

    /** Called about once a second, so that a target with unfinished work is claimed though no record comes. */
    public void tick(Instant now) {
        claim();
        if (owner != null) {
            owner.tick(now);
        }
    }

    /** Inspects all managed relations and logs any drift. False while it does not own the target. */
    public boolean checkDrift() {
        if (owner != null) {
            owner.checkDrift();
        }
        return owner != null;
    }

    /** Whether it owns the target and has no check for drift under way. */
    public boolean hasChecked() {
        return owner != null && owner.hasChecked();
    }

    public TargetState state() {
        return state;
    }

    private void claim() {
        if (!claimed) {
            claimed = true;
            outlet.append(new Claimed());
        }
    }
}
