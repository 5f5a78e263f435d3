package dev.lockstep.clickhouse.plan;

import dev.lockstep.clickhouse.catalog.Definitions;
import dev.lockstep.clickhouse.catalog.Details;
import dev.lockstep.clickhouse.catalog.Staging;
import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.core.model.Hashes;
import dev.lockstep.core.model.Marks;
import dev.lockstep.events.Mark;
import dev.lockstep.events.RelationName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The views whose history a table has received, which a second backfill would double. The table's mark lists them. A
 * table without one is not Lockstep's to mark, so it gets a view beside it whose comment does.
 */
public record Receipts(Draft draft, Stored table) {
    /** The comment that a relation is to get. */
    public record Entry(RelationName relation, String comment) {}

    public Optional<Stored> beside() {
        return draft.linked(table.name()).stream()
                .filter(linked -> linked.name().equals(name()))
                .findFirst();
    }

    public List<RelationName> views() {
        return Stream.concat(Stream.of(table), beside().stream())
                .flatMap(holder -> Details.relations(holder.detail(Details.FED)).stream())
                .toList();
    }

    /** Those that no longer write to the table, so that nothing can give their rows again. */
    public List<RelationName> gone() {
        List<RelationName> gone = new ArrayList<>(views());
        gone.removeAll(
                draft.writers(table.name()).stream().map(Stored::identity).toList());
        return gone;
    }

    /** {@code mark} is the one that the table is about to have. */
    public Entry entry(Optional<Mark> mark, List<RelationName> added, List<RelationName> removed) {
        if (mark.isPresent()) {
            return new Entry(
                    table.name(), Definitions.comment(table.description(), Details.fed(mark.get(), added, removed)));
        }
        if (beside().isEmpty()) {
            draft.ddl(name(), "CREATE VIEW IF NOT EXISTS " + Sql.relation(name()) + " AS SELECT 1");
        }
        Mark receipt = Details.fed(new Mark(name(), name(), "", "", "", "", true, Map.of()), views(), List.of());
        return new Entry(name(), Marks.format(Details.fed(receipt, added, removed)));
    }

    public void record(List<RelationName> added, List<RelationName> removed) {
        Entry entry = entry(table.mark(), added, removed);
        draft.alter(
                entry.relation(),
                List.of("MODIFY COMMENT " + Sql.literal(entry.comment())),
                table.mark().flatMap(mark -> draft.refresher(table.name())));
    }

    private RelationName name() {
        return Staging.RECEIPT.of(table.name(), Hashes.of(table.name()).substring(0, 8));
    }
}
