package dev.lockstep.core.state;

import dev.lockstep.state.StateEntry;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.avro.specific.SpecificRecord;

/** Maps of records, one for each type, that write through to a {@link Store} and can be filled from its entries. */
public final class Tables {
    private final Store store;
    private final Map<Class<?>, Table<?, ?>> tables = new LinkedHashMap<>();

    public Tables(Store store) {
        this.store = store;
    }

    public <K, V extends SpecificRecord> Table<K, V> of(Class<V> type, Function<V, K> key) {
        return of(type, key, value -> {}, value -> {});
    }

    /** The callbacks keep an index in step. When a value replaces another, {@code added} is called first. */
    public <K, V extends SpecificRecord> Table<K, V> of(
            Class<V> type, Function<V, K> key, Consumer<V> added, Consumer<V> removed) {
        Table<K, V> table = new Table<>(type, key, added, removed);
        tables.put(type, table);
        return table;
    }

    List<StateEntry> entries() {
        return tables.values().stream()
                .flatMap(table -> table.values().stream())
                .map(StateEntry::new)
                .toList();
    }

    public void restore(Iterable<StateEntry> entries) {
        for (StateEntry entry : entries) {
            Objects.requireNonNull(tables.get(entry.getValue().getClass())).restore(entry.getValue());
        }
    }

    public final class Table<K, V extends SpecificRecord> {
        private final Class<V> type;
        private final Function<V, K> key;
        private final Consumer<V> added;
        private final Consumer<V> removed;
        private final Map<K, V> values = new LinkedHashMap<>();

        private Table(Class<V> type, Function<V, K> key, Consumer<V> added, Consumer<V> removed) {
            this.type = type;
            this.key = key;
            this.added = added;
            this.removed = removed;
        }

        public Optional<V> get(K wanted) {
            return Optional.ofNullable(values.get(wanted));
        }

        public Collection<V> values() {
            return Collections.unmodifiableCollection(values.values());
        }

        public void put(V value) {
            K at = key.apply(value);
            V old = values.put(at, value);
            if (!value.equals(old)) {
                store.write(storeKey(at), new StateEntry(value));
                added.accept(value);
                if (old != null) {
                    removed.accept(old);
                }
            }
        }

        public void remove(K at) {
            V old = values.remove(at);
            if (old != null) {
                store.write(storeKey(at), null);
                removed.accept(old);
            }
        }

        private void restore(Object stored) {
            V value = type.cast(stored);
            values.put(key.apply(value), value);
            added.accept(value);
        }

        private String storeKey(K at) {
            return type.getSimpleName() + " " + at;
        }
    }
}
