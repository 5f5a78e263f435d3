package dev.lockstep.core.warehouse;

import dev.lockstep.events.Answer;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.ObservedRelation;
import dev.lockstep.events.Probe;
import dev.lockstep.events.RelationName;
import java.util.List;
import java.util.Optional;

/**
 * What a planner may know. Where the log has no fresh answer, a method ends the planning with an exception that the
 * planner must let through; the core then finds out, and plans again from the start.
 *
 * <p>The deployment's relations are inspected in bulk beforehand. Any other relation, one that the job has changed
 * since (such as a parent just built), and each probe costs a trip to the warehouse, so ask only for what is needed.
 */
public interface Catalog {
    /** Empty when it does not exist. */
    Optional<ObservedRelation> relation(RelationName name);

    /** The relations whose links include this one, in order of name. */
    List<ObservedRelation> linkedTo(RelationName name);

    /**
     * True when the relation is as the job last left or verified it. Together with a matching mark, that spares a
     * comparison through probes. It is false in a new log.
     */
    boolean untouched(RelationName name);

    /** Asks several questions in one trip. */
    List<Answer> ask(List<Probe> probes);

    default Answer ask(Probe probe) {
        return ask(List.of(probe)).get(0);
    }

    /** The deployment's model for a relation, selected or not. */
    Optional<ModelDefinition> model(RelationName name);

    /** The deployment's selected models that wait for this relation. */
    List<ModelDefinition> children(RelationName name);
}
