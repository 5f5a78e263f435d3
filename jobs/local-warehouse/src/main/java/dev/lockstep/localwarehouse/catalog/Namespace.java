package dev.lockstep.localwarehouse.catalog;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A catalog ({@code main}) or a schema ({@code main.shop}). Tables made in a hollow schema have a definition and a
 * history but never any rows, so they cost Spark nothing.
 */
public record Namespace(String name, String owner, @Nullable String comment, Set<Grant> grants, boolean hollow) {
    public static Namespace of(String name, String owner) {
        return new Namespace(name, owner, null, Set.of(), false);
    }

    public boolean isCatalog() {
        return !name.contains(".");
    }

    public String catalog() {
        return isCatalog() ? name : name.substring(0, name.indexOf('.'));
    }

    public String lastPart() {
        return name.substring(name.indexOf('.') + 1);
    }

    public Namespace withGrants(Set<Grant> others) {
        return new Namespace(name, owner, comment, others, hollow);
    }

    public Namespace withComment(@Nullable String other) {
        return new Namespace(name, owner, other, grants, hollow);
    }

    public Namespace hollowed() {
        return new Namespace(name, owner, comment, grants, true);
    }
}
