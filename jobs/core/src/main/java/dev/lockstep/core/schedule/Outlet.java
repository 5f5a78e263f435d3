package dev.lockstep.core.schedule;

import dev.lockstep.core.model.Names;
import dev.lockstep.dispatch.Append;
import dev.lockstep.dispatch.Dispatch;
import dev.lockstep.events.Epoch;
import dev.lockstep.events.LogRecord;
import dev.lockstep.events.RelationName;
import java.time.Instant;
import java.util.function.Consumer;

/** Addresses an owner's orders to the executor. */
record Outlet(String target, Epoch epoch, Consumer<Dispatch> executor) {
    void append(Object decision) {
        send("", new Append(new LogRecord(target, Instant.EPOCH, epoch, decision)));
    }

    /** For an order that is not about one schema. */
    void send(Object order) {
        send("", order);
    }

    void send(RelationName relation, Object order) {
        send(Names.of(Names.schemaOf(relation)), order);
    }

    private void send(String schema, Object order) {
        executor.accept(new Dispatch(target, epoch, schema, order));
    }
}
