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
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The order that views need and dbt's graph lacks. A view waits for the models of the views that it depends on. What
 * reads a table waits for the views that fill it, except that a view which the table fires comes first: so a chain's
 * root is connected last. A table that views fill waits for what they read, and for what the chain below it joins, since
 * its build runs their queries.
 */
final class ViewOrder {
    private final List<ModelDefinition> selected;
    private final Map<RelationName, List<RelationName>> parents = new HashMap<>();
    private final Map<RelationName, Views> views = new LinkedHashMap<>();
    private final Map<RelationName, RelationName> modelOfView = new HashMap<>();
    private final Map<RelationName, List<RelationName>> fillers = new HashMap<>();
    private final Map<RelationName, List<RelationName>> sources = new HashMap<>();
    private final Map<RelationName, List<RelationName>> waits = new LinkedHashMap<>();

    ViewOrder(List<ModelDefinition> selected) {
        this.selected = selected;
        for (ModelDefinition model : selected) {
            parents.put(model.getRelation(), model.getParents());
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
        views.forEach((model, own) -> {
            if (own.explicit()) {
                parentsOf(model).forEach(parent -> prefer(own.target(), parent));
            }
        });
        views.forEach(this::prepareChain);
        return waits;
    }

    /** The model may be built in the catch-up of any table above it. */
    private void prepareChain(RelationName model, Views own) {
        List<RelationName> needed = new ArrayList<>(parentsOf(model));
        needed.addAll(parentsOf(own.target()));
        needed.removeIf(parent -> !parents.containsKey(parent)
                || own.sources().contains(parent)
                || own.target().equals(parent));
        if (own.catchup() && !needed.isEmpty()) {
            reach(own.sources(), this::sourcesOf).stream()
                    .filter(table -> !sourcesOf(table).isEmpty())
                    .forEach(table -> needed.forEach(parent -> prefer(table, parent)));
        }
    }

    /** Left out where it would close a cycle, which could otherwise be broken at a wait that matters more. */
    private void prefer(RelationName model, RelationName first) {
        if (parents.containsKey(model)
                && parents.containsKey(first)
                && !reach(List.of(first), this::awaited).contains(model)) {
            entry(waits, model).add(first);
        }
    }

    private List<RelationName> awaited(RelationName model) {
        return Stream.concat(parentsOf(model).stream(), waits.getOrDefault(model, List.of()).stream())
                .toList();
    }

    private List<RelationName> parentsOf(RelationName model) {
        return parents.getOrDefault(model, List.of());
    }

    private List<RelationName> sourcesOf(RelationName table) {
        return sources.getOrDefault(table, List.of());
    }

    /** The views with explicit targets whose history ends up in the table. */
    private List<RelationName> fillersAbove(RelationName table) {
        return reach(List.of(table), this::sourcesOf).stream()
                .flatMap(name -> fillers.getOrDefault(name, List.of()).stream())
                .toList();
    }

    private static Set<RelationName> reach(List<RelationName> start, Function<RelationName, List<RelationName>> next) {
        Set<RelationName> reached = new LinkedHashSet<>();
        Deque<RelationName> open = new ArrayDeque<>(start);
        while (!open.isEmpty()) {
            RelationName name = open.pop();
            if (reached.add(name)) {
                open.addAll(next.apply(name));
            }
        }
        return reached;
    }

    private static List<RelationName> entry(Map<RelationName, List<RelationName>> map, RelationName key) {
        return map.computeIfAbsent(key, absent -> new ArrayList<>());
    }
}
