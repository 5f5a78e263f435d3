package dev.lockstep.history;

import dev.lockstep.core.state.TargetState;
import dev.lockstep.events.Change;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.ModelResult;
import dev.lockstep.state.Desired;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.TreeSet;

/** The difference between two definitions of a model, as their author wrote them. */
public final class Edits {
    private static final String SQL = "SQL";

    private Edits() {}

    /** The result, with its change of query taken from the definitions where the log has the earlier one. */
    public static ModelResult withQueryAsWritten(ModelResult result, TargetState state, ModelDefinition model) {
        List<Change> changes = new ArrayList<>(sinceApplied(state, model));
        changes.removeIf(edit -> !edit.getSubject().equals(SQL));
        if (changes.isEmpty()) {
            return result;
        }
        result.getChanges().stream()
                .filter(change -> !change.getKind().equals("query"))
                .forEach(changes::add);
        return ModelResult.newBuilder(result).setChanges(changes).build();
    }

    /** From the definition that was last applied to the model's relation. Empty if there is none. */
    static List<Change> sinceApplied(TargetState state, ModelDefinition model) {
        return state.desires()
                .get(model.getRelation())
                .map(Desired::getApplied)
                .flatMap(applied -> state.definitions().get(applied.getDefinition()))
                .filter(before -> !before.equals(model))
                .map(before -> between(before, model))
                .orElse(List.of());
    }

    private static List<Change> between(ModelDefinition before, ModelDefinition after) {
        Map<String, String> old = parts(before);
        Map<String, String> current = parts(after);
        TreeSet<String> names = new TreeSet<>(old.keySet());
        names.addAll(current.keySet());
        List<Change> edits = new ArrayList<>();
        for (String name : names) {
            if (!Objects.equals(old.get(name), current.get(name))) {
                edits.add(new Change("model's", name, old.get(name), current.get(name)));
            }
        }
        return edits;
    }

    private static Map<String, String> parts(ModelDefinition model) {
        Map<String, String> parts = new TreeMap<>();
        parts.put("materialization", model.getMaterialized());
        parts.put(SQL, model.getSql());
        parts.put("incremental SQL", Objects.requireNonNullElse(model.getIncrementalSql(), ""));
        parts.put("description", model.getDescription());
        parts.put("pre-hooks", String.join("\n", model.getPreHooks()));
        parts.put("post-hooks", String.join("\n", model.getPostHooks()));
        model.getConfig().forEach((key, value) -> parts.put("config " + key, value));
        model.getColumns().forEach(column -> parts.put("column " + column.getName(), column.toString()));
        model.getTests().forEach(test -> parts.put("test " + test.getName(), test.toString()));
        parts.values().removeIf(String::isEmpty);
        return parts;
    }
}
