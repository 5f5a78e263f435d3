package dev.lockstep.databricks.catalog;

import dev.lockstep.core.model.Hashes;
import dev.lockstep.core.model.Names;
import dev.lockstep.events.Mark;
import dev.lockstep.events.RelationName;
import org.jspecify.annotations.Nullable;

/** The names of staging tables. They stand beside their model's relation, and carry the claim of their owner. */
public final class Staging {
    private static final int LONGEST_STEM = 200;

    private Staging() {}

    public static RelationName name(RelationName model, String claim) {
        return Names.beside(model, prefix(model) + claim);
    }

    /** Both the name and the mark must say so: a user's copy of a table has its mark too. */
    public static boolean is(RelationName name, @Nullable Mark mark) {
        return mark != null
                && Names.schemaOf(name).equals(Names.schemaOf(mark.getModel()))
                && name.getName().startsWith(prefix(mark.getModel()));
    }

    static String prefix(RelationName model) {
        String name = model.getName();
        return (name.length() > LONGEST_STEM ? name.substring(0, LONGEST_STEM) + Hashes.of(name) : name)
                + "__lockstep_";
    }
}
