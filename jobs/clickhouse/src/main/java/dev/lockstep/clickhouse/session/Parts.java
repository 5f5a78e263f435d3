package dev.lockstep.clickhouse.session;

import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.events.RelationName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;

/** What a table's parts, active or not, tell about the inserts into it. */
record Parts(List<Part> all) {
    /** A part of level 0 stays listed for some minutes after it is merged. */
    private static final int REMEMBERED_SECONDS = 300;

    /** {@code inserted} is true for a part that no merge or mutation has made. */
    record Part(String partition, long lastBlock, boolean inserted, long ageSeconds) {}

    /** The sums are made here, because the server spends several times as long on planning them as on the listing. */
    static Map<RelationName, Parts> read(Server server, Set<RelationName> tables) throws WarehouseException {
        Map<RelationName, Parts> found = new HashMap<>();
        for (List<String> row : server.rows("SELECT database, table, partition_id, max_block_number, level,"
                + " data_version = min_block_number, now() - modification_time FROM system.parts WHERE "
                + Sql.about(tables, "table"))) {
            found.computeIfAbsent(new RelationName("", row.get(0), row.get(1)), table -> new Parts(new ArrayList<>()))
                    .all()
                    .add(new Part(
                            row.get(2),
                            Long.parseLong(row.get(3)),
                            row.get(4).equals("0") && row.get(5).equals("1"),
                            Long.parseLong(row.get(6))));
        }
        return found;
    }

    /** Grows with every insert: block numbers only grow, and merges keep them. A replicated table's start at 0. */
    long blocks() {
        Map<String, Long> last = new HashMap<>();
        all.forEach(part -> last.merge(part.partition(), part.lastBlock() + 1, Math::max));
        return last.values().stream().mapToLong(Long::longValue).sum();
    }

    /** Whether inserts have been coming, and the next is not yet overdue. */
    boolean busy() {
        Map<String, Integer> inserts = new HashMap<>();
        LongSummaryStatistics ages = new LongSummaryStatistics();
        for (Part part : all) {
            if (part.inserted() && part.ageSeconds() < REMEMBERED_SECONDS) {
                inserts.merge(part.partition(), 1, Integer::sum);
                ages.accept(part.ageSeconds());
            }
        }
        int most = inserts.values().stream().max(Integer::compare).orElse(0);
        return most >= 3 && ages.getMin() <= 2 + 2.0 * (ages.getMax() - ages.getMin()) / (most - 1);
    }
}
