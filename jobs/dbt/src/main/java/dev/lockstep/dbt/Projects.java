package dev.lockstep.dbt;

import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.warehouse.Profile;
import dev.lockstep.dbt.graph.Compiled;
import dev.lockstep.dbt.graph.Definitions;
import dev.lockstep.dbt.graph.Model;
import dev.lockstep.dbt.graph.Notes;
import dev.lockstep.dbt.graph.Resource;
import dev.lockstep.dbt.graph.Selection;
import dev.lockstep.dbt.manifest.SavedCompile;
import dev.lockstep.dbt.profile.Target;
import dev.lockstep.events.DeploymentModel;
import dev.lockstep.events.RelationName;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a dbt project from its folder, its manifest or a saved compile. Whatever is wrong with it is {@link BadInput}.
 *
 * <p>A {@code reachable} is called only when dbt must compile for {@code host: embedded}. It returns the profile with
 * the address and password of the running engine.
 */
public final class Projects {
    private Projects() {}

    public static Project read(Path project, ReadOptions options) {
        return read(project, options, UnaryOperator.identity());
    }

    public static Project read(Path project, ReadOptions options, UnaryOperator<Profile> reachable) {
        return load(project, options, reachable, null);
    }

    /** Also saves the project to {@code output}, which {@link #read} takes with no dbt and no project files. */
    public static Project compile(Path project, ReadOptions options, UnaryOperator<Profile> reachable, Path output) {
        return load(project, options, reachable, output);
    }

    /** The target's profile, without reading any model. */
    public static Profile profile(Path project, ReadOptions options) {
        return route(project, options, UnaryOperator.identity()).target().profile();
    }

    private static Project load(
            Path project, ReadOptions options, UnaryOperator<Profile> reachable, @Nullable Path output) {
        Selection selection = new Selection(options.select(), options.exclude());
        Route route = route(project, options, reachable);
        Target target = route.target();
        Notes notes = new Notes();
        Compiled compiled = route.read(notes);
        List<DeploymentModel> models = Definitions.of(compiled, target.adapter(), selection, notes);
        if (output != null) {
            SavedCompile.write(
                    output, compiled, target, route.invocation().vars().json());
        }
        return new Project(
                compiled.name(),
                target.profile(),
                models,
                true,
                Stream.concat(compiled.notes().stream(), notes.lines().stream()).toList(),
                compiled.onRunStart(),
                compiled.onRunEnd(),
                route.isForTarget() ? target.name() + ":" + target.qualifiedSchema() : "",
                leftToDbt(compiled));
    }

    private static List<RelationName> leftToDbt(Compiled compiled) {
        Set<String> built = compiled.models().stream().map(Model::id).collect(Collectors.toSet());
        return compiled.resources().stream()
                .filter(resource -> !built.contains(resource.id()) && !resource.ephemeral())
                .map(Resource::relation)
                .toList();
    }

    private static Route route(Path project, ReadOptions options, UnaryOperator<Profile> reachable) {
        Invocation invocation = Invocation.of(options);
        return Files.isRegularFile(project)
                ? ManifestRoute.of(project, invocation)
                : FolderRoute.of(project, invocation, reachable);
    }
}
