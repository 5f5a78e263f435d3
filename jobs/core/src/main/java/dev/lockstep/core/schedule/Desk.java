package dev.lockstep.core.schedule;

import dev.lockstep.core.state.TargetState;
import dev.lockstep.core.warehouse.Planner;
import java.util.ArrayDeque;
import java.util.Deque;

/** What all the work under one claim shares. None of it is checkpointed: a new owner derives it from the fold. */
final class Desk {
    final TargetState state;
    final Planner planner;
    final Sequencer.Mode mode;
    final Outlet outlet;
    final Sightings sightings;
    final Locks locks = new Locks(this::later);
    final Lanes lanes = new Lanes(this::later);
    private final Deque<Runnable> agenda = new ArrayDeque<>();

    Desk(TargetState state, Planner planner, Sequencer.Mode mode, Outlet outlet) {
        this.state = state;
        this.planner = planner;
        this.mode = mode;
        this.outlet = outlet;
        sightings = new Sightings(state, outlet, this::later);
    }

    String claim() {
        return outlet.epoch().getClaim();
    }

    boolean previews() {
        return mode == Sequencer.Mode.PREVIEW;
    }

    /** Runs after the current action, so that a long chain of models does not become a deep stack. */
    void later(Runnable action) {
        agenda.add(action);
    }

    /** Does all that can be done now, then asks for what it found missing in one inspection. */
    void settle() {
        while (!agenda.isEmpty()) {
            agenda.remove().run();
        }
        sightings.flush();
    }
}
