package dev.lockstep.core.admit;

import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.model.Limits;
import dev.lockstep.core.state.Tables;
import dev.lockstep.events.Origin;
import dev.lockstep.state.Part;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The models of deployments whose closing record has not come. */
final class Parts {
    static final Duration PATIENCE = Duration.ofHours(1);

    private final Tables.Table<Origin, Part> parts;
    private final Map<String, List<Part>> byRequest = new HashMap<>();
    private final Map<String, Instant> lastHeard = new HashMap<>();
    private long bytes;

    Parts(Tables tables) {
        parts = tables.of(Part.class, Part::getOrigin, this::index, part -> bytes -= size(part));
    }

    void add(Part part) {
        if (size(part) > Limits.MODEL_BYTES) {
            throw new BadInput("the model is over the limit of " + (Limits.MODEL_BYTES >> 20) + " MiB");
        }
        if (bytes + size(part) > Limits.PENDING_BYTES) {
            throw new BadInput("unclosed deployments are over the limit of " + (Limits.PENDING_BYTES >> 20) + " MiB");
        }
        parts.put(part);
    }

    /** Removes a deployment's models and returns them in order, without the copies that a producer's retry makes. */
    List<Part> take(String request) {
        List<Part> taken = new ArrayList<>(byRequest.getOrDefault(request, List.of()));
        byRequest.remove(request);
        lastHeard.remove(request);
        taken.forEach(part -> parts.remove(part.getOrigin()));
        taken.sort(Comparator.comparingLong(part -> part.getOrigin().getOffset()));
        Set<ByteBuffer> seen = new HashSet<>();
        taken.removeIf(part -> !seen.add(part.getValue()));
        return taken;
    }

    /** The deployments that were given up before {@code now}. */
    List<String> abandoned(Instant now) {
        Instant limit = now.minus(PATIENCE);
        return lastHeard.entrySet().stream()
                .filter(entry -> entry.getValue().isBefore(limit))
                .map(Map.Entry::getKey)
                .sorted()
                .toList();
    }

    private void index(Part part) {
        byRequest.computeIfAbsent(part.getRequest(), key -> new ArrayList<>()).add(part);
        lastHeard.merge(part.getRequest(), part.getAt(), (one, other) -> one.isAfter(other) ? one : other);
        bytes += size(part);
    }

    private static int size(Part part) {
        return part.getValue().remaining();
    }
}
