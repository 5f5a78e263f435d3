package dev.lockstep.clickhouse.catchup;

import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.clickhouse.plan.Draft;
import dev.lockstep.core.model.Names;
import dev.lockstep.events.RelationName;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;

/** Moved rows fire no view, so the tables of the views that read a target become targets too, among the {@code loads}. */
record Readers(Draft draft, Map<RelationName, Load> loads) {
    /** For rows that are added to a table. {@code wanted} chooses among the views that read that table itself. */
    void cascade(RelationName first, Predicate<Stored> wanted) {
        Map<RelationName, List<Feed>> feeds = new LinkedHashMap<>();
        Deque<Target> open = new ArrayDeque<>(
                List.of(Objects.requireNonNull(loads.get(first)).target()));
        while (!open.isEmpty()) {
            Target target = open.pop();
            for (Stored reader : unfired(target)) {
                Optional<Stored> table = reader.target().flatMap(draft::stored);
                if (target.name().equals(first) && !wanted.test(reader)) {
                    continue;
                }
                if (table.isEmpty()) {
                    draft.note(
                            "the view " + reader + " has no table of its own to add to, and does not get these rows");
                } else if (!table.get().name().equals(first)) {
                    List<Feed> into = feeds.computeIfAbsent(table.get().name(), key -> new ArrayList<>());
                    into.add(Feed.kept(reader, true));
                    Target next = Target.adding(table.get(), into, List.of());
                    if (loads.put(next.name(), Load.adding(next, List.of())) == null) {
                        open.add(next);
                    }
                }
            }
        }
    }

    /** For tables that are rebuilt under live inserts: the views that stay as they are get the rows of the swap. */
    void relay() {
        Deque<Target> open = new ArrayDeque<>(loads.values().stream()
                .map(Load::target)
                .filter(target -> target.replaced() && target.feeds().stream().anyMatch(Feed::fills))
                .toList());
        while (!open.isEmpty()) {
            Target target = open.pop();
            for (Stored reader : unfired(target)) {
                if (loads.values().stream().anyMatch(load -> load.target().has(reader.name()))) {
                    continue;
                }
                Optional<Stored> table = reader.target().flatMap(draft::stored);
                if (table.isEmpty() || target.landing() == Target.Landing.INSERT) {
                    draft.hold(
                            "the view %s reads %s, and cannot be given exactly the rows that are inserted during the rebuild; pause the writers, or approve"
                                    .formatted(reader, Names.of(target.name())));
                    continue;
                }
                Load known = loads.get(table.get().name());
                Load load = known != null
                        ? known
                        : Load.adding(Target.adding(table.get(), List.of(), List.of()), List.of());
                loads.put(
                        load.name(),
                        new Load(
                                load.target().with(Feed.kept(reader, false)),
                                load.shape(),
                                load.query(),
                                load.rows(),
                                load.comment()));
                if (known == null) {
                    open.add(load.target());
                }
            }
        }
    }

    private List<Stored> unfired(Target target) {
        return target.landing() == Target.Landing.INSERT && !target.replaced()
                ? List.of()
                : draft.readers(target.name());
    }
}
