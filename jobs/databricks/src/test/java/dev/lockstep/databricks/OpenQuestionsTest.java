package dev.lockstep.databricks;

import static dev.lockstep.databricks.Fixtures.check;
import static dev.lockstep.databricks.Fixtures.column;
import static dev.lockstep.databricks.Fixtures.incremental;
import static dev.lockstep.databricks.Fixtures.primaryKey;
import static dev.lockstep.databricks.Fixtures.with;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.testing.Deployments;
import dev.lockstep.core.testing.Models;
import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.Outcome;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;

/**
 * What Databricks does not document. Each test asserts what Lockstep depends on, and prints the answers that it does
 * not depend on. They say something new only on a real workspace.
 */
@EnabledIf("wanted")
class OpenQuestionsTest {
    private final Bench bench = Bench.any();
    private final String schema = bench.schema();

    static boolean wanted() {
        return Boolean.getBoolean(Bench.LONG) || System.getenv("LOCKSTEP_DATABRICKS_HOST") != null;
    }

    @Test
    void incomingForeignKeysOutliveAReplaceOrAreRestored() {
        bench.deploy(Deployments.apply(parent("select 1 as id, 1 as a")));
        sql("CREATE TABLE %1$s.child (id INT, CONSTRAINT child_fk FOREIGN KEY (id) REFERENCES %1$s.parent (id))");

        List<String> statements = bench.deploy(Deployments.apply(parent("select 1 as id, 'b' as b")))
                .statements();

        assertThat(bench.keys(schema)).containsExactly("child_fk", "parent_pk");
        report(
                "CREATE OR REPLACE drops incoming keys",
                () -> statements.stream().anyMatch(sql -> sql.contains("ADD CONSTRAINT `child_fk`")));
        report("keys after RENAME", () -> keysAfter("ALTER TABLE %1$s.parent RENAME TO %1$s.moved"));
        report("what outlives a DEEP CLONE", this::cloneOverMoved);
        report("keys after DROP", () -> keysAfter("DROP TABLE %s.moved"));
        report(
                "a CHECK as a property of CREATE OR REPLACE",
                () -> sql(
                        "CREATE OR REPLACE TABLE %s.checked TBLPROPERTIES ('delta.constraints.c' = 'id > 0') AS SELECT 0 AS id"));
    }

    @Test
    void anOverwriteReplacesRowsThatTheFilterHidesAndPoliciesReadBack() {
        sql("CREATE FUNCTION %s.hide(v STRING, id BIGINT) RETURNS STRING RETURN '*'");
        sql("CREATE FUNCTION %s.even(id BIGINT) RETURNS BOOLEAN RETURN id %% 2 = 0");
        bench.deploy(Deployments.apply(filtered("select id, 'a' as email from range(4)")));
        ModelDefinition model = filtered("select id, 'b' as email from range(10, 12)");

        bench.deploy(Deployments.apply(model));

        assertThat(bench.deploy(Deployments.apply(model)).statements()).isEmpty();
        assertThat(sql("SELECT * FROM %s.filtered")).containsExactly("10,*");
        for (String view : List.of("column_masks", "row_filters")) {
            report(
                    view,
                    () -> bench.withHeader(
                            "SELECT * FROM system.information_schema." + view + " WHERE table_name = 'filtered'"));
        }
        report(
                "an evolving overwrite under policies",
                () -> sql(
                        "INSERT WITH SCHEMA EVOLUTION OVERWRITE %s.filtered BY NAME SELECT id, 'b' AS email, 1 AS n FROM range(10, 12)"));
        report("a constant argument of a mask", () -> {
            sql("ALTER TABLE %1$s.filtered ALTER COLUMN email SET MASK %1$s.hide USING COLUMNS (7)");
            return sql("DESCRIBE TABLE EXTENDED %s.filtered AS JSON");
        });
        sql("ALTER TABLE %s.filtered DROP ROW FILTER");
        assertThat(sql("SELECT id FROM %s.filtered ORDER BY 1")).containsExactly("10", "11");
    }

    @Test
    void checksUniqueAndRelyReadBackWithoutAMark() {
        ModelDefinition model = Models.table(
                        schema + ".keyed", "select 1 as id, timestamp'2020-01-01' as at, 'a' as code")
                .config(
                        "constraints",
                        List.of(
                                with(primaryKey("id", "at"), "expression", "RELY"),
                                Map.of("type", "unique", "columns", "code"),
                                check("(ABS(`id`)!=0 and code in (\"a\",'B'))")))
                .build();
        bench.deploy(Deployments.apply(model));
        String altered = "SELECT last_altered FROM system.information_schema.tables WHERE table_name = 'keyed'";
        List<String> before = sql(altered);
        sql("ALTER TABLE %s.keyed SET TAGS ('a' = 'b')");
        report("a tag moves last_altered", () -> !sql(altered).equals(before));
        sql("ALTER TABLE %s.keyed UNSET TBLPROPERTIES ('lockstep.mark')");

        assertThat(bench.deploy(Deployments.apply(model)).model("keyed").getOutcome())
                .isEqualTo(Outcome.ADOPTED);
        report("TIMESERIES", () -> {
            sql("CREATE TABLE %s.series (id INT, at TIMESTAMP, PRIMARY KEY (id, at TIMESERIES))");
            return sql("SHOW CREATE TABLE %s.series");
        });
    }

    @Test
    void historyShowsTheLabelOfAnAppend() throws Exception {
        ModelDefinition model = incremental(schema + ".events", "select 1 as id", "select 2 as id")
                .config("incremental_strategy", "append")
                .build();
        bench.deploy(Deployments.run(model));

        bench.deploy(Deployments.run(model));

        assertThat(bench.column("DESCRIBE HISTORY " + schema + ".events", "operationParameters"))
                .anyMatch(text -> text.contains("lockstep batch "));
    }

    private ModelDefinition parent(String sql) {
        return Models.table(schema + ".parent", sql)
                .config("constraints", List.of(with(primaryKey("id"), "name", "parent_pk")))
                .build();
    }

    private ModelDefinition filtered(String sql) {
        return Models.table(schema + ".filtered", sql)
                .config("row_filter", Map.of("function", "even", "columns", List.of("id")))
                .with(model -> model.setColumns(List.of(
                        column("email", "", Map.of("column_mask", Map.of("function", "hide", "using_columns", "id"))))))
                .build();
    }

    private Map<String, Object> cloneOverMoved() throws WarehouseException {
        sql("CREATE TABLE %s.source AS SELECT 1 AS id");
        sql("ALTER TABLE %s.source ADD CONSTRAINT of_source CHECK (id > 0)");
        sql("ALTER TABLE %s.moved ADD CONSTRAINT of_target CHECK (id < 9)");
        sql("ALTER TABLE %s.moved SET TAGS ('team' = 'shop')");
        sql("GRANT SELECT ON TABLE %s.moved TO `account users`");
        String detail = "DESCRIBE DETAIL " + schema + ".moved";
        List<String> id = bench.column(detail, "id");

        Map<String, Object> left = new LinkedHashMap<>();
        left.put("keys", keysAfter("CREATE OR REPLACE TABLE %1$s.moved DEEP CLONE %1$s.source"));
        left.put("id", bench.column(detail, "id").equals(id));
        left.put(
                "checks",
                sql("SHOW TBLPROPERTIES %s.moved").stream()
                        .filter(row -> row.startsWith("delta.constraints."))
                        .toList());
        left.put(
                "tags",
                sql("SELECT tag_name FROM system.information_schema.table_tags"
                        + " WHERE concat(catalog_name, '.', schema_name) = '%s' AND table_name = 'moved'"));
        left.put("grants", sql("SHOW GRANTS ON TABLE %s.moved"));
        return left;
    }

    private List<String> keysAfter(String statement) {
        sql(statement);
        return bench.keys(schema);
    }

    private List<String> sql(String statement) {
        return bench.sql(statement.formatted(schema));
    }

    private static void report(String question, Callable<Object> answer) {
        try {
            System.out.println(question + ": " + answer.call());
        } catch (Exception refused) {
            System.out.println(question + ": refused, " + refused.getMessage());
        }
    }
}
