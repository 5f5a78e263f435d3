package dev.lockstep.clickhouse.materialization;

import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.clickhouse.catchup.Backfill;
import dev.lockstep.clickhouse.model.Views.Branch;
import dev.lockstep.clickhouse.plan.Draft;
import dev.lockstep.core.model.Names;
import dev.lockstep.events.RelationName;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiPredicate;

/** Finds the view that each branch of a model has, and gives it the branch's name. */
final class Pairing {
    private final Feeding feeding;
    private final Draft draft;
    private final Map<Branch, Stored> present = new LinkedHashMap<>();
    private final List<Branch> missing;
    private final List<Stored> spare;

    /** A target's rows came from a query, so that counts before a name. */
    Pairing(Feeding feeding, List<Stored> own) {
        this.feeding = feeding;
        this.draft = feeding.subject().draft();
        this.missing = new ArrayList<>(feeding.views().branches());
        this.spare = new ArrayList<>(own);
        BiPredicate<Branch, Stored> named = (branch, view) -> view.identity().equals(branch.identity());
        pair(spare, named.and(feeding::sameQuery));
        pair(spare, feeding::sameQuery);
        pair(spare, named);
    }

    /** Also takes those of these views that have the query of a branch without one. */
    void adopt(List<Stored> strays) {
        pair(new ArrayList<>(strays), feeding::sameQuery);
    }

    Map<Branch, Stored> present() {
        return present;
    }

    List<Branch> missing() {
        return missing;
    }

    /** The model's views that no branch has. */
    List<Stored> spare() {
        return spare;
    }

    /** The receipts that the views had. */
    List<RelationName> before() {
        return present.values().stream().map(Stored::identity).toList();
    }

    /** Those that take their place. The rows of a view that goes keep one, even where a branch takes over its name. */
    List<RelationName> after() {
        List<RelationName> after =
                new ArrayList<>(present.keySet().stream().map(Branch::identity).toList());
        for (Stored view : spare) {
            RelationName name = view.identity();
            after.add(after.contains(name) ? Names.beside(name, name.getName() + "_former") : name);
        }
        return after;
    }

    boolean renames() {
        return present.entrySet().stream()
                .anyMatch(
                        pair -> !pair.getKey().identity().equals(pair.getValue().identity()));
    }

    /** Drops the spare views and renames the others, each once its new name is free. */
    void arrange() {
        spare.forEach(view -> feeding.dropBranch(view, missing));
        Map<RelationName, RelationName> moves = new LinkedHashMap<>();
        present.forEach((branch, view) -> {
            if (!view.identity().equals(branch.identity()) || !view.name().equals(branch.view())) {
                draft.change(
                        "name of view",
                        "",
                        view.identity().getName(),
                        branch.identity().getName());
            }
            if (!view.name().equals(branch.view())) {
                moves.put(view.name(), branch.view());
            }
        });
        while (!moves.isEmpty()) {
            Optional<RelationName> free = moves.keySet().stream()
                    .filter(name -> !moves.containsKey(moves.get(name)))
                    .findFirst();
            RelationName from = free.orElse(moves.keySet().iterator().next());
            RelationName to = Objects.requireNonNull(moves.remove(from));
            if (free.isPresent()) {
                draft.rename(from, to);
            } else {
                // Views have traded names, so one steps aside.
                RelationName aside = Names.beside(
                        from,
                        from.getName() + "_" + Backfill.run(feeding.subject().task()));
                draft.rename(from, aside);
                moves.put(aside, to);
            }
        }
    }

    private void pair(List<Stored> views, BiPredicate<Branch, Stored> same) {
        for (Branch branch : List.copyOf(missing)) {
            views.stream().filter(view -> same.test(branch, view)).findFirst().ifPresent(view -> {
                present.put(branch, view);
                missing.remove(branch);
                views.remove(view);
            });
        }
    }
}
