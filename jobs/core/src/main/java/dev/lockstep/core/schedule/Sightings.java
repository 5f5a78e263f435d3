package dev.lockstep.core.schedule;

import dev.lockstep.core.model.Names;
import dev.lockstep.core.state.Observations;
import dev.lockstep.core.state.TargetState;
import dev.lockstep.dispatch.Inspect;
import dev.lockstep.events.Basis;
import dev.lockstep.events.Observed;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.SchemaName;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Knows which observations can be trusted, and has the others renewed. One inspection runs at a time, and all that is
 * asked for meanwhile shares the next.
 */
final class Sightings {
    /** A changeset that has waited longer than this for its turn has its basis inspected again before it starts. */
    static final Duration SHELF_LIFE = Duration.ofSeconds(30);

    /** What the job has changed is looked at within this time, before anyone else is likely to have changed it too. */
    private static final Duration CONFIRM_WITHIN = Duration.ofSeconds(5);

    private final TargetState state;
    private final Outlet outlet;
    private final Consumer<Runnable> later;
    private final Map<Object, Sighting> seen = new HashMap<>();
    private final Map<RelationName, Long> changed = new HashMap<>();
    private final Map<RelationName, Long> relinked = new HashMap<>();
    private final Map<SchemaName, Long> made = new HashMap<>();
    private final Map<SchemaName, Long> schemasSeen = new HashMap<>();
    private Batch next = new Batch();
    private @Nullable Batch running;
    private long inspections;
    private long anythingChanged = -1;
    private Instant now = Instant.EPOCH;

    Sightings(TargetState state, Outlet outlet, Consumer<Runnable> later) {
        this.state = state;
        this.outlet = outlet;
        this.later = later;
    }

    /** An inspection that was asked for when the log stood at {@code offset}. */
    private record Sighting(long offset, Instant at) {}

    private static final class Batch {
        final Set<SchemaName> schemas = new LinkedHashSet<>();
        final Set<RelationName> relations = new LinkedHashSet<>();
        final Set<RelationName> confirm = new LinkedHashSet<>();
        final List<Consumer<Observed>> waiting = new ArrayList<>();
        long offset;

        @Nullable
        Instant due;
    }

    /** The latest time that a record or a tick has shown. */
    Instant now() {
        return now;
    }

    void advanceTo(Instant time) {
        now = time.isAfter(now) ? time : now;
    }

    /** Whether the relation was inspected after the log stood at {@code since}, and after the job last changed it. */
    boolean fresh(RelationName relation, boolean links, long since) {
        long needed = Math.max(Math.max(since, anythingChanged), changed.getOrDefault(relation, -1L));
        return sighting(relation).offset() >= (links ? Math.max(needed, relinked.getOrDefault(relation, -1L)) : needed);
    }

    boolean recent(RelationName relation) {
        return !sighting(relation).at().plus(SHELF_LIFE).isBefore(now);
    }

    boolean exists(SchemaName schema) {
        return made.getOrDefault(schema, -1L) > schemasSeen.getOrDefault(schema, -1L)
                || state.observations().exists(schema);
    }

    /** A step has ended that may have changed {@code written}, and what links to {@code linked}. */
    void changed(Collection<RelationName> written, Collection<RelationName> linked) {
        written.forEach(relation -> changed.put(relation, state.offset()));
        linked.forEach(relation -> relinked.put(relation, state.offset()));
    }

    void changedAnything() {
        anythingChanged = state.offset();
    }

    void made(SchemaName schema, long offset) {
        made.put(schema, offset);
    }

    /** Calls back with the last part of an inspection that starts after this call. */
    void inspect(Collection<SchemaName> schemas, Collection<RelationName> relations, Consumer<Observed> callback) {
        next.schemas.addAll(schemas);
        next.relations.addAll(relations);
        next.waiting.add(callback);
    }

    /** Has relations inspected soon, though nothing waits for it. {@code asLeft} when they are as their model wants. */
    void review(Collection<RelationName> relations, boolean asLeft) {
        next.relations.addAll(relations);
        if (asLeft) {
            next.confirm.addAll(relations);
        } else {
            next.confirm.removeAll(Set.copyOf(relations));
        }
        next.due = next.due == null ? now.plus(CONFIRM_WITHIN) : next.due;
    }

    void flush() {
        if (running != null || (next.waiting.isEmpty() && (next.due == null || next.due.isAfter(now)))) {
            return;
        }
        Batch batch = next;
        next = new Batch();
        running = batch;
        batch.offset = state.offset();
        Observations observations = state.observations();
        Set<RelationName> scope = new LinkedHashSet<>(batch.relations);
        batch.schemas.forEach(schema -> scope.addAll(observations.within(schema)));
        // A linker that is gone would not be returned, so the known ones are asked for by name.
        List.copyOf(scope).forEach(relation -> scope.addAll(observations.linkedTo(relation)));
        List<Basis> known = scope.stream()
                .filter(relation -> observations.get(relation).isPresent())
                .map(relation -> new Basis(relation, observations.fingerprint(relation), false, null))
                .toList();
        batch.relations.addAll(scope);
        List<RelationName> named = scope.stream()
                .filter(relation -> !batch.schemas.contains(Names.schemaOf(relation)))
                .toList();
        outlet.send(new Inspect(++inspections, List.copyOf(batch.schemas), named, known, List.copyOf(batch.confirm)));
    }

    void accept(Observed observed) {
        Batch batch = running;
        if (batch == null || observed.getInspection() != inspections || !observed.getLast()) {
            return;
        }
        running = null;
        if (observed.getError() == null) {
            Sighting sighting = new Sighting(batch.offset, now);
            batch.schemas.forEach(schema -> seen.put(schema, sighting));
            batch.relations.forEach(relation -> seen.put(relation, sighting));
            Stream.concat(batch.schemas.stream(), batch.relations.stream().map(Names::schemaOf))
                    .forEach(schema -> schemasSeen.put(schema, sighting.offset()));
        }
        batch.waiting.forEach(callback -> later.accept(() -> callback.accept(observed)));
    }

    private Sighting sighting(RelationName relation) {
        Sighting never = new Sighting(Long.MIN_VALUE, Instant.EPOCH);
        Sighting own = seen.getOrDefault(relation, never);
        Sighting whole = seen.getOrDefault(Names.schemaOf(relation), never);
        return own.offset() > whole.offset() ? own : whole;
    }
}
