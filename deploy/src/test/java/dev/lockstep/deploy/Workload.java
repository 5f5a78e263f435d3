package dev.lockstep.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.admit.Deployment;
import dev.lockstep.core.testing.Deployments;
import dev.lockstep.core.testing.Models;
import dev.lockstep.deploy.rig.ClickHouse;
import dev.lockstep.events.Command;
import dev.lockstep.events.ModelDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Rounds of work in two schemas, in which a statement that is lost or repeated shows in the rows. In each round a batch
 * of events arrives, and one {@code run} appends it to an incremental model, rebuilds a table from that, catches up a
 * new materialized view and fills a new APPEND view.
 */
final class Workload {
    /** Is in the statements that move a batch, of which each round has at least two. */
    static final String SLOW = "sleepEachRow";

    private static final int BATCH = 100;
    private static final String NEWEST = "batch = (SELECT max(batch) FROM raw.events)";

    private final ClickHouse warehouse;
    private int round;

    Workload(ClickHouse warehouse) throws Exception {
        this.warehouse = warehouse;
        warehouse.sql("CREATE DATABASE raw");
        warehouse.sql("CREATE TABLE raw.events (batch UInt32, id UInt64) ENGINE = MergeTree ORDER BY id");
    }

    Deployment next(ModelDefinition... more) throws Exception {
        round++;
        warehouse.sql("INSERT INTO raw.events SELECT %d, %d + number FROM numbers(%d)"
                .formatted(round, round * BATCH, BATCH));
        // Slow enough for a fault to find it running. Nothing in it skips rows that it has written before.
        String batch = "SELECT batch, id FROM raw.events WHERE " + NEWEST + " AND " + SLOW + "(0.003) = 0";
        List<ModelDefinition> models = new ArrayList<>(List.of(more));
        models.add(sorted("incremental", "staging.events", batch, "raw.events")
                .config("incremental_strategy", "append")
                .with(model -> model.setIncrementalSql(batch))
                .build());
        models.add(sorted("table", "marts.events_copy", "SELECT batch, id FROM staging.events", "staging.events")
                .build());
        models.add(sorted("materialized_view", "marts.live_" + round, "SELECT batch, id FROM raw.events", "raw.events")
                .build());
        models.add(sorted("materialized_view", "staging.appended_" + round, batch, "raw.events")
                .config("refreshable", Map.of("interval", "EVERY 100 YEAR", "append", true))
                .build());
        return Deployments.of(options -> options.setCommand(Command.RUN).setWholeProject(false), models);
    }

    /** Checks all that every round so far has written, since a replaced owner may write late. */
    void check() throws Exception {
        assertRows("staging.events", 1, round);
        assertRows("marts.events_copy", 1, round);
        for (int each = 1; each <= round; each++) {
            assertRows("marts.live_" + each, 1, round);
            assertRows("staging.appended_" + each, each, each);
        }
    }

    /** Each event of those batches is there once, and no other. */
    private void assertRows(String relation, int first, int last) throws Exception {
        int rows = (last - first + 1) * BATCH;
        assertThat(warehouse.sql("SELECT count(), uniqExact(id), min(id), max(id) FROM " + relation))
                .as("the rows, distinct ids, first id and last id of %s after round %d", relation, round)
                .isEqualTo("%d\t%d\t%d\t%d".formatted(rows, rows, first * BATCH, (last + 1) * BATCH - 1));
    }

    private static Models sorted(String materialized, String relation, String sql, String parent) {
        return Models.of(materialized, relation, sql).parents(parent).config("order_by", "id");
    }
}
