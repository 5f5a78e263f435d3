package dev.lockstep.cli.audit;

import dev.lockstep.events.Change;
import dev.lockstep.events.ModelDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.TreeSet;

/** The difference between two definitions of a model, as their author wrote them. */
final class Edits {
    private Edits() {}

    static List<Change> between(ModelDefinition before, ModelDefinition after) {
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
        parts.put("SQL", model.getSql());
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
