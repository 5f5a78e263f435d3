package dev.lockstep.cli.command;

import static dev.lockstep.events.Command.APPLY;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lockstep.cli.show.Documents;
import dev.lockstep.cli.show.Results;
import dev.lockstep.cli.show.Screen;
import dev.lockstep.cli.show.Style;
import dev.lockstep.cli.show.Text;
import dev.lockstep.cli.work.Exit;
import dev.lockstep.cli.work.Previewer;
import dev.lockstep.cli.work.Workspace;
import dev.lockstep.core.planning.Drifts;
import dev.lockstep.core.preview.Preview;
import dev.lockstep.core.state.TargetState;
import dev.lockstep.core.warehouse.Profile;
import dev.lockstep.core.warehouse.Session;
import dev.lockstep.core.warehouse.Warehouse;
import dev.lockstep.dbt.Project;
import dev.lockstep.events.Drift;
import dev.lockstep.events.Outcome;
import dev.lockstep.history.Words;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "drift",
        description = "Show what was changed in the warehouse behind Lockstep's back. Changes nothing.")
final class DriftCommand extends Action {
    @Mixin
    ProjectArgument argument = new ProjectArgument();

    @Override
    Exit run(Workspace workspace) throws Exception {
        ProjectOptions project = argument.take();
        Profile profile = project.profile(workspace);
        Session session = workspace.connect(profile);
        TargetState state = workspace.present().fold().of(profile.target());
        boolean logged = !state.desires().all().isEmpty();
        List<Drift> drifts = logged
                ? Preview.drift(state, Warehouse.of(profile.type()).planner(), session)
                : againstProject(workspace, project);

        Screen screen = workspace.screen();
        if (screen.json()) {
            ObjectNode document =
                    Documents.object().put("target", profile.target()).put("comparedWith", logged ? "log" : "project");
            ArrayNode entries = document.putArray("drifted");
            drifts.forEach(drift -> entries.add(Documents.of(drift)));
            screen.document(document);
        } else {
            drifts.forEach(drift -> screen.print(Results.drift(drift)));
            screen.print(
                    drifts.isEmpty()
                            ? "No drift on " + profile.target() + "."
                            : "Drift in " + Words.count(drifts.size(), "model") + " on " + profile.target()
                                    + ". To repair it: lockstep apply");
        }
        return drifts.isEmpty() ? Exit.DONE : Exit.DIFFERS;
    }

    private static List<Drift> againstProject(Workspace workspace, ProjectOptions project) throws Exception {
        workspace
                .screen()
                .remark(
                        Text.of(Style.YELLOW, "note: ")
                                .add(
                                        "the log holds no deployment to this target, so the warehouse is compared with the project as it is now"));
        Project current = workspace.read(project.path(), project.read(workspace, List.of(), List.of()));
        return new Previewer(workspace)
                .plan(current, new DeployOptions().of(APPLY)).models().stream()
                        .filter(model -> !List.of(Outcome.UNCHANGED, Outcome.ADOPTED, Outcome.SKIPPED)
                                .contains(model.getOutcome()))
                        .map(model -> Drift.newBuilder()
                                .setModel(model.getModel())
                                .setRelation(model.getRelation())
                                .setReason(
                                        model.getOutcome() == Outcome.FAILED
                                                ? model.getReason()
                                                : Drifts.differs(model.getReason()))
                                .setChanges(model.getChanges())
                                .build())
                        .toList();
    }
}
