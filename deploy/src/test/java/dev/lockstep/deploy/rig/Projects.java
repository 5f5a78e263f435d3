package dev.lockstep.deploy.rig;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Writes small dbt projects. */
public final class Projects {
    private Projects() {}

    /** {@code output} is the body of the profile's output {@code prod}, and {@code models} has SQL by name. */
    public static Path write(Path folder, String output, Map<String, String> models) throws IOException {
        Files.createDirectories(folder.resolve("models"));
        Files.writeString(folder.resolve("dbt_project.yml"), "name: shop\nprofile: shop\n");
        Files.writeString(
                folder.resolve("profiles.yml"), "shop:\n  target: prod\n  outputs:\n    prod:\n" + output.indent(6));
        for (Map.Entry<String, String> model : models.entrySet()) {
            Files.writeString(folder.resolve("models/" + model.getKey() + ".sql"), model.getValue());
        }
        return folder;
    }
}
