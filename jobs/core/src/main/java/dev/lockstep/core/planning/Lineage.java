package dev.lockstep.core.planning;

import dev.lockstep.core.model.Hashes;
import dev.lockstep.core.model.Marks;
import dev.lockstep.core.model.Names;
import dev.lockstep.events.Mark;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.ObservedRelation;
import dev.lockstep.events.RelationName;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * What a relation's children are made from. For a relation that stores rows that is its build. A view stores none, so
 * its lineage takes in its parents': a change reaches the tables below a view without any DDL on the view.
 */
public final class Lineage {
    private Lineage() {}

    /** Takes the lineage of each parent, which is empty for a source. */
    public static String ofParents(ModelDefinition model, Function<RelationName, String> lineage) {
        Map<String, String> parents = new HashMap<>();
        model.getParents().forEach(parent -> parents.put(Names.of(parent), lineage.apply(parent)));
        parents.values().removeIf(String::isEmpty);
        return Hashes.of(parents);
    }

    public static String of(ModelDefinition model, String build, String parents) {
        return isView(model) && !build.isEmpty() ? Hashes.of(build, parents) : build;
    }

    public static boolean isView(ModelDefinition model) {
        return model.getMaterialized().equals("view");
    }

    /** The build in a relation's mark, or empty when this project has not marked it. */
    public static String build(Optional<ObservedRelation> relation, String project) {
        return relation.flatMap(Marks::own)
                .filter(mark -> mark.getProject().equals(project))
                .map(Mark::getBuild)
                .orElse("");
    }
}
