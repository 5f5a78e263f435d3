package dev.lockstep.dbt.graph;

import dev.lockstep.dbt.graph.Model.State;
import dev.lockstep.dbt.profile.Adapter;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What a project's own macros replace of dbt's. Macros are named as dbt names them, such as {@code test_unique}.
 *
 * @param packaged the macros of its packages, which can add a materialization but replace none
 */
public record Overrides(Adapter adapter, Set<String> macros, Set<String> packaged) {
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

    /** True for a materialization that the project or a package adds, or that the project has rewritten. */
    public boolean isCustom(String materialization) {
        return defines(macros, materialization)
                || (!adapter.ships(materialization) && defines(packaged, materialization));
    }

    /** For a model that is not {@link #isCustom}: present when nothing defines its materialization. */
    public Optional<State> invalid(Resource model) {
        return adapter.ships(model.materialized())
                ? Optional.empty()
                : Optional.of(new State(
                        State.Kind.INVALID,
                        model.path() + ": there is no materialization " + model.materialized() + " in dbt-"
                                + adapter.type() + ", the project or its packages; check its spelling"));
    }

    private boolean defines(Set<String> names, String materialization) {
        String name = "materialization_" + materialization + "_";
        return names.contains(name + adapter.type())
                || names.contains(name + "default")
                || (adapter == Adapter.DATABRICKS && names.contains(name + "spark"));
    }
}
