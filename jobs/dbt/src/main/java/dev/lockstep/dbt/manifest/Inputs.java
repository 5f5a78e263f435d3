package dev.lockstep.dbt.manifest;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lockstep.dbt.jinja.Scope;
import java.util.Optional;
import java.util.Set;

/**
 * The variables with which Lockstep renders what a manifest lacks, and how sure it is that dbt had the same.
 *
 * @param scope has the root project's variables
 * @param given the names in {@code --vars}, which win in every package
 */
public record Inputs(Scope scope, Set<String> given, Origin origin) {
    public enum Origin {
        /** Lockstep has just run dbt. */
        OWN_COMPILE,
        /** dbt has recorded its {@code --vars}, but not its environment. */
        RECORDED_VARS,
        UNKNOWN
    }

    /** The scope, which adds to {@code doubts} each name that dbt may have had another value for. */
    Scope doubting(boolean inPackage, Set<String> doubts) {
        return new Scope(
                (name, place) -> {
                    if (!given.contains(name) && (inPackage || origin == Origin.UNKNOWN)) {
                        doubts.add("var('" + name + "')");
                    }
                    return scope.vars().find(name, place);
                },
                (name, place) -> {
                    Optional<JsonNode> value = scope.environment().find(name, place);
                    if (value.isEmpty() && origin != Origin.OWN_COMPILE) {
                        doubts.add("env_var('" + name + "')");
                    }
                    return value;
                },
                scope.target(),
                null);
    }
}
