package dev.lockstep.core.schedule;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Which changeset has which relation or schema. A changeset takes all that it needs at once, or waits with nothing. */
final class Locks {
    private final Consumer<Runnable> later;
    private final Map<Object, Lock> locks = new HashMap<>();
    private final Map<Object, Set<Object>> keysByHolder = new HashMap<>();

    Locks(Consumer<Runnable> later) {
        this.later = later;
    }

    private static final class Lock {
        final Set<Object> holders = new HashSet<>();
        final List<Runnable> waiting = new ArrayList<>();
        boolean exclusive;
    }

    /** Returns a key that another holder has, and takes nothing then. */
    Optional<Object> take(Object holder, Set<?> exclusive, Set<?> shared) {
        Optional<Object> blocked = Stream.<Object>concat(
                        exclusive.stream().filter(key -> heldByOther(holder, key)),
                        shared.stream().filter(key -> changedByOther(holder, key)))
                .findFirst();
        if (blocked.isEmpty()) {
            shared.forEach(key -> hold(holder, key));
            exclusive.forEach(key -> hold(holder, key).exclusive = true);
        }
        return blocked;
    }

    boolean changedByOther(Object holder, Object key) {
        return heldByOther(holder, key) && requireNonNull(locks.get(key)).exclusive;
    }

    boolean holdsAny(Object holder) {
        return keysByHolder.containsKey(holder);
    }

    /** Calls back once nobody has the key. */
    void await(Object key, Runnable callback) {
        Lock lock = locks.get(key);
        if (lock == null) {
            later.accept(callback);
        } else {
            lock.waiting.add(callback);
        }
    }

    void release(Object holder, Object key) {
        Lock lock = locks.get(key);
        if (lock != null && lock.holders.remove(holder) && lock.holders.isEmpty()) {
            locks.remove(key);
            lock.waiting.forEach(later);
        }
    }

    void releaseAll(Object holder) {
        keysByHolder.getOrDefault(holder, Set.of()).forEach(key -> release(holder, key));
        keysByHolder.remove(holder);
    }

    private boolean heldByOther(Object holder, Object key) {
        Lock lock = locks.get(key);
        return lock != null && lock.holders.size() > (lock.holders.contains(holder) ? 1 : 0);
    }

    private Lock hold(Object holder, Object key) {
        Lock lock = locks.computeIfAbsent(key, absent -> new Lock());
        lock.holders.add(holder);
        keysByHolder.computeIfAbsent(holder, absent -> new LinkedHashSet<>()).add(key);
        return lock;
    }
}
