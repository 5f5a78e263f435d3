package dev.lockstep.dbt;

import dev.lockstep.dbt.folder.ProjectFile;
import dev.lockstep.dbt.jinja.OutsideSubset;
import dev.lockstep.dbt.jinja.Scope;
import dev.lockstep.dbt.jinja.Variables;
import dev.lockstep.dbt.profile.ProfilesFile;
import dev.lockstep.dbt.profile.Target;
import dev.lockstep.dbt.text.Yaml;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a command's options and environment mean, whichever way the project is read. */
record Invocation(ReadOptions options, Yaml vars) {
    static Invocation of(ReadOptions options) {
        Yaml vars = Yaml.parse("--vars", Optional.ofNullable(options.vars()).orElse(""));
        if (vars.isPresent() && !vars.isDictionary()) {
            throw vars.error("must be a dictionary, such as '{day: 2026-01-31}'");
        }
        return new Invocation(options, vars);
    }

    ProjectFile projectFile(Path folder) {
        return new ProjectFile(folder, scope((key, place) -> Optional.empty(), Set.of()));
    }

    ProfilesFile profiles(Path folder) {
        Path file = ProfilesFile.find(options.profilesDir(), folder, options.environment());
        return new ProfilesFile(file, options.environment(), Variables.of(List.of(vars)));
    }

    Target target(ProjectFile project) {
        try {
            String profile = variable("DBT_PROFILE")
                    .or(() -> project.text("profile"))
                    .orElseThrow(() -> project.get("profile").error("profile is missing; name one of profiles.yml"));
            return profiles(project.root()).target(profile, targetName());
        } catch (OutsideSubset e) {
            throw project.get("profile").error("profile must be a name, an env_var() or a var()");
        }
    }

    /** Null leaves the choice to the profile. */
    @Nullable
    String targetName() {
        return Optional.ofNullable(options.target())
                .or(() -> variable("DBT_TARGET"))
                .orElse(null);
    }

    /** With the variables of the command line alone, and placeholders for secrets. */
    Scope concealing(Target target) {
        return scope(
                (key, place) -> target.attribute(key),
                target.profile().secrets().keySet());
    }

    /** The same, with secrets as dbt sees them. */
    Scope revealing(Target target) {
        return scope((key, place) -> target.attribute(key), Set.of());
    }

    Optional<String> variable(String name) {
        return Optional.ofNullable(options.environment().get(name)).filter(value -> !value.isEmpty());
    }

    private Scope scope(Scope.Lookup target, Set<String> secrets) {
        return new Scope(
                Variables.of(List.of(vars)), Variables.environment(options.environment(), secrets), target, null);
    }
}
