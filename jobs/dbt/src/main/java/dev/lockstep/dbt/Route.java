package dev.lockstep.dbt;

import dev.lockstep.dbt.graph.Compiled;
import dev.lockstep.dbt.graph.Notes;
import dev.lockstep.dbt.profile.Target;

/** A way into a project. Its target is known before any model is read. */
sealed interface Route permits FolderRoute, ManifestRoute {
    Invocation invocation();

    Target target();

    Compiled read(Notes notes);

    /** False when the SQL may have been compiled for another target. Pruning then keeps to the models' own schemas. */
    default boolean isForTarget() {
        return true;
    }
}
