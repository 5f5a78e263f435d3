package dev.lockstep.dbt.manifest;

import java.util.List;
import java.util.Set;

/**
 * What a second run of dbt must render, because one compile gives one form of a model and none of its hooks.
 *
 * @param models each is compiled without {@code --full-refresh}, and ends in {@link #MARKER} and a JSON object
 * @param certain the ids of those whose incremental form can be rendered even if their table is missing
 * @param others tests and run hooks, compiled as they are
 */
public record SecondPass(List<Node> models, Set<String> certain, List<Node> others) {
    /** The object has {@code is_incremental}, and the rendered hooks under {@code full} and {@code incremental}. */
    public static final String MARKER = "\n--lockstep-rendered:";

    /** The macros that Lockstep adds to its copy of the project. */
    public static final String MACRO_FILE = "lockstep_compile.sql";

    /** Goes before the name of a project's own macro that one of those replaces. */
    public static final String RENAMED = "lockstep_own_";

    public boolean isEmpty() {
        return models.isEmpty() && others.isEmpty();
    }
}
