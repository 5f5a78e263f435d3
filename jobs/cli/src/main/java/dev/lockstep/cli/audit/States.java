package dev.lockstep.cli.audit;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lockstep.cli.show.Documents;
import dev.lockstep.cli.show.Style;
import dev.lockstep.cli.show.Text;
import dev.lockstep.core.model.Config;
import dev.lockstep.core.model.Names;
import dev.lockstep.core.state.TargetState;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.ObservedRelation;
import dev.lockstep.history.Words;
import dev.lockstep.state.Desired;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.TreeMap;
import java.util.TreeSet;

/** Shows what each of a target's models was asked to be, and what its relation was seen to be. */
public final class States {
    private States() {}

    /** {@code full} adds each model's SQL. */
    public static List<Text> lines(String target, TargetState state, boolean full) {
        List<Text> lines = new ArrayList<>(List.of(Text.of(Style.BOLD, target)));
        for (Desired desired : sorted(state)) {
            var model = state.definitions().get(desired.getDefinition());
            lines.add(Text.of(Style.BOLD, "  " + Names.of(desired.getRelation())));
            lines.add(Text.of(Style.FAINT, "    desired   ")
                    .add(model.map(ModelDefinition::getMaterialized).orElse("gone") + ", by deployment "
                            + desired.getDeployment() + ": " + outcome(desired)));
            lines.add(Text.of(Style.FAINT, "    observed  ")
                    .add(state.observations()
                            .get(desired.getRelation())
                            .map(States::describe)
                            .orElse("nothing")));
            if (full && model.isPresent()) {
                model.get().getSql().strip().lines().forEach(line -> lines.add(Text.of(Style.FAINT, "    | " + line)));
            }
        }
        return lines;
    }

    public static ObjectNode json(String target, TargetState state) {
        ObjectNode document = Documents.object().put("target", target);
        ArrayNode models = document.putArray("models");
        for (Desired desired : sorted(state)) {
            ObjectNode entry = json(desired);
            entry.set(
                    "desired",
                    state.definitions()
                            .get(desired.getDefinition())
                            .map(States::json)
                            .orElse(null));
            entry.set(
                    "observed",
                    state.observations()
                            .get(desired.getRelation())
                            .map(States::json)
                            .orElse(null));
            models.add(entry);
        }
        return document;
    }

    static ObjectNode json(Desired desired) {
        return Documents.model(desired.getModel(), desired.getRelation())
                .put("project", desired.getProject())
                .put("deployment", desired.getDeployment())
                .put("changeset", desired.getChangeset())
                .put("outcome", outcome(desired))
                .put("reason", desired.getReason());
    }

    private static ObjectNode json(ModelDefinition model) {
        ObjectNode entry =
                Documents.object().put("materialized", model.getMaterialized()).put("sql", model.getSql());
        ObjectNode config = entry.putObject("config");
        Config settings = Config.of(model);
        new TreeSet<>(settings.keys())
                .forEach(key -> config.set(key, settings.raw(key).orElseThrow()));
        return entry;
    }

    private static ObjectNode json(ObservedRelation relation) {
        ObjectNode entry = Documents.object().put("kind", relation.getKind());
        ArrayNode columns = entry.putArray("columns");
        relation.getColumns()
                .forEach(column ->
                        columns.addObject().put("name", column.getName()).put("type", column.getType()));
        ObjectNode attributes = entry.putObject("attributes");
        new TreeMap<>(relation.getAttributes()).forEach(attributes::put);
        return entry;
    }

    private static String outcome(Desired desired) {
        return desired.getOutcome() == null ? "unfinished" : Words.of(desired.getOutcome());
    }

    private static String describe(ObservedRelation relation) {
        return relation.getColumns().stream()
                .map(column -> column.getName() + " " + column.getType())
                .collect(joining(", ", relation.getKind() + " (", ")"));
    }

    private static List<Desired> sorted(TargetState state) {
        return state.desires().all().stream()
                .sorted(Comparator.comparing(Desired::getRelation, Names.ORDER))
                .toList();
    }
}
