package dev.lockstep.clickhouse.materialization;

import dev.lockstep.clickhouse.model.Schedule;
import dev.lockstep.clickhouse.model.Views;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.RelationName;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The order that views need and dbt's graph lacks. A view waits for the models of the views that it depends on. What
 * reads a table waits for the views that fill it, except that a view which the table fires comes first: so a chain's
 * root is connected last.
 */
final class ViewOrder {
    private final List<ModelDefinition> selected;
    private final Map<RelationName, Views> views = new HashMap<>();
    private final Map<RelationName, RelationName> modelOfView = new HashMap<>();
    private final Map<RelationName, List<RelationName>> fillers = new HashMap<>();
    private final Map<RelationName, List<RelationName>> sources = new HashMap<>();
    private final Map<RelationName, List<RelationName>> waits = new LinkedHashMap<>();

    ViewOrder(List<ModelDefinition> selected) {
        this.selected = selected;
        for (ModelDefinition model : selected) {
            if (model.getRefusal() == null) {
                Views.of(model).ifPresent(own -> add(model.getRelation(), own));
            }
        }
    }

    private void add(RelationName model, Views own) {
        views.put(model, own);
        own.names().forEach(view -> modelOfView.put(view, model));
        entry(sources, own.target()).addAll(own.sources());
        if (own.explicit()) {
            entry(fillers, own.target()).add(model);
        }
    }

    Map<RelationName, List<RelationName>> waits() {
        Map<RelationName, List<RelationName>> upstream = new HashMap<>();
        for (ModelDefinition model : selected) {
            RelationName name = model.getRelation();
            Optional<Views> own = Optional.ofNullable(views.get(name));
            own.flatMap(Views::schedule)
                    .map(Schedule::dependsOn)
                    .orElse(List.of())
                    .forEach(view -> entry(waits, name).add(modelOfView.getOrDefault(view, view)));
            for (RelationName parent : fillers.isEmpty() ? List.<RelationName>of() : model.getParents()) {
                if (own.filter(fired -> fired.sources().contains(parent)).isPresent()) {
                    fillers.getOrDefault(parent, List.of())
                            .forEach(filler -> entry(waits, filler).add(name));
                } else if (own.filter(writing -> writing.target().equals(parent))
                        .isEmpty()) {
                    entry(waits, name).addAll(upstream.computeIfAbsent(parent, this::fillersAbove));
                }
            }
        }
        return waits;
    }

    /** The views with explicit targets whose history ends up in the table. */
    private List<RelationName> fillersAbove(RelationName table) {
        Set<RelationName> tables = new LinkedHashSet<>();
        Deque<RelationName> open = new ArrayDeque<>(List.of(table));
        while (!open.isEmpty()) {
            RelationName next = open.pop();
            if (tables.add(next)) {
                open.addAll(sources.getOrDefault(next, List.of()));
            }
        }
        return tables.stream()
                .flatMap(name -> fillers.getOrDefault(name, List.of()).stream())
                .toList();
    }

    private static List<RelationName> entry(Map<RelationName, List<RelationName>> map, RelationName key) {
        return map.computeIfAbsent(key, absent -> new ArrayList<>());
    }
}
