package dev.lockstep.dbt;

import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.warehouse.Profile;
import dev.lockstep.dbt.folder.FolderReader;
import dev.lockstep.dbt.folder.ProjectFile;
import dev.lockstep.dbt.graph.Compiled;
import dev.lockstep.dbt.graph.Definitions;
import dev.lockstep.dbt.graph.Notes;
import dev.lockstep.dbt.graph.Selection;
import dev.lockstep.dbt.jinja.OutsideSubset;
import dev.lockstep.dbt.profile.Target;
import dev.lockstep.events.DeploymentModel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Reads a dbt project. Whatever is wrong with it is {@link BadInput}. */
public final class Projects {
    private Projects() {}

    public static Project read(Path project, ReadOptions options) {
        Invocation invocation = Invocation.of(options);
        Selection selection = new Selection(options.select(), options.exclude());
        ProjectFile file = invocation.projectFile(folder(project));
        Target target = invocation.target(file);
        try {
            Compiled compiled = new FolderReader(file, target, invocation.scope(target), invocation.vars()).read();
            Notes notes = new Notes();
            List<DeploymentModel> models = Definitions.of(compiled, target.adapter(), selection, notes);
            List<String> lines = new ArrayList<>(compiled.notes());
            lines.addAll(notes.lines());
            return new Project(
                    compiled.name(),
                    target.profile(),
                    models,
                    true,
                    lines,
                    compiled.onRunStart(),
                    compiled.onRunEnd(),
                    target.schema());
        } catch (OutsideSubset e) {
            throw new BadInput(String.valueOf(e.getMessage()), e);
        }
    }

    /** The target's profile, without reading any model. */
    public static Profile profile(Path project, ReadOptions options) {
        Invocation invocation = Invocation.of(options);
        return invocation.target(invocation.projectFile(folder(project))).profile();
    }

    private static Path folder(Path project) {
        if (!Files.isRegularFile(project.resolve(ProjectFile.NAME))) {
            throw new BadInput(project + " has no " + ProjectFile.NAME + "; name a dbt project's folder or manifest");
        }
        return project.toAbsolutePath().normalize();
    }
}
