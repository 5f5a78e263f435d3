package dev.lockstep.clickhouse.session;

import dev.lockstep.clickhouse.catalog.Action;
import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.core.model.Marks;
import dev.lockstep.core.model.Names;
import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.events.RelationName;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Moves rows between tables a partition at a time, which copies nothing and is safe to repeat. */
final class Partitions {
    private static final String EXACTLY = " SETTINGS mutations_sync = 2, allow_nondeterministic_mutations = 1";
    /** The batch's keys are read once, before the first old row joins them. Other replicas would read them later. */
    private static final String ALONE = " SETTINGS allow_experimental_parallel_reading_from_replicas = 0";

    private static final String ROW = "sipHash128(toString(tuple(*)))";

    private static final String INSERTING = "inserting";
    private static final String INSERTED = "inserted";

    private final Inserts inserts;
    private final Sending sending;
    private final String from;
    private final String table;

    Partitions(Inserts inserts, Sending sending) {
        this.inserts = inserts;
        this.sending = sending;
        this.from = sending.argument(Action.FROM);
        this.table = sending.argument(Action.TABLE);
    }

    void land() throws WarehouseException {
        List<String> comment =
                sending.column("SELECT comment FROM system.tables WHERE " + Sql.about(Sending.relation(from), "name"));
        boolean filled = comment.stream().anyMatch(line -> Marks.parse(line).isPresent());
        if (!filled && !comment.contains(INSERTED)) {
            sending.note(Names.of(Sending.relation(table)) + " may lack some rows of an interrupted step");
        }
        if (!filled) {
            if (comment.contains(INSERTED) || comment.contains(INSERTING)) {
                sending.writeAll(sending.argument(Action.THEN));
            }
            return;
        }
        if (sending.has(Action.COPY)) {
            // An INSERT cannot be repeated, so the rows lose their mark first.
            sending.write("ALTER TABLE " + from + " MODIFY COMMENT " + Sql.literal(INSERTING));
            sending.write("INSERT INTO " + table + " SELECT * FROM " + from);
            sending.write("ALTER TABLE " + from + " MODIFY COMMENT " + Sql.literal(INSERTED));
        } else if (sending.has(Action.ECHO)) {
            landBeneathLiveRows();
        } else {
            move();
        }
        sending.writeAll(sending.argument(Action.THEN));
    }

    /**
     * In a ReplacingMergeTree the part that came last wins. Keys that have a live row are left out, but one can arrive
     * just before the move, so such rows are laid on top again. That is the same race on fewer keys, and a key is out
     * of it for good once a live row follows Lockstep's. A difference counts only if it outlasts the running inserts.
     */
    private void landBeneathLiveRows() throws WarehouseException {
        String echo = sending.argument(Action.ECHO);
        String live = "(%1$s) IN (SELECT %1$s FROM %2$s)".formatted(sending.argument(Action.KEY), echo);
        String hidden =
                "FROM %s FINAL WHERE %s NOT IN (SELECT %2$s FROM %s FINAL WHERE %s)".formatted(echo, ROW, table, live)
                        + " SETTINGS do_not_merge_across_partitions_select_final = 1, transform_null_in = 1";
        List<RelationName> target = List.of(Sending.relation(table));
        sending.write("ALTER TABLE " + from + " DELETE WHERE " + live + EXACTLY);
        move();
        do {
            inserts.drain(target, sending);
            sending.write("INSERT INTO " + from + " SELECT * " + hidden);
            if (partitions(from).isEmpty()) {
                return;
            }
            inserts.drain(target, sending);
            sending.write("ALTER TABLE %s DELETE WHERE %s NOT IN (SELECT %s %s)%s"
                    .formatted(from, ROW.replace("*", Sql.identifiers(insertable())), ROW, hidden, EXACTLY));
        } while (move());
    }

    /** Whether there was anything to move. */
    private boolean move() throws WarehouseException {
        List<String> partitions = partitions(from);
        for (String partition : partitions) {
            sending.write(
                    "ALTER TABLE %s MOVE PARTITION ID %s TO TABLE %s".formatted(from, Sql.literal(partition), table));
        }
        return !partitions.isEmpty();
    }

    /** Partitions without a replaced row are linked, and only the others are copied. */
    void merge() throws WarehouseException {
        String batch = sending.argument(Action.BATCH);
        String replaced = sending.argument(Action.REPLACED);
        String kept = "INSERT INTO %s SELECT * FROM %s WHERE NOT ifNull(%s, 0)".formatted(table, from, replaced);
        if (sending.has(Action.COPY)) {
            sending.write(kept);
            sending.write("INSERT INTO " + table + " SELECT * FROM " + batch);
        } else {
            List<String> touched = replaced.isEmpty()
                    ? partitions(batch)
                    : sending.column("SELECT DISTINCT _partition_id FROM %s WHERE %s".formatted(from, replaced));
            boolean unpartitioned = touched.equals(List.of("all"));
            if (!replaced.isEmpty() && !touched.isEmpty()) {
                sending.write(kept + (unpartitioned ? "" : " AND _partition_id IN " + Sql.literals(touched)) + ALONE);
            }
            List<String> untouched = new ArrayList<>(unpartitioned ? List.of() : partitions(from));
            untouched.removeAll(Set.copyOf(touched));
            List<String> links = new ArrayList<>();
            untouched.forEach(id -> links.add(linking(id, from)));
            if (!batch.equals(table)) {
                partitions(batch).forEach(id -> links.add(linking(id, batch)));
            }
            if (!links.isEmpty()) {
                sending.write("ALTER TABLE " + table + " " + String.join(", ", links));
            }
        }
        sending.writeAll(sending.argument(Action.THEN));
    }

    private static String linking(String partition, String source) {
        return "ATTACH PARTITION ID " + Sql.literal(partition) + " FROM " + source;
    }

    private List<String> insertable() throws WarehouseException {
        return sending.column("SELECT name FROM system.columns WHERE default_kind IN ('', 'DEFAULT') AND "
                + Sql.about(Sending.relation(from), "table") + " ORDER BY position");
    }

    private List<String> partitions(String of) throws WarehouseException {
        return sending.column("SELECT DISTINCT partition_id FROM system.parts WHERE active AND rows > 0 AND "
                + Sql.about(Sending.relation(of), "table"));
    }
}
