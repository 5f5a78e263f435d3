package dev.lockstep.console.activity;

import dev.lockstep.events.Outcome;
import dev.lockstep.history.Event;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The latest events of one relation. A daily run would crowd out its edits, so a series of refreshes keeps its last. */
public final class Past {
    static final int KEPT = 30;

    private final Deque<Entry> entries = new ArrayDeque<>(2);
    private boolean cut;

    /** {@code repeats} counts the refreshes before this one that it stands for. */
    public record Entry(Event event, int repeats) {}

    /** Newest first. */
    public List<Entry> entries() {
        return List.copyOf(entries);
    }

    /** Whether older events are left out. */
    public boolean cut() {
        return cut;
    }

    void add(Event event) {
        boolean repeat = !entries.isEmpty()
                && isRefresh(event)
                && isRefresh(entries.getFirst().event());
        entries.addFirst(new Entry(event, repeat ? entries.removeFirst().repeats() + 1 : 0));
        if (entries.size() > KEPT) {
            entries.removeLast();
            cut = true;
        }
    }

    private static boolean isRefresh(Event event) {
        return event instanceof Event.ModelEnded model
                && model.result().getOutcome() == Outcome.REFRESHED
                && model.asWritten().getChanges().isEmpty();
    }
}
