package dev.lockstep.history;

import dev.lockstep.core.state.Store;
import dev.lockstep.core.state.TargetState;
import dev.lockstep.events.LogRecord;
import dev.lockstep.state.StateEntry;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The state of every target in a log, as the job itself works it out. */
public final class Fold {
    private final SortedMap<String, TargetState> targets = new TreeMap<>();

    public Fold() {}

    Fold(Map<String, List<StateEntry>> entries) {
        entries.forEach((target, state) -> targets.put(target, new TargetState(Store.NONE, state)));
    }

    Map<String, List<StateEntry>> entries() {
        return targets.entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, target -> target.getValue().entries()));
    }

    /** False when the record does not count. */
    public boolean apply(long offset, LogRecord record) {
        return of(record.getTarget()).apply(offset, record);
    }

    public TargetState of(String target) {
        return targets.computeIfAbsent(target, unseen -> new TargetState());
    }

    /** By name. Refusals that name no target belong to none of them. */
    public SortedMap<String, TargetState> targets() {
        return Collections.unmodifiableSortedMap(targets.tailMap("\0"));
    }
}
