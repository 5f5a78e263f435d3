package dev.lockstep.clickhouse.catchup;

import dev.lockstep.clickhouse.catalog.Action;
import dev.lockstep.clickhouse.catalog.Details;
import dev.lockstep.clickhouse.catalog.Question;
import dev.lockstep.clickhouse.catalog.Staging;
import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.clickhouse.plan.Draft;
import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.events.RelationName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finishes or clears away what interrupted work has left around a relation, from the catalog alone. */
public final class Leftovers {
    private Leftovers() {}

    /** Returns whether there was a journal. If so, the catalog must be looked at again before anything else. */
    public static boolean plan(Draft draft, RelationName relation) {
        Optional<Stored> journal = draft.linked(relation).stream()
                .filter(linked -> Staging.JOURNAL.matches(linked.name()))
                .findFirst();
        if (journal.isEmpty()) {
            sweep(draft, relation);
            return false;
        }
        CatchUp work = CatchUp.of(journal.get());
        draft.use(work.settings());
        if (begun(draft, journal.get(), work)) {
            takeOver(draft, work);
            new Handover(draft, work, true, exact(draft, work))
                    .plan(journal.get().name());
        } else {
            work.targets().forEach(target -> sweep(draft, target.name()));
            work.release(draft, true);
            draft.drop(journal.get());
        }
        return true;
    }

    static Optional<Stored> find(Draft draft, Staging role, RelationName table) {
        return draft.linked(table).stream()
                .filter(linked -> role.matches(linked.name()) && belongs(linked, table))
                .findFirst();
    }

    static boolean placed(Draft draft, RelationName name, CatchUp work) {
        return draft.stored(name)
                .filter(relation -> relation.detail(Details.RUN).equals(work.run()))
                .isPresent();
    }

    /** Views go before the tables that they write to. */
    static void sweep(Draft draft, RelationName table) {
        List<Stored> leftovers = new ArrayList<>(draft.linked(table));
        leftovers.removeIf(linked -> !belongs(linked, table) && !Staging.isHalfBuilt(linked.name()));
        leftovers.sort(Comparator.comparing(linked -> linked.is(Stored.TABLE)));
        for (Stored leftover : leftovers) {
            RelationName name = leftover.name();
            if (Staging.KEPT.matches(name)) {
                draft.note(Staging.whyKept(name));
            } else if (!Staging.JOURNAL.matches(name) && !Staging.RECEIPT.matches(name)) {
                draft.script(
                        table,
                        List.of(Draft.dropping(name, leftover.kind())),
                        draft.stored(table)
                                .flatMap(present -> Details.copied(present, leftover))
                                .map(signature -> Map.of(Action.UNCHANGED + Sql.relation(name), signature))
                                .orElse(Map.of()));
                if (Staging.TAP.matches(name)) {
                    // Running inserts still write to its echo.
                    CatchUp.drain(draft, List.of(table));
                }
            }
        }
    }

    private static boolean belongs(Stored staging, RelationName table) {
        return Staging.owner(staging.name()).equals(Optional.of(table));
    }

    /** Nothing shows of rows for a single new view until that view is there, nor of a merged copy until its swap. */
    private static boolean begun(Draft draft, Stored journal, CatchUp work) {
        Target first = work.targets().get(0);
        boolean unconnected = !first.replaced()
                && work.creates() == 1
                && first.feeds().stream()
                        .anyMatch(feed -> feed.created() && feed.source() != null && !placed(draft, feed.view(), work));
        boolean uncopied = !work.copied().isEmpty() && !placed(draft, first.name(), work);
        // A refresh that was running has put its own table in the place of the staged one.
        boolean undone = first.replaced()
                && work.liveSources().isEmpty()
                && !placed(draft, first.name(), work)
                && find(draft, Staging.STAGE, first.name())
                        .map(stage -> stage.observed().getMark())
                        .filter(mark -> work.run().equals(mark.getDetail().get(Details.RUN)))
                        .isEmpty();
        return !journal.pending() && !unconnected && !uncopied && !undone;
    }

    /** After the rename, a late statement of the former owner finds no table. */
    private static void takeOver(Draft draft, CatchUp work) {
        for (Target target : work.targets()) {
            for (Staging role : List.of(Staging.STAGE, Staging.GAP, Staging.MISSED)) {
                RelationName ours = draft.staging(role, target.name());
                find(draft, role, target.name())
                        .filter(theirs -> !theirs.name().equals(ours))
                        .ifPresent(theirs -> draft.rename(theirs.name(), ours));
            }
        }
    }

    /** Whether the check of the quiet sources has passed, or still can. */
    private static boolean exact(Draft draft, CatchUp work) {
        List<Target.Comment> marks = work.targets().get(0).marks();
        RelationName witness =
                marks.isEmpty() ? null : marks.get(marks.size() - 1).relation();
        if (witness != null
                && placed(draft, witness, work)
                && draft.stored(witness).filter(Stored::pending).isEmpty()
                && !work.targets().get(0).replaced()) {
            return true;
        }
        return work.cuts().stream()
                .filter(cut -> !cut.live())
                .allMatch(cut -> Sources.writes(draft, cut.source(), false)
                        .filter(writes -> writes.traffic() != Question.Traffic.RUNNING
                                && writes.signature().equals(cut.signature()))
                        .isPresent());
    }
}
