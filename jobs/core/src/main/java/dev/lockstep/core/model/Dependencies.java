package dev.lockstep.core.model;

import dev.lockstep.events.AdmittedModel;
import dev.lockstep.events.DataTest;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.RelationName;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Tells the relations that a model needs from those that it only waits for. */
public final class Dependencies {
    private Dependencies() {}

    /** The relations that the model's tests read. */
    public static Set<RelationName> ofTests(ModelDefinition model) {
        Set<RelationName> read = new LinkedHashSet<>();
        for (DataTest test : model.getTests()) {
            Optional.ofNullable(test.getTo()).ifPresent(read::add);
            read.addAll(test.getReads());
        }
        return read;
    }

    /** Those whose failure skips the model. One that only its tests read does not make it a descendant. */
    public static List<RelationName> needed(AdmittedModel admitted, Optional<ModelDefinition> model) {
        Set<RelationName> incidental = model.map(Dependencies::ofTests).orElseGet(HashSet::new);
        model.ifPresent(definition -> definition.getParents().forEach(incidental::remove));
        return admitted.getAfter().stream()
                .filter(relation -> !incidental.contains(relation))
                .toList();
    }
}
