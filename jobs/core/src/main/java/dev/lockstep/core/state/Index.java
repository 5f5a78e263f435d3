package dev.lockstep.core.state;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Values by key. Each pair is counted, so that a replacement may be added before its predecessor is removed. */
final class Index<K, V> {
    private final Map<K, Map<V, Integer>> entries = new HashMap<>();

    void add(K key, V value) {
        entries.computeIfAbsent(key, absent -> new LinkedHashMap<>()).merge(value, 1, Integer::sum);
    }

    void remove(K key, V value) {
        entries.computeIfPresent(key, (present, values) -> {
            values.computeIfPresent(value, (same, count) -> count == 1 ? null : count - 1);
            return values.isEmpty() ? null : values;
        });
    }

    int pairs() {
        return entries.values().stream().mapToInt(Map::size).sum();
    }

    boolean has(K key) {
        return entries.containsKey(key);
    }

    List<V> get(K key) {
        return List.copyOf(entries.getOrDefault(key, Map.of()).keySet());
    }
}
