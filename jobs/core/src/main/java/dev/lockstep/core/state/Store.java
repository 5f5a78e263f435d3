package dev.lockstep.core.state;

import dev.lockstep.state.StateEntry;
import org.jspecify.annotations.Nullable;

/** Takes a copy of each change of state, for checkpoints. State is read from memory, never from here. */
@FunctionalInterface
public interface Store {
    Store NONE = (key, entry) -> {};

    /** A null entry removes the key. */
    void write(String key, @Nullable StateEntry entry);
}
