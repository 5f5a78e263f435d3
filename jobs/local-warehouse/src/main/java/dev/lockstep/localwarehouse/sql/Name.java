package dev.lockstep.localwarehouse.sql;

import java.util.List;

/** The full name of a table, view, function or key, in lower case. */
public record Name(String catalog, String schema, String name) {
    private static final int LONGEST = 255;

    public Name {
        catalog = Quote.folded(catalog);
        schema = Quote.folded(schema);
        name = Quote.folded(name);
    }

    /** Completes a name of one to three parts from the current catalog and schema. */
    public static Name of(List<String> parts, String catalog, String schema) {
        return switch (parts.size()) {
            case 1 -> new Name(catalog, schema, parts.get(0));
            case 2 -> new Name(catalog, parts.get(0), parts.get(1));
            case 3 -> new Name(parts.get(0), parts.get(1), parts.get(2));
            default ->
                throw new SqlError(
                        "REQUIRES_SINGLE_PART_NAMESPACE", "42K05", String.join(".", parts) + " has too many parts.");
        };
    }

    /** Refuses what Unity Catalog does not allow as the name of a new object. */
    public static void requireValid(String name) {
        if (name.isEmpty()
                || name.length() > LONGEST
                || name.chars().anyMatch(c -> c <= ' ' || c == '.' || c == '/' || c == 0x7f)) {
            throw SqlError.catalog(
                    "INVALID_PARAMETER_VALUE",
                    "\"" + name + "\" is not a valid name. A name has at most " + LONGEST
                            + " characters, and no spaces, periods, forward slashes or control characters.");
        }
    }

    /** The catalog and the schema, with a dot between them. */
    public String namespace() {
        return catalog + "." + schema;
    }

    public Name sibling(String other) {
        return new Name(catalog, schema, other);
    }

    public String quoted() {
        return Quote.name(catalog) + "." + Quote.name(schema) + "." + Quote.name(name);
    }

    @Override
    public String toString() {
        return namespace() + "." + name;
    }
}
