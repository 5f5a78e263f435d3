package dev.lockstep.core.schedule;

import dev.lockstep.core.model.Names;
import dev.lockstep.events.Lane;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.SchemaName;
import dev.lockstep.events.Step;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The executor's slots: one for each schema's DDL, and the target's threads for data. The backlog waits here. */
final class Lanes {
    private final Consumer<Runnable> later;
    private final Map<SchemaName, Slots> ddl = new HashMap<>();
    private final Slots data = new Slots();

    Lanes(Consumer<Runnable> later) {
        this.later = later;
    }

    /**
     * One that waits for a slot.
     *
     * @param basis the relations that must be checked before it starts
     * @param take false when it no longer wants the slot
     */
    record Ticket(List<RelationName> basis, BooleanSupplier take) {}

    void threads(int threads) {
        data.capacity = threads;
        later.accept(data::grant);
    }

    Slots of(Step step) {
        return step.getLane() == Lane.DATA
                ? data
                : ddl.computeIfAbsent(Names.schemaOf(step.getRelation()), schema -> new Slots());
    }

    final class Slots {
        private final Deque<Ticket> underWay = new ArrayDeque<>();
        private final Deque<Ticket> unbegun = new ArrayDeque<>();
        private final Deque<Instant> latestBegun = new ArrayDeque<>();
        private int capacity = 1;
        private int used;

        /** Changesets that have begun go first, so that staging does not pile up. */
        void request(Ticket ticket, boolean begun) {
            (begun ? underWay : unbegun).add(ticket);
            later.accept(this::grant);
        }

        /** For a statement that is running already. */
        void occupy() {
            used++;
        }

        void release() {
            used--;
            later.accept(this::grant);
        }

        /** A changeset has got its first slot here. */
        void begun(Instant now) {
            latestBegun.add(now);
            forgetOld(now);
        }

        /**
         * The relations that the next few in line will want checked. They are those likely to start while a check is
         * still good: one for each other slot, or as many as the lane has lately begun in that time.
         */
        Stream<RelationName> upcoming(Instant now) {
            forgetOld(now);
            return unbegun.stream()
                    .limit(Math.max(latestBegun.size(), capacity - 1L))
                    .flatMap(ticket -> ticket.basis().stream());
        }

        private void forgetOld(Instant now) {
            Instant expired = now.minus(Sightings.SHELF_LIFE);
            while (!latestBegun.isEmpty() && !latestBegun.element().isAfter(expired)) {
                latestBegun.remove();
            }
        }

        private void grant() {
            while (used < capacity && !(underWay.isEmpty() && unbegun.isEmpty())) {
                used++;
                if (!(underWay.isEmpty() ? unbegun : underWay).remove().take().getAsBoolean()) {
                    used--;
                }
            }
        }
    }
}
