package dev.lockstep.cli.command;

import dev.lockstep.cli.work.Workspace;
import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.warehouse.Profile;
import dev.lockstep.dbt.Projects;
import dev.lockstep.dbt.ReadOptions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** dbt's options for finding a project and its target. */
final class ProjectOptions {
    @Option(names = "--project-dir", paramLabel = "DIR", order = 10, description = "The same as PROJECT.")
    @Nullable
    Path project;

    @Option(names = "--profiles-dir", paramLabel = "DIR", order = 11, description = "The folder of profiles.yml.")
    @Nullable
    Path profilesDir;

    @Option(
            names = {"-t", "--target"},
            paramLabel = "NAME",
            order = 12,
            description = "The profile's output to use.")
    @Nullable
    String target;

    @Option(names = "--vars", paramLabel = "YAML", order = 13, description = "Values for var(), as a dictionary.")
    @Nullable
    String vars;

    static boolean isProject(Path path) {
        return Files.exists(path.resolve("dbt_project.yml"))
                || (Files.isRegularFile(path) && path.toString().endsWith(".json"));
    }

    /** Takes PROJECT, if it was given. */
    ProjectOptions with(@Nullable Path positional) {
        if (positional != null && project != null) {
            throw new BadInput("two projects are given, " + positional + " and " + project + "; give one");
        }
        project = positional == null ? project : positional;
        return this;
    }

    /** Takes PROJECT from the front of {@code [PROJECT] WORD}, and gives the word. */
    String last(List<String> words) {
        List<String> rest = new ArrayList<>(words);
        with(rest.size() > 1 ? Path.of(rest.remove(0)) : null);
        return rest.get(0);
    }

    Path path() {
        return project == null ? Path.of(".") : project;
    }

    ReadOptions read(Workspace workspace, List<String> select, List<String> exclude) {
        return new ReadOptions(profilesDir, target, vars, select, exclude, workspace.environment());
    }

    Profile profile(Workspace workspace) {
        return Projects.profile(path(), read(workspace, List.of(), List.of()));
    }

    /** For commands that need no project: the target, if the user has named one. */
    Optional<String> namedTarget(Workspace workspace) {
        return isNamed() ? Optional.of(profile(workspace).target()) : Optional.empty();
    }

    boolean isNamed() {
        return project != null || target != null;
    }
}
