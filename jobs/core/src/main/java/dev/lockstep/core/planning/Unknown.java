package dev.lockstep.core.planning;

import dev.lockstep.events.Probe;
import dev.lockstep.events.RelationName;
import java.util.List;

/** Ends a planning that needs something the log does not have yet. */
public final class Unknown extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final transient List<RelationName> relations;
    private final transient List<Probe> probes;

    Unknown(List<RelationName> relations, List<Probe> probes) {
        super(null, null, false, false);
        this.relations = relations;
        this.probes = probes;
    }

    /** Those that must be inspected first. */
    public List<RelationName> relations() {
        return relations;
    }

    public List<Probe> probes() {
        return probes;
    }
}
