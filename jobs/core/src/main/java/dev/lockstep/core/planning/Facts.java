package dev.lockstep.core.planning;

import dev.lockstep.events.Answer;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.ObservedRelation;
import dev.lockstep.events.Probe;
import dev.lockstep.events.RelationName;
import java.util.List;
import java.util.Optional;

/** What one planning may draw on: the log's observations as far as they are fresh, answers, and the other models. */
public interface Facts {
    Optional<ObservedRelation> relation(RelationName name);

    /** Empty for a relation that does not exist. */
    String fingerprint(RelationName name);

    boolean untouched(RelationName name);

    List<RelationName> linkedTo(RelationName name);

    /** Whether the relation has been inspected since it last could have changed; with {@code links}, its linkers too. */
    boolean fresh(RelationName name, boolean links);

    Optional<Answer> answer(Probe probe);

    Optional<ModelDefinition> model(RelationName name);

    List<ModelDefinition> children(RelationName name);
}
