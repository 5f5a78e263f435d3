package dev.lockstep.pipeline.job;

import dev.lockstep.core.state.Store;
import dev.lockstep.core.wire.Codec;
import dev.lockstep.state.StateEntry;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.jspecify.annotations.Nullable;

/** Keeps the current key's state entries in Flink, as Avro with its schema's fingerprint, whatever the backend. */
final class KeyedStore implements Store {
    private final MapState<String, byte[]> entries;

    KeyedStore(RuntimeContext context) {
        entries = context.getMapState(new MapStateDescriptor<>("entries", Types.STRING, bytes()));
    }

    static TypeInformation<byte[]> bytes() {
        return TypeInformation.of(byte[].class);
    }

    @Override
    public void write(String key, @Nullable StateEntry entry) {
        try {
            if (entry == null) {
                entries.remove(key);
            } else {
                entries.put(key, Codec.STATE.encode(entry));
            }
        } catch (Exception e) {
            throw new IllegalStateException("Flink's state cannot be written", e);
        }
    }

    List<StateEntry> read() throws Exception {
        List<StateEntry> restored = new ArrayList<>();
        entries.values().forEach(value -> restored.add(Codec.STATE.decode(value)));
        return restored;
    }
}
