package dev.lockstep.dbt.jinja;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lockstep.dbt.text.Place;
import dev.lockstep.events.RelationName;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the names in a template mean. Without {@code relations}, {@code ref}, {@code source} and {@code this} do not. */
public record Scope(
        Lookup vars,
        Lookup environment,
        Lookup target,
        @Nullable Relations relations) {
    /** Finds a value by name. */
    @FunctionalInterface
    public interface Lookup {
        Optional<JsonNode> find(String name, Place place);
    }

    /** A relation, with the text that stands for it in SQL. */
    public record Relation(RelationName name, String sql) {}

    public interface Relations {
        Relation ref(List<String> arguments, Place place);

        Relation source(String source, String table, Place place);

        Relation self(Place place);
    }

    public Scope with(Relations known) {
        return new Scope(vars, environment, target, known);
    }

    public Scope withVars(Lookup known) {
        return new Scope(known, environment, target, relations);
    }
}
