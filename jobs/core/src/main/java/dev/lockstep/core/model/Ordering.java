package dev.lockstep.core.model;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Things sorted so that each follows all that it must come after.
 *
 * @param tangled those that are in a cycle or downstream of one
 */
public record Ordering<T>(List<T> sorted, List<T> tangled) {
    /** Takes each thing with those that it comes after. Any of the latter that is not a key is ignored. */
    public static <T> Ordering<T> of(Map<T, ? extends Collection<T>> after) {
        Map<T, Integer> waiting = new HashMap<>();
        Map<T, List<T>> followers = new HashMap<>();
        List<T> sorted = new ArrayList<>();
        after.forEach((thing, predecessors) -> {
            for (T predecessor : predecessors) {
                if (after.containsKey(predecessor)) {
                    waiting.merge(thing, 1, Integer::sum);
                    followers
                            .computeIfAbsent(predecessor, key -> new ArrayList<>())
                            .add(thing);
                }
            }
            if (!waiting.containsKey(thing)) {
                sorted.add(thing);
            }
        });
        for (int next = 0; next < sorted.size(); next++) {
            for (T follower : followers.getOrDefault(sorted.get(next), List.of())) {
                if (waiting.computeIfPresent(follower, (key, count) -> count == 1 ? null : count - 1) == null) {
                    sorted.add(follower);
                }
            }
        }
        return new Ordering<>(
                sorted, after.keySet().stream().filter(waiting::containsKey).toList());
    }

    /**
     * Adds to {@code after}, which has no cycle, the preferences that can be met, and sorts it. Where preferences close
     * a cycle, one of them is given up.
     */
    public static <T> List<T> prefer(Map<T, Set<T>> after, Map<T, Set<T>> preferred) {
        Map<T, Set<T>> optional = new HashMap<>();
        preferred.forEach((thing, predecessors) -> {
            Set<T> all = Objects.requireNonNull(after.get(thing));
            optional.put(thing, predecessors.stream().filter(all::add).collect(Collectors.toSet()));
        });
        Ordering<T> ordering = of(after);
        while (!ordering.tangled().isEmpty()) {
            List<T> cycle = ordering.cycle(after);
            int at = 0;
            while (!optional.getOrDefault(cycle.get(at), Set.of()).contains(cycle.get(at + 1))) {
                at++;
            }
            Objects.requireNonNull(after.get(cycle.get(at))).remove(cycle.get(at + 1));
            ordering = of(after);
        }
        return ordering.sorted();
    }

    /** One cycle among the tangled, with its first member repeated at the end. */
    public List<T> cycle(Map<T, ? extends Collection<T>> after) {
        Set<T> candidates = Set.copyOf(tangled);
        Set<T> path = new LinkedHashSet<>();
        T current = tangled.get(0);
        while (path.add(current)) {
            current = Objects.requireNonNull(after.get(current)).stream()
                    .filter(candidates::contains)
                    .findFirst()
                    .orElseThrow();
        }
        List<T> walked = new ArrayList<>(path);
        walked.add(current);
        return walked.subList(walked.indexOf(current), walked.size());
    }
}
