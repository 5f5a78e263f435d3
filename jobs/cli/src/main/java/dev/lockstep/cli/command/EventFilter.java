package dev.lockstep.cli.command;

import dev.lockstep.cli.work.Workspace;
import dev.lockstep.core.model.Names;
import dev.lockstep.events.RelationName;
import dev.lockstep.history.Event;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Chooses the events that {@code history} and {@code tail} show. */
final class EventFilter {
    @Parameters(
            arity = "0..2",
            paramLabel = "[PROJECT] [RELATION]",
            hideParamSyntax = true,
            description = "Only this project's target; only this model or relation.")
    List<String> words = new ArrayList<>();

    @Option(names = "--deployment", paramLabel = "ID", order = 1, description = "Only this deployment.")
    @Nullable
    String deployment;

    @Option(
            names = "--since",
            paramLabel = "TIME",
            order = 2,
            converter = Times.class,
            description = "From " + Times.FORMS)
    @Nullable
    Instant since;

    @Mixin
    ProjectOptions project = new ProjectOptions();

    Predicate<Event> predicate(Workspace workspace) {
        Optional<String> relation = relation();
        Optional<String> target = project.namedTarget(workspace);
        return event -> target.map(event.target()::equals).orElse(true)
                && (since == null || !event.at().isBefore(since))
                && matches(event, relation, workspace.verbose());
    }

    private Optional<String> relation() {
        if (words.size() == 1 && ProjectOptions.isProject(Path.of(words.get(0)))) {
            project.with(Path.of(words.get(0)));
            return Optional.empty();
        }
        return words.isEmpty() ? Optional.empty() : Optional.of(project.last(words));
    }

    private boolean matches(Event event, Optional<String> relation, boolean verbose) {
        if (event instanceof Event.ModelEnded model) {
            return isChosen(model.request())
                    && (verbose || model.isNews())
                    && names(relation, model.result().getModel(), model.result().getRelation());
        }
        if (event instanceof Event.Drifted drifted) {
            return deployment == null
                    && names(
                            relation,
                            drifted.drift().getModel(),
                            drifted.drift().getRelation());
        }
        return event instanceof Event.RequestEnded ended && relation.isEmpty() && isChosen(ended.request());
    }

    private boolean isChosen(Event.Request request) {
        return deployment == null || request.id().equals(deployment);
    }

    private static boolean names(Optional<String> word, String model, RelationName relation) {
        return word.map(name -> name.equals(model) || ("." + Names.of(relation)).endsWith("." + name))
                .orElse(true);
    }
}
