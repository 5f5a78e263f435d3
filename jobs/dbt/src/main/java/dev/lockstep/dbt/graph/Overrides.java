package dev.lockstep.dbt.graph;

import dev.lockstep.dbt.profile.Adapter;
import java.util.List;
import java.util.Set;

/** What a project's own macros replace of dbt's. Macros are named as dbt names them, such as {@code test_unique}. */
public record Overrides(Adapter adapter, Set<String> macros) {
    /** The macros whose usual meaning the subset takes for granted in a template. */
    public static final List<String> RENDERING = List.of(
            "ref",
            "source",
            "config",
            "var",
            "env_var",
            "is_incremental",
            "should_full_refresh",
            "materialization_target_table");

    public boolean replaces(String macro) {
        return macros.contains(macro)
                || macros.contains("default__" + macro)
                || macros.contains(adapter.type() + "__" + macro)
                || (adapter == Adapter.DATABRICKS && macros.contains("spark__" + macro));
    }

    /** True for a materialization that does not come with dbt, or that the project has rewritten. */
    public boolean isCustom(String materialization) {
        return !adapter.ships(materialization)
                || macros.contains("materialization_" + materialization + "_" + adapter.type())
                || macros.contains("materialization_" + materialization + "_default");
    }
}
