package dev.lockstep.dbt;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lockstep.core.model.BadInput;
import dev.lockstep.dbt.folder.ProjectFile;
import dev.lockstep.dbt.folder.Switches;
import dev.lockstep.dbt.graph.Compiled;
import dev.lockstep.dbt.graph.Notes;
import dev.lockstep.dbt.jinja.OutsideSubset;
import dev.lockstep.dbt.jinja.Scope;
import dev.lockstep.dbt.jinja.Variables;
import dev.lockstep.dbt.manifest.Header;
import dev.lockstep.dbt.manifest.Inputs;
import dev.lockstep.dbt.manifest.Manifest;
import dev.lockstep.dbt.manifest.ManifestReader;
import dev.lockstep.dbt.manifest.SavedCompile;
import dev.lockstep.dbt.profile.ProfilesFile;
import dev.lockstep.dbt.profile.Target;
import dev.lockstep.dbt.text.Yaml;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A manifest or a saved compile.
 *
 * @param project present when the file still lies in its project, as in {@code target/manifest.json}
 */
record ManifestRoute(Invocation invocation, Header header, Optional<ProjectFile> project, Target target)
        implements Route {
    static ManifestRoute of(Path file, Invocation invocation) {
        Header header = Header.read(file);
        Path folder = file.toAbsolutePath().resolveSibling("").normalize();
        Optional<ProjectFile> project = Stream.of(folder, folder.resolve("..").normalize())
                .filter(each -> Files.isRegularFile(each.resolve(ProjectFile.NAME)))
                .map(invocation::projectFile)
                .filter(each -> each.name().equals(header.project()))
                .findFirst();
        Target target = header.saved() || project.isEmpty()
                ? target(header, invocation, project.map(ProjectFile::root).orElse(folder))
                : invocation.target(project.get());
        header.checkFits(target);
        return new ManifestRoute(invocation, header, project, target);
    }

    /** A manifest does not name its profile, but a file with one profile leaves no doubt. */
    private static Target target(Header header, Invocation invocation, Path folder) {
        ProfilesFile profiles = invocation.profiles(folder);
        List<String> names = profiles.names();
        String name = invocation
                .variable("DBT_PROFILE")
                .or(header::profile)
                .orElse(names.size() == 1 ? names.get(0) : header.project());
        if (!names.contains(name)) {
            throw new BadInput(header.file() + ": cannot tell its profile; set DBT_PROFILE to one of " + names);
        }
        return profiles.target(
                name,
                Optional.ofNullable(invocation.targetName()).or(header::target).orElse(null));
    }

    @Override
    public boolean isForTarget() {
        return header.saved();
    }

    @Override
    public Compiled read(Notes notes) {
        project.ifPresent(file -> Switches.checkFlags(file, target.adapter(), notes));
        if (header.saved()) {
            if (invocation.vars().isPresent()
                    && !header.hasVars(invocation.vars().json())) {
                throw new BadInput(header.file()
                        + " was not compiled with these variables; give --vars to `lockstep compile` too");
            }
            return SavedCompile.read(header);
        }
        Manifest manifest = new Manifest(header);
        manifest.checkCompiled();
        return new ManifestReader(manifest, target, inputs(notes)).read(null);
    }

    private Inputs inputs(Notes notes) {
        Optional<Yaml> recorded = header.arguments()
                .map(given -> given.path("vars"))
                .filter(JsonNode::isObject)
                .map(vars -> Yaml.parse("run_results.json", vars.toString()));
        if (recorded.isPresent()) {
            invocation.vars().entries().forEach((name, value) -> {
                if (!value.json().equals(recorded.get().get(name).json())) {
                    throw new BadInput(header.file() + " was not compiled with this value of " + name
                            + ", and --vars cannot change its SQL; give them to `dbt compile`");
                }
            });
        } else if (invocation.vars().isPresent()) {
            notes.add(
                    "--vars must be those that dbt had, as they cannot change the SQL in",
                    header.file().toString());
        }
        Yaml given = recorded.orElse(invocation.vars());
        // Without the project's own variables, a default in the template would be a guess.
        Scope.Lookup vars = project.map(file -> file.vars(given))
                .orElse((name, place) -> Optional.of(Variables.of(List.of(given))
                        .find(name, place)
                        .orElseThrow(() -> new OutsideSubset(place, "the variable " + name))));
        return new Inputs(
                invocation.revealing(target).withVars(vars),
                given.entries().keySet(),
                recorded.isPresent() ? Inputs.Origin.RECORDED_VARS : Inputs.Origin.UNKNOWN);
    }
}
