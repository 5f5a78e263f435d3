package dev.lockstep.cli.command;

import static dev.lockstep.events.Command.APPLY;

import dev.lockstep.cli.audit.Recall;
import dev.lockstep.cli.show.Style;
import dev.lockstep.cli.show.Text;
import dev.lockstep.cli.work.Credentials;
import dev.lockstep.cli.work.Credentials.Owner;
import dev.lockstep.cli.work.Exit;
import dev.lockstep.cli.work.Requesters;
import dev.lockstep.cli.work.Requests;
import dev.lockstep.cli.work.Workspace;
import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.report.Report;
import dev.lockstep.core.state.TargetState;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** A request about an earlier one. The log tells its target, so it needs no project. */
abstract class RequestCommand extends Action {
    @Parameters(
            arity = "1..2",
            paramLabel = "[PROJECT] ID",
            hideParamSyntax = true,
            description = "An id from status or history. With PROJECT, it must belong to that project's target.")
    List<String> words = new ArrayList<>();

    @Mixin
    ProjectOptions project = new ProjectOptions();

    abstract Report send(Workspace workspace, String id) throws Exception;

    @Override
    final Exit run(Workspace workspace) throws Exception {
        return Exit.of(send(workspace, project.last(words)).result().getOutcome());
    }

    /** {@code owner} is empty for a request that sends the warehouse nothing. */
    final Requests to(Workspace workspace, String target, String id, Optional<Owner> owner) throws Exception {
        Optional<String> named = project.namedTarget(workspace);
        if (named.isPresent() && !named.get().equals(target)) {
            throw new BadInput(id + " belongs to " + target + ", and the project's target is " + named.get());
        }
        Credentials credentials = new Credentials(workspace, target);
        if (owner.isPresent() && named.isPresent()) {
            credentials.give(project.profile(workspace), owner.get());
        } else if (owner.isPresent()) {
            credentials.restore(owner.get());
        }
        return new Requests(workspace, target, Requesters.of(workspace.environment()));
    }

    /** Finds the deployment that is running or the change that is held. */
    final Requests toOwnerOf(Workspace workspace, String id, boolean releases) throws Exception {
        for (Map.Entry<String, TargetState> target :
                workspace.present().fold().targets().entrySet()) {
            Optional<Owner> running = target.getValue().requests().get(id).map(Owner::of);
            Optional<Owner> holding = target.getValue().desires().held(id).stream()
                    .findFirst()
                    .map(held -> new Owner(held.getProject(), held.getEnvironment()));
            if (running.isPresent() || holding.isPresent()) {
                return to(workspace, target.getKey(), id, running.or(() -> holding.filter(owner -> releases)));
            }
        }
        throw new BadInput("nothing with the id " + id + " is running or held; see `lockstep status`");
    }

    @Command(name = "approve", description = "Release a held changeset, or all that a deployment holds.")
    static final class Approve extends RequestCommand {
        @Override
        Report send(Workspace workspace, String id) throws Exception {
            return toOwnerOf(workspace, id, true).approve(id);
        }
    }

    @Command(name = "cancel", description = "Stop a deployment, and withdraw what it holds.")
    static final class Cancel extends RequestCommand {
        @Override
        Report send(Workspace workspace, String id) throws Exception {
            return toOwnerOf(workspace, id, false).cancel(id);
        }
    }

    @Command(name = "rollback", description = "Apply the definitions of an earlier deployment.")
    static final class Rollback extends RequestCommand {
        @Mixin
        DeployOptions options = new DeployOptions();

        @Override
        Report send(Workspace workspace, String id) throws Exception {
            Recall recall = new Recall(id, options.of(APPLY));
            workspace.readLog(entry -> recall.accept(entry.offset(), entry.record()));
            Recall.Found found = recall.found();
            recall.warnings()
                    .forEach(warning -> workspace
                            .screen()
                            .remark(Text.of(Style.YELLOW, "warning: ").add(warning)));
            return to(workspace, found.target(), id, Optional.of(Owner.of(found.deployment())))
                    .deploy(found.deployment());
        }
    }
}
