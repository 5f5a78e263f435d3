package dev.lockstep.dbt;

import dev.lockstep.dbt.graph.Compiled;
import dev.lockstep.dbt.graph.Notes;
import dev.lockstep.dbt.profile.Target;

/** A way into a project. Its target is known before any model is read. */
sealed interface Route permits FolderRoute, ManifestRoute {
    Target target();

    Compiled read(Notes notes);
}
