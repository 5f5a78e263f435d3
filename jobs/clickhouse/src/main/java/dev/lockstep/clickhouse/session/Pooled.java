package dev.lockstep.clickhouse.session;

import dev.lockstep.core.warehouse.WarehouseException;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Lets reads of one kind that are pending together share a statement. Each caller gets the result of a read that began
 * after its call, so an answer is as fresh as one of its own.
 */
final class Pooled<K, V> {
    /** Fair, so that all who shared a read leave before the next one starts. */
    private final ReentrantLock turn = new ReentrantLock(true);

    private final Read<K, V> read;
    private Round<K, V> next = new Round<>();

    Pooled(Read<K, V> read) {
        this.read = read;
    }

    interface Read<K, V> {
        V of(Set<K> keys) throws WarehouseException;
    }

    private static final class Round<K, V> {
        final Set<K> keys = new LinkedHashSet<>();

        @Nullable
        V result;
    }

    V get(Collection<K> keys) throws WarehouseException {
        Round<K, V> round = join(keys);
        try {
            turn.lockInterruptibly();
        } catch (InterruptedException e) {
            throw Failures.interrupted();
        }
        try {
            if (round.result == null) {
                close(round);
                round.result = read.of(round.keys);
            }
            return round.result;
        } finally {
            turn.unlock();
        }
    }

    private synchronized Round<K, V> join(Collection<K> keys) {
        next.keys.addAll(keys);
        return next;
    }

    private synchronized void close(Round<K, V> round) {
        if (next == round) {
            next = new Round<>();
        }
    }
}
