package dev.lockstep.core.model;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Sorts things so that each follows all that it must come after, and as far as it can those that it would like to. */
public final class Ordering<T> {
    private final Map<T, Set<T>> waiting = new LinkedHashMap<>();
    private final Map<T, List<T>> followers = new HashMap<>();
    private final List<T> sorted = new ArrayList<>();
    private int released;

    private Ordering() {}

    /**
     * Predecessors that are not keys of {@code after} are ignored.
     *
     * @param after gains the preferences that are met. Where they close a cycle, one of them is given up
     * @param cyclic makes the error for a cycle with no preference in it, whose first member is repeated at its end
     */
    public static <T> List<T> sort(
            Map<T, Set<T>> after,
            Map<T, ? extends Collection<T>> preferred,
            Function<List<T>, RuntimeException> cyclic) {
        Map<T, Set<T>> optional = new HashMap<>();
        preferred.forEach((thing, predecessors) -> optional.put(
                thing,
                predecessors.stream()
                        .filter(requireNonNull(after.get(thing))::add)
                        .collect(Collectors.toSet())));
        Ordering<T> ordering = new Ordering<>();
        after.forEach((thing, predecessors) -> ordering.add(
                thing, predecessors.stream().filter(after::containsKey).toList()));
        while (ordering.isStuck()) {
            List<T> cycle = ordering.cycle();
            int at = IntStream.range(0, cycle.size() - 1)
                    .filter(index ->
                            optional.getOrDefault(cycle.get(index), Set.of()).contains(cycle.get(index + 1)))
                    .findFirst()
                    .orElseThrow(() -> cyclic.apply(cycle));
            requireNonNull(after.get(cycle.get(at))).remove(cycle.get(at + 1));
            ordering.stopWaiting(cycle.get(at), cycle.get(at + 1));
        }
        return ordering.sorted;
    }

    /** Sorts by preferences alone, in the order of the map where they leave a choice. */
    public static <T> List<T> prefer(Map<T, ? extends Collection<T>> preferred) {
        Map<T, Set<T>> after = new LinkedHashMap<>();
        preferred.keySet().forEach(thing -> after.put(thing, new LinkedHashSet<>()));
        return sort(after, preferred, cycle -> new IllegalStateException("only preferences: " + cycle));
    }

    private void add(T thing, List<T> predecessors) {
        predecessors.forEach(predecessor ->
                followers.computeIfAbsent(predecessor, key -> new ArrayList<>()).add(thing));
        if (predecessors.isEmpty()) {
            sorted.add(thing);
        } else {
            waiting.put(thing, new LinkedHashSet<>(predecessors));
        }
    }

    /** Sorts on as far as it can. True when some things are left. */
    private boolean isStuck() {
        while (released < sorted.size()) {
            T next = sorted.get(released++);
            followers.getOrDefault(next, List.of()).forEach(follower -> stopWaiting(follower, next));
        }
        return !waiting.isEmpty();
    }

    private void stopWaiting(T thing, T predecessor) {
        Set<T> predecessors = waiting.get(thing);
        if (predecessors != null && predecessors.remove(predecessor) && predecessors.isEmpty()) {
            waiting.remove(thing);
            sorted.add(thing);
        }
    }

    private List<T> cycle() {
        Set<T> path = new LinkedHashSet<>();
        T current = waiting.keySet().iterator().next();
        while (path.add(current)) {
            current = requireNonNull(waiting.get(current)).iterator().next();
        }
        List<T> walked = new ArrayList<>(path);
        walked.add(current);
        return walked.subList(walked.indexOf(current), walked.size());
    }
}
