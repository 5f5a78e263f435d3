package dev.lockstep.dbt;

import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.warehouse.Profile;
import dev.lockstep.dbt.compile.Dbt;
import dev.lockstep.dbt.folder.FolderReader;
import dev.lockstep.dbt.folder.ProjectFile;
import dev.lockstep.dbt.folder.Switches;
import dev.lockstep.dbt.graph.Compiled;
import dev.lockstep.dbt.graph.Notes;
import dev.lockstep.dbt.jinja.OutsideSubset;
import dev.lockstep.dbt.manifest.Inputs;
import dev.lockstep.dbt.profile.Target;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** A project's folder: read directly if it stays within the subset, and otherwise compiled by the user's dbt. */
record FolderRoute(Invocation invocation, ProjectFile project, Target target, UnaryOperator<Profile> reachable)
        implements Route {
    static FolderRoute of(Path folder, Invocation invocation, UnaryOperator<Profile> reachable) {
        if (!Files.isRegularFile(folder.resolve(ProjectFile.NAME))) {
            throw new BadInput(folder.toAbsolutePath().normalize()
                    + (Files.exists(folder) ? " has no " + ProjectFile.NAME : " does not exist")
                    + "; name a dbt project's folder or its manifest.json, or start one with `lockstep init`");
        }
        ProjectFile project = invocation.projectFile(folder.toAbsolutePath().normalize());
        return new FolderRoute(invocation, project, invocation.target(project), reachable);
    }

    @Override
    public Compiled read(Notes notes) {
        ReadOptions options = invocation.options();
        Switches.checkFlags(project, target.adapter(), notes);
        if (options.select().isEmpty() && options.exclude().isEmpty()) {
            Switches.checkNoDefaultSelector(project);
        }
        try {
            return new FolderReader(project, target, invocation.concealing(target), invocation.vars()).read();
        } catch (OutsideSubset outside) {
            Path executable = Dbt.find(options.environment())
                    .orElseThrow(() -> new BadInput(outside.getMessage() + ", and dbt is not on the path. Install dbt,"
                            + " or run `lockstep compile` where dbt is installed and deploy the file that it saves"));
            notes.add("Compiled by dbt", String.valueOf(outside.getMessage()));
            Profile profile = target.profile().embedded() ? reachable.apply(target.profile()) : target.profile();
            String vars = Optional.ofNullable(options.vars())
                    .filter(text -> invocation.vars().isPresent())
                    .orElse("{}");
            return new Dbt(executable, target, profile, vars, options.environment())
                    .compile(
                            project,
                            new Inputs(
                                    invocation.revealing(target).withVars(project.vars(invocation.vars())),
                                    invocation.vars().entries().keySet(),
                                    Inputs.Origin.OWN_COMPILE),
                            options.select(),
                            options.exclude());
        }
    }
}
