package dev.lockstep.databricks.catalog;

import dev.lockstep.core.model.Marks;
import dev.lockstep.core.model.Names;
import dev.lockstep.databricks.sql.Column;
import dev.lockstep.databricks.traits.Target;
import dev.lockstep.databricks.traits.Trait;
import dev.lockstep.databricks.traits.Traits;
import dev.lockstep.events.ObservedRelation;
import dev.lockstep.events.RelationName;
import java.util.List;
import java.util.Optional;

/** An observation, read back into the planner's terms. */
public record Existing(ObservedRelation observed, Target target, List<Trait> traits, Optional<Memory> memory) {
    public static final String VIEW = "view";

    /** A Delta table that can be replaced in place. Any other kind has the name that Unity Catalog gives it. */
    public static final String TABLE = "table";

    public static final String TRAITS = "traits";
    public static final String QUERY = "query";
    public static final String PARTITIONING = "partitioning";

    /** Only for an external table. */
    public static final String LOCATION = "location";

    /** The clause that the relation adds to the type of text that has no collation of its own. */
    public static final String COLLATION = "collation";

    /** Why the relation could not be described. */
    public static final String UNREADABLE = "unreadable";

    public static Existing of(ObservedRelation observed) {
        List<Column> columns = observed.getColumns().stream()
                .map(column -> new Column(column.getName(), column.getType()))
                .toList();
        return new Existing(
                observed,
                new Target(observed.getName(), observed.getKind().equals(VIEW), columns),
                Traits.read(
                        Trait.class, observed.getAttributes().getOrDefault(TRAITS, "[]"), Names.of(observed.getName())),
                Marks.own(observed).map(Memory::of));
    }

    public RelationName name() {
        return observed.getName();
    }

    public String kind() {
        return observed.getKind();
    }

    public List<Column> columns() {
        return List.copyOf(target.columns().values());
    }

    /** Empty when there is none. */
    public String attribute(String key) {
        return observed.getAttributes().getOrDefault(key, "");
    }

    public Ownership ownership() {
        return memory.map(Memory::ownership).orElse(Ownership.NOTHING);
    }

    public Optional<Trait> inSlotOf(Trait trait) {
        String slot = trait.slot();
        return traits.stream()
                .filter(found ->
                        found.kind().equals(trait.kind()) && found.slot().equals(slot))
                .findFirst();
    }
}
