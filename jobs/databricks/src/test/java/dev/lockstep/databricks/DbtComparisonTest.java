package dev.lockstep.databricks;

import static dev.lockstep.databricks.Fixtures.check;
import static dev.lockstep.databricks.Fixtures.foreignKey;
import static dev.lockstep.databricks.Fixtures.incremental;
import static dev.lockstep.databricks.Fixtures.primaryKey;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.report.Report;
import dev.lockstep.core.testing.Deployments;
import dev.lockstep.core.testing.Models;
import dev.lockstep.embedded.WarehouseControl;
import dev.lockstep.embedded.WarehouseControl.Received;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.ModelResult;
import dev.lockstep.events.Outcome;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** dbt-databricks' statements and Lockstep's, on the same warehouse with the same settings. */
class DbtComparisonTest {
    private static final String ROWS = "select 1 as id, 2 as parent";

    private final Bench bench = Bench.standIn();
    private final WarehouseControl control = Bench.control();

    @AfterEach
    void calmDown() {
        control.reset();
    }

    @Test
    void dbtDropsAndAddsEveryKeyLosesForeignKeysAndMissesTablesThatExist() throws Exception {
        String schema = seeded(24);
        control.overlappingDdlFails(true);
        control.clearStatements();

        // Version 1.11.5 sends the ALTERs after the MERGE, and before it with use_materialization_v2.
        List<String> errors = bench.inThreads(24, model -> {
            String table = schema + ".m" + model;
            String merge =
                    "MERGE INTO %s AS t USING (%s) AS s ON s.id <=> t.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"
                            .formatted(table, ROWS);
            String drop = "ALTER TABLE %s DROP CONSTRAINT m%d_pk CASCADE".formatted(table, model);
            String add = "ALTER TABLE %s ADD PRIMARY KEY (id)".formatted(table);
            return model % 2 == 0 ? List.of(merge, drop, add) : List.of(drop, add, merge);
        });

        assertThat(errors).isNotEmpty().allMatch(error -> error.contains("TABLE_OR_VIEW_NOT_FOUND"));
        assertThat(bench.tables(schema)).hasSize(24);
        assertThat(sent("ALTER")).hasSizeGreaterThanOrEqualTo(24);
        bench.sql("ALTER TABLE %s.m0 DROP CONSTRAINT IF EXISTS m0_pk CASCADE".formatted(schema));
        assertThat(bench.keys(schema)).doesNotContain("m1_m0_fk");
    }

    @Test
    void lockstepAdoptsTheSameTablesAndThenSendsNoDdl() throws Exception {
        int count = Boolean.getBoolean(Bench.LONG) ? 1791 : 100;
        String schema = seeded(count);
        List<String> keys = bench.keys(schema);
        List<ModelDefinition> models = IntStream.range(0, count)
                .mapToObj(model -> keyed(schema, model).build())
                .toList();
        control.overlappingDdlFails(true);
        control.clearStatements();

        Report adoption = bench.deploy(Deployments.apply(models));
        assertThat(adoption.models()).extracting(ModelResult::getOutcome).containsOnly(Outcome.ADOPTED);
        assertThat(adoption.statements())
                .hasSize(count)
                .allMatch(sql -> sql.contains("SET TBLPROPERTIES ('lockstep.mark'"));
        assertThat(control.statements())
                .extracting(Received::error)
                .allMatch(error -> error == null || error.isEmpty());

        control.clearStatements();
        assertThat(bench.deploy(Deployments.apply(models)).statements()).isEmpty();
        assertThat(sent("(?!SELECT|DESCRIBE)")).isEmpty();

        control.clearStatements();
        bench.deploy(Deployments.run(models));
        assertThat(sent("(?!SELECT|DESCRIBE)")).hasSize(count).allMatch(sql -> sql.startsWith("MERGE"));
        assertThat(sent("(?!MERGE)")).hasSizeLessThanOrEqualTo(count + 10);
        assertThat(bench.keys(schema)).isEqualTo(keys).hasSize(count + 1);
    }

    @Test
    void realChangesToAHundredModelsNeverOverlapAndTheirNextRunStaysWithinThreeMoreStatements() throws Exception {
        String schema = seeded(100);
        List<ModelDefinition> models = IntStream.range(0, 100)
                .mapToObj(model -> keyed(schema, model)
                        .config("on_schema_change", "append_new_columns")
                        .config("zorder", "parent")
                        .config("databricks_tags", Map.of("team", "shop"))
                        .build())
                .toList();
        control.overlappingDdlFails(true);
        control.clearStatements();

        bench.deploy(Deployments.apply(models));
        assertThat(sent("ALTER.*SET TAGS")).hasSize(100);
        assertThat(control.statements())
                .extracting(Received::error)
                .allMatch(error -> error == null || error.isEmpty());

        control.clearStatements();
        bench.deploy(Deployments.run(models));
        assertThat(sent("MERGE")).hasSize(100);
        assertThat(sent("OPTIMIZE")).hasSize(100);
        assertThat(sent("(?!MERGE)")).hasSizeLessThanOrEqualTo(210);
    }

    @Test
    void dbtShowsReadersAnEmptyTableAndLockstepOnlyWholeVersionsOfOneTable() throws Exception {
        String table = bench.schema() + ".orders";
        String count = "SELECT count(*) FROM " + table;
        bench.sql("CREATE TABLE " + table + " AS SELECT id, 1 AS n FROM range(10)");
        try (Poller reader = new Poller(bench, count)) {
            bench.sql("CREATE OR REPLACE TABLE " + table + " (id BIGINT NOT NULL, n INT, PRIMARY KEY (id))");
            // However long dbt's query takes, this is what readers get meanwhile.
            reader.awaitSeeing("0");
            bench.sql("INSERT INTO " + table + " BY NAME SELECT id, 1 AS n FROM range(20)");
        }
        List<String> id = bench.column("DESCRIBE DETAIL " + table, "id");
        int versions = bench.sql("DESCRIBE HISTORY " + table).size();

        try (Poller reader = new Poller(bench, count)) {
            reader.awaitSeeing("20");
            bench.deploy(Deployments.run(orders(table, "select id, 1 as n from range(30)")));
            reader.awaitSeeing("30");
            Report broken =
                    bench.attempt(Deployments.run(orders(table, "select id - 5 as id, 'x' as n from range(99)")));
            assertThat(broken.model("orders").getReason()).contains("rows break CHECK (id >= 0)");
            bench.deploy(Deployments.run(orders(table, "select id, 'x' as n from range(40)")));
            reader.awaitSeeing("40");

            assertThat(reader.seen()).containsExactly("20", "30", "40");
        }
        assertThat(bench.column("DESCRIBE DETAIL " + table, "id")).isEqualTo(id).doesNotContainNull();
        assertThat(bench.sql("DESCRIBE HISTORY " + table)).hasSizeGreaterThan(versions + 2);
        assertThat(bench.deploy(Deployments.apply(orders(table, "select id, 'x' as n from range(40)")))
                        .statements())
                .isEmpty();
    }

    private static ModelDefinition orders(String table, String sql) {
        return Models.table(table, sql)
                .config("constraints", List.of(primaryKey("id"), check("id >= 0")))
                .build();
    }

    /** The model's key has no name, as in the report. The second model refers to the first. */
    private static Models keyed(String schema, int model) {
        return incremental(schema + ".m" + model, ROWS, ROWS)
                .config("unique_key", "id")
                .config(
                        "constraints",
                        model == 1
                                ? List.of(primaryKey("id"), foreignKey("parent", "m0", "id"))
                                : List.of(primaryKey("id")));
    }

    /** Tables as dbt leaves them, with the names that the server gives their keys. */
    private String seeded(int count) throws Exception {
        String schema = bench.hollowSchema();
        assertThat(bench.inThreads(
                        count,
                        model -> List.of("CREATE TABLE %s.m%d (id INT NOT NULL, parent INT, PRIMARY KEY (id))"
                                .formatted(schema, model))))
                .isEmpty();
        bench.sql("ALTER TABLE %1$s.m1 ADD FOREIGN KEY (parent) REFERENCES %1$s.m0 (id)".formatted(schema));
        assertThat(bench.keys(schema)).contains("m0_pk", "m1_m0_fk");
        return schema;
    }

    private List<String> sent(String start) {
        return control.statements().stream()
                .map(Received::sql)
                .filter(sql -> sql.matches("(?s)" + start + ".*"))
                .toList();
    }
}
