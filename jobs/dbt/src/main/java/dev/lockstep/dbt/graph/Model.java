package dev.lockstep.dbt.graph;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;

/**
 * A model that Lockstep builds, rendered but still in dbt's spelling.
 *
 * @param id that of its {@link Resource}
 * @param properties description, columns (a list) and constraints
 * @param incremental the same as {@code full} where there is no other form
 * @param moments the texts that tell only when it was compiled, each with a name that stays
 */
public record Model(
        String id,
        ObjectNode config,
        ObjectNode properties,
        Code full,
        Code incremental,
        State state,
        Map<String, String> moments) {
    /** One form of a model. Empty SQL means that the form is not known. */
    public record Code(String sql, List<String> preHooks, List<String> postHooks) {
        public static final Code UNKNOWN = new Code("", List.of(), List.of());
    }

    /** How far the code can be trusted. */
    public record State(Kind kind, String detail) {
        public static final State READY = new State(Kind.READY, "");

        public enum Kind {
            READY,
            /** It holds query results. The detail is the time of the compile. */
            FROZEN,
            /** Some of the code is not known. The detail says what to do. */
            REFUSED,
            /** Selecting the model is bad input. The detail is the message. */
            INVALID
        }
    }
}
