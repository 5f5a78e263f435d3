package dev.lockstep.localwarehouse;

import static dev.lockstep.localwarehouse.Warehouse.SHARED;
import static dev.lockstep.localwarehouse.Warehouse.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The statements that dbt-databricks sends must do here the harm that its users report. */
class DbtReplayTest {
    private final ExecutorService threads = Executors.newFixedThreadPool(8);

    @AfterEach
    void stop() throws Exception {
        threads.shutdownNow();
        SHARED.control("reset", Map.of());
    }

    @Test
    void anUnnamedKeyIsDroppedOnEveryRunAndTakesForeignKeysWithIt() throws Exception {
        SHARED.control("hollow", Map.of("schema", "main.churn"));
        try (Connection dbt = SHARED.connect("dbt")) {
            run(
                    dbt,
                    "CREATE TABLE churn.customers (id INT, PRIMARY KEY (id))",
                    "CREATE TABLE churn.orders (customer INT REFERENCES churn.customers)");
            for (int round = 0; round < 2; round++) {
                List<String> found = run(
                        dbt,
                        "SELECT constraint_name FROM main.information_schema.key_column_usage"
                                + " WHERE table_schema = 'churn' AND table_name = 'customers'");
                // The model's key has no name, so dbt sees a difference from this one.
                assertThat(found).containsExactly("customers_pk");
                run(dbt, incrementalRun("churn", "customers"));
            }
            assertThat(
                            run(
                                    dbt,
                                    "SELECT constraint_name FROM information_schema.table_constraints WHERE table_schema = 'churn'"))
                    .containsExactly("customers_pk");
        }
    }

    @Test
    void eightThreadsGetNotFoundOnTablesThatExistAndOneThreadDoesNot() throws Exception {
        SHARED.control("hollow", Map.of("schema", "main.overlap"));
        List<String> models = IntStream.range(0, 32).mapToObj(i -> "model_" + i).toList();
        try (Connection dbt = SHARED.connect("dbt")) {
            for (String model : models) {
                run(dbt, "CREATE TABLE overlap." + model + " (id INT, PRIMARY KEY (id))");
            }
        }
        SHARED.control("overlapping-ddl", Map.of("fails", true));
        SHARED.control("delay", Map.of("pattern", "^ALTER", "time", Duration.ofMillis(20)));
        assertThat(failures(models)).isEmpty();

        SHARED.control("delay", Map.of("pattern", "^ALTER", "time", Duration.ofMillis(300)));
        List<Callable<List<String>>> shares = IntStream.range(0, 8)
                .<Callable<List<String>>>mapToObj(i -> () -> failures(models.subList(i * 4, i * 4 + 4)))
                .toList();
        List<String> failures = new ArrayList<>();
        for (Future<List<String>> share : threads.invokeAll(shares)) {
            failures.addAll(share.get());
        }
        assertThat(failures).isNotEmpty().allMatch(message -> message.contains("TABLE_OR_VIEW_NOT_FOUND"));
        try (Connection dbt = SHARED.connect("dbt")) {
            assertThat(run(dbt, "SHOW TABLES IN overlap")).hasSameSizeAs(models);
        }
    }

    @Test
    void createThenInsertShowsAnEmptyTableAndLeavesItOnFailure() throws Exception {
        try (Connection dbt = SHARED.connect("dbt");
                Connection reader = SHARED.connect("dbt")) {
            run(dbt, "CREATE SCHEMA emptied", "CREATE TABLE emptied.t AS SELECT 1 AS id");
            run(dbt, "CREATE OR REPLACE TEMPORARY VIEW t__dbt_tmp AS SELECT CAST(NULL AS INT) AS id");
            assertThat(run(reader, "SELECT count(*) FROM emptied.t")).containsExactly("1");
            run(dbt, "CREATE OR REPLACE TABLE emptied.t (id INT NOT NULL) USING DELTA");
            assertThat(run(reader, "SELECT count(*) FROM emptied.t")).containsExactly("0");
            assertThatThrownBy(() -> run(dbt, "INSERT INTO emptied.t BY NAME SELECT * FROM t__dbt_tmp"))
                    .hasMessageContaining("DELTA_NOT_NULL_CONSTRAINT_VIOLATED");
            assertThat(run(reader, "SELECT count(*) FROM emptied.t")).containsExactly("0");
        }
    }

    @Test
    void theRenameSwapLosesTheNameForAMomentAndTheIdentityForGood() throws Exception {
        SHARED.control("hollow", Map.of("schema", "main.swapped"));
        try (Connection dbt = SHARED.connect("dbt")) {
            run(dbt, "USE swapped", "CREATE TABLE t (id INT)", "CREATE TABLE t__dbt_stg (id INT)");
            String id = tableId(dbt, "t");
            run(dbt, "ALTER TABLE t RENAME TO t__dbt_backup");
            assertThatThrownBy(() -> run(dbt, "SELECT * FROM t")).hasMessageContaining("TABLE_OR_VIEW_NOT_FOUND");
            run(dbt, "ALTER TABLE t__dbt_stg RENAME TO t", "DROP TABLE t__dbt_backup");
            assertThat(tableId(dbt, "t")).isNotEqualTo(id);
        }
    }

    @Test
    void singleCommitsShowAPollingReaderOnlyWholeVersionsOfOneTable() throws Exception {
        Set<String> seen = ConcurrentHashMap.newKeySet();
        try (Connection writer = SHARED.connect("dbt");
                Connection reader = SHARED.connect("dbt")) {
            run(writer, "CREATE SCHEMA whole", "CREATE TABLE whole.t AS SELECT 1 AS version FROM range(3)");
            String id = tableId(writer, "whole.t");
            Future<List<String>> writes = threads.submit(() -> run(
                    writer,
                    "CREATE OR REPLACE TABLE whole.t AS SELECT 2 AS version FROM range(3)",
                    "INSERT OVERWRITE whole.t SELECT 3 FROM range(3)"));
            await().atMost(Duration.ofMinutes(2))
                    .pollInterval(Duration.ofMillis(10))
                    .until(() -> {
                        seen.addAll(run(reader, "SELECT count(*), sum(version) FROM whole.t"));
                        return seen.contains("3|9");
                    });
            writes.get();
            assertThat(seen).isSubsetOf("3|3", "3|6", "3|9");
            assertThat(tableId(writer, "whole.t")).isEqualTo(id);
            assertThat(run(writer, "DESCRIBE HISTORY whole.t")).hasSize(3);
        }
    }

    private static String[] incrementalRun(String schema, String model) {
        String table = "`main`.`" + schema + "`.`" + model + "`";
        return new String[] {
            "CREATE OR REPLACE TEMPORARY VIEW `" + model + "__dbt_tmp` AS SELECT 1 AS id",
            "ALTER TABLE " + table + " DROP CONSTRAINT " + model + "_pk CASCADE",
            "ALTER TABLE " + table + " ADD PRIMARY KEY (id)",
            "MERGE INTO " + table + " AS DBT_INTERNAL_DEST USING `" + model + "__dbt_tmp` AS DBT_INTERNAL_SOURCE"
                    + " ON DBT_INTERNAL_SOURCE.id <=> DBT_INTERNAL_DEST.id"
                    + " WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"
        };
    }

    private static List<String> failures(List<String> models) throws SQLException {
        List<String> failures = new ArrayList<>();
        try (Connection dbt = SHARED.connect("dbt")) {
            for (String model : models) {
                try {
                    run(dbt, incrementalRun("overlap", model));
                } catch (SQLException e) {
                    failures.add(e.getMessage());
                }
            }
        }
        return failures;
    }

    private static String tableId(Connection connection, String table) throws SQLException {
        return run(connection, "DESCRIBE DETAIL " + table).get(0).split("\\|")[1];
    }
}
