package dev.lockstep.core.model;

import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.SchemaName;
import java.util.Comparator;

/** Names as people read them. They are not quoted, so they never go into SQL. */
public final class Names {
    public static final Comparator<RelationName> ORDER = Comparator.comparing(RelationName::getCatalog)
            .thenComparing(RelationName::getSchemaName)
            .thenComparing(RelationName::getName);

    private Names() {}

    public static String of(RelationName relation) {
        return of(schemaOf(relation)) + "." + relation.getName();
    }

    public static String of(SchemaName schema) {
        return schema.getCatalog().isEmpty() ? schema.getName() : schema.getCatalog() + "." + schema.getName();
    }

    public static String of(ModelDefinition model) {
        return "model " + model.getName() + (model.getPath().isEmpty() ? "" : " (" + model.getPath() + ")");
    }

    public static SchemaName schemaOf(RelationName relation) {
        return new SchemaName(relation.getCatalog(), relation.getSchemaName());
    }

    /** Another relation in the same schema. */
    public static RelationName beside(RelationName relation, String name) {
        return new RelationName(relation.getCatalog(), relation.getSchemaName(), name);
    }
}
