package dev.lockstep.core.warehouse;

import dev.lockstep.events.Answer;
import dev.lockstep.events.ObservedRelation;
import dev.lockstep.events.Probe;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.SchemaName;
import java.util.List;
import java.util.Set;

/** Looks at a warehouse. It needs only read rights, and leaves nothing behind. */
public interface Inspector {
    /**
     * Describes, in few statements, every relation in the scope that exists, and every relation anywhere that links to
     * one in the scope, even to one that does not exist. It may describe more.
     */
    Inspection inspect(Scope scope) throws WarehouseException;

    /** A {@code REJECTED} exception becomes the answer's error. */
    Answer answer(Probe probe) throws WarehouseException;

    /** All of {@code schemas}, and {@code relations} besides. */
    record Scope(Set<SchemaName> schemas, Set<RelationName> relations) {}

    /** {@code schemas} are those that exist, among the scope's schemas and the schemas of its relations. */
    record Inspection(List<ObservedRelation> relations, Set<SchemaName> schemas) {}
}
