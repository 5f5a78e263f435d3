package dev.lockstep.dbt.folder;

import dev.lockstep.dbt.graph.Notes;
import dev.lockstep.dbt.profile.Adapter;
import dev.lockstep.dbt.text.TextFile;
import dev.lockstep.dbt.text.Yaml;
import java.nio.file.Files;
import java.nio.file.Path;

/** Settings of a whole project that change what {@code dbt run} does, and that no manifest shows. */
public final class Switches {
    private Switches() {}

    public static void checkFlags(ProjectFile project, Adapter adapter, Notes notes) {
        if (adapter != Adapter.DATABRICKS) {
            return;
        }
        if (project.get("flags").get("use_materialization_v2").isPresent()) {
            notes.add("Not needed, as Lockstep picks an atomic rebuild for each table", "use_materialization_v2");
        }
        Yaml replaceOn = project.get("flags").get("use_replace_on_for_insert_overwrite");
        if (!replaceOn.json().asBoolean(true)) {
            throw replaceOn.error("use_replace_on_for_insert_overwrite: false is not supported, as insert_overwrite"
                    + " always replaces just the partitions that it writes; remove the flag");
        }
    }

    /** For a command that selects nothing itself. */
    public static void checkNoDefaultSelector(ProjectFile project) {
        Path file = project.root().resolve("selectors.yml");
        if (Files.exists(file)) {
            for (Yaml selector : Yaml.read(new TextFile(file, "selectors.yml"))
                    .get("selectors")
                    .elements()) {
                if (selector.get("default").isPresent()
                        && selector.get("default").json().asBoolean(true)) {
                    throw selector.get("default")
                            .error(
                                    "a default selector is not supported; say what to deploy with --select or --exclude");
                }
            }
        }
    }
}
