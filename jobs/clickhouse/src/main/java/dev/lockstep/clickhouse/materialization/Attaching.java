package dev.lockstep.clickhouse.materialization;

import dev.lockstep.clickhouse.catalog.Details;
import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.clickhouse.catchup.Feed;
import dev.lockstep.clickhouse.catchup.Load;
import dev.lockstep.clickhouse.catchup.Target;
import dev.lockstep.clickhouse.model.Views.Branch;
import dev.lockstep.clickhouse.plan.Draft;
import dev.lockstep.clickhouse.plan.Receipts;
import dev.lockstep.events.Mark;
import dev.lockstep.events.RelationName;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** New views for tables that keep their rows, gathered so that one catch-up connects them all and adds their history. */
final class Attaching {
    private final Draft draft;
    private final Map<RelationName, Addition> additions = new LinkedHashMap<>();

    Attaching(Draft draft) {
        this.draft = draft;
    }

    /** {@code mark} is the table's. */
    private record Addition(
            Stored table,
            Optional<Mark> mark,
            List<Feed> feeds,
            List<RelationName> identities,
            List<Target.Comment> marks) {}

    /** {@code done} is the view's mark once it has caught up. Returns all that the table is to get so far. */
    Load add(Feeding feeding, Branch branch, Mark done, Stored table, Optional<Mark> mark) {
        Addition addition = additions.computeIfAbsent(
                table.name(),
                name -> new Addition(table, mark, new ArrayList<>(), new ArrayList<>(), new ArrayList<>()));
        boolean regular = branch.source().isPresent();
        addition.feeds()
                .add(feeding.feed(
                        branch, regular ? Details.with(Details.pending(done), Details.BUILT, "") : done, true));
        addition.identities().add(branch.identity());
        if (regular) {
            addition.marks().add(new Target.Comment(branch.view(), feeding.comment(done)));
        }
        Receipts.Entry receipt = new Receipts(draft, table).entry(addition.mark(), addition.identities(), List.of());
        List<Target.Comment> marks =
                new ArrayList<>(List.of(new Target.Comment(receipt.relation(), receipt.comment())));
        marks.addAll(addition.marks());
        return Load.adding(Target.adding(table, List.copyOf(addition.feeds()), marks), List.of());
    }

    boolean has(RelationName table) {
        return additions.containsKey(table);
    }

    boolean connects(RelationName view) {
        return additions.values().stream()
                .flatMap(addition -> addition.feeds().stream())
                .anyMatch(feed -> feed.view().equals(view));
    }

    /** Whether the added rows also reach other tables. */
    boolean cascades() {
        return additions.keySet().stream()
                .anyMatch(table -> !draft.readers(table).isEmpty());
    }
}
