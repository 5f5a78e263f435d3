package dev.lockstep.databricks;

import static dev.lockstep.databricks.Fixtures.check;
import static dev.lockstep.databricks.Fixtures.incremental;
import static dev.lockstep.databricks.Fixtures.masked;
import static dev.lockstep.databricks.Fixtures.tested;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.model.Secrets;
import dev.lockstep.core.report.Report;
import dev.lockstep.core.testing.Deployments;
import dev.lockstep.core.testing.LocalPipeline;
import dev.lockstep.core.testing.Models;
import dev.lockstep.events.ColumnDefinition;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.Outcome;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** What becomes of rows, on Spark and Delta. */
class RowsTest {
    private final Bench bench = Bench.standIn();

    @Test
    void anIncrementalIsTestedAsItWouldBecomeAndTheMessageShowsTheRows() {
        String schema = bench.schema();
        String table = schema + ".events";
        bench.deploy(Deployments.run(appendingUnique(table, 0)));

        String reason = bench.attempt(Deployments.run(appendingUnique(table, 1)))
                .model("events")
                .getReason();

        assertThat(reason).contains("test unique_id failed with 1 offending row");
        assertThat(bench.sql(reason.substring(reason.indexOf("SELECT")))).containsExactly("1,2");
        assertThat(bench.tables(schema)).containsExactly("events");
        bench.deploy(Deployments.run(appendingUnique(table, 2)));
        assertThat(bench.sql("SELECT id FROM " + table + " ORDER BY 1")).containsExactly("1", "2");
    }

    @Test
    void maskedValuesAreNeitherExposedNorPublishedInTheirMaskedForm() {
        String schema = bench.schema();
        Bench analyst = Bench.as("analyst", Map.of());
        bench.sql("CREATE FUNCTION %s.hide(v STRING) RETURNS STRING RETURN if(current_user() = 'auditor', v, '***')"
                .formatted(schema));
        try (LocalPipeline pipeline = new LocalPipeline(bench.profile())) {
            Bench.succeeded(
                    pipeline.deploy(Deployments.apply(people(schema, "select 1 as id, 'ann' as email, 0 as old"))));
            assertThat(analyst.sql("SELECT email FROM " + schema + ".people")).containsExactly("***");

            ModelDefinition stricter = people(schema, "select 1 as id, 'ann' as email, 0 as old");
            stricter.getConfig().put("constraints", Models.json(List.of(check("id > 1"))));
            assertThat(pipeline.deploy(Deployments.apply(stricter))
                            .model("people")
                            .getReason())
                    .contains("rows break CHECK (id > 1)");

            Report broken =
                    pipeline.deploy(Deployments.apply(people(schema, "select -1 as id, 'eve' as email, 0 as old")));
            assertThat(broken.model("people").getReason())
                    .contains("rows break CHECK (id > 0)")
                    .doesNotContain("eve");
            Report reshaped = Bench.succeeded(
                    pipeline.deploy(Deployments.apply(people(schema, "select 2 as id, 'bob' as email"))));
            assertThat(reshaped.statements())
                    .noneMatch(sql -> sql.contains("__lockstep_") || sql.contains("DROP MASK"));
        }
        assertThat(analyst.sql("SELECT * FROM " + schema + ".people")).containsExactly("2,***");
        assertThat(Bench.as("auditor", Map.of()).sql("SELECT * FROM " + schema + ".people"))
                .containsExactly("2,bob");
    }

    @Test
    void settingsReachTheModelAloneAndSecretsAndValuesStayOutOfTheLog() {
        String schema = bench.schema();
        Bench salted = Bench.as(Bench.DEPLOYER, Map.of("SALT", "pepper-4711"));
        String salt = "'" + Secrets.placeholder("SALT") + "'";
        ModelDefinition lenient = Models.table(
                        schema + ".lenient", "select cast(" + salt + " as int) as n, step from range(1)")
                .config("sql_header", "DECLARE step INT DEFAULT 7;")
                .config("query_tags", "{\"team\": \"shop\"}")
                .with(model -> model.setPreHooks(List.of("SET ANSI_MODE = false")))
                .build();
        ModelDefinition strict = Models.table(
                        schema + ".strict", "select cast(concat('row-', id + 99) as int) as n from range(1)")
                .parents(schema + ".lenient")
                .build();
        ModelDefinition view = Models.view(schema + ".salted", "select " + salt + " as salt")
                .config("databricks_tags", Map.of("salt", Secrets.placeholder("SALT")))
                .build();

        try (LocalPipeline pipeline = new LocalPipeline(salted.profile())) {
            assertThat(pipeline.deploy(Deployments.apply(lenient, strict, view))
                            .model("strict")
                            .getReason())
                    .contains("CAST_INVALID_INPUT");
            assertThat(pipeline.deploy(Deployments.apply(lenient, view)).statements())
                    .isEmpty();
            assertThat(pipeline.log().toString()).doesNotContain("pepper-4711", "row-99");
        }
        assertThat(bench.sql("SELECT * FROM %1$s.lenient, %1$s.salted".formatted(schema)))
                .containsExactly("null,7,pepper-4711");
    }

    @Test
    void everyKindOfTypeReadsBackAsItsQueryGivesIt() {
        String wide = IntStream.range(0, 30)
                .mapToObj(field -> "1 as f" + field)
                .collect(Collectors.joining(", ", "struct(", ")"));
        ModelDefinition model =
                Models.table(bench.schema() + ".types", """
                select 1Y as a, 1S as b, 1L as c, 1.5F as d, 1.50 as e, true as f, date'2020-01-01' as g,
                  timestamp'2020-01-01' as h, timestamp_ntz'2020-01-01' as i, x'00' as j, array(map('k', 1D)) as k,
                  named_struct('Up', 1, 'in', array('')) as l, %s as m""".formatted(wide)).build();
        bench.deploy(Deployments.apply(model));

        assertThat(bench.deploy(Deployments.run(model)).statements())
                .singleElement()
                .asString()
                .startsWith("INSERT OVERWRITE");
    }

    @Test
    void anEnforcedContractIsCheckedInTheWarehousesOwnSpelling() {
        String table = bench.hollowSchema() + ".priced";
        Models model = Models.table(table, "select 1.5 as price, 1 as id")
                .config("contract", Map.of("enforced", true))
                .with(builder -> builder.setColumns(List.of(
                        new ColumnDefinition("id", "", "INTEGER", Map.of()),
                        new ColumnDefinition("price", "", "numeric(10, 2)", Map.of()))));

        assertThat(bench.deploy(Deployments.apply(model.build())).statements())
                .singleElement()
                .asString()
                .contains("SELECT `id`, CAST(`price` AS decimal(10,2))");
        model.with(builder -> builder.setColumns(List.of(
                new ColumnDefinition("id", "", "int", Map.of()),
                new ColumnDefinition("price", "", "decimal(18,4)", Map.of()))));
        assertThat(bench.deploy(Deployments.apply(model.build()))
                        .model("priced")
                        .getReason())
                .contains("column price changed");
        model.with(builder -> builder.setSql("select 1L as id, 2 as extra"));
        assertThat(bench.attempt(Deployments.apply(model.build()))
                        .model("priced")
                        .getReason())
                .contains("extra is not in the contract", "id is bigint, not int", "price is missing");
    }

    @Test
    void aCollationAndALengthReadBackAndTheirChangeIsApplied() {
        String schema = bench.hollowSchema();
        bench.sql("CREATE TABLE %s.codes (code VARCHAR(5))".formatted(schema));
        for (String collation : List.of("UTF8_LCASE", "UNICODE")) {
            String select = "select 'a' collate " + collation + " as code";
            List<ModelDefinition> models = List.of(
                    Models.table(schema + ".names", select).build(),
                    incremental(schema + ".codes", "select 'a' as code", "select 'a' as code")
                            .config("on_schema_change", "sync_all_columns")
                            .config("contract", Map.of("enforced", true))
                            .with(Fixtures.contract("code", "varchar(" + (20 - collation.length()) + ")"))
                            .build());
            bench.deploy(Deployments.apply(models));

            assertThat(bench.sql("DESCRIBE %s.names".formatted(schema)))
                    .containsExactly("code,string collate " + collation + ",null");
            assertThat(bench.sql("DESCRIBE %s.codes".formatted(schema)))
                    .containsExactly("code,varchar(" + (20 - collation.length()) + "),null");
            assertThat(bench.deploy(Deployments.apply(models)).statements()).isEmpty();
        }
    }

    @Test
    void columnsAreTakenForGrantedUntilTheSourceChangesThem() {
        String schema = bench.schema();
        bench.sql(
                "CREATE VIEW %s.source AS SELECT 1 AS id, 'a' AS code, struct(1.5 AS Price) AS part".formatted(schema));
        String select = "select * from " + schema + ".source";
        ModelDefinition model = incremental(schema + ".events", select, select)
                .config("incremental_strategy", "append")
                .config("on_schema_change", "append_new_columns")
                .build();
        bench.deploy(Deployments.run(model));
        Bench.control().clearStatements();

        bench.deploy(Deployments.run(model));
        assertThat(Bench.control().statements())
                .noneMatch(statement -> statement.sql().startsWith("DESCRIBE QUERY"));

        bench.sql(
                "CREATE OR REPLACE VIEW %s.source AS SELECT 2 AS id, 7 AS added, 'b' AS code, struct(1.5 AS Price) AS part WHERE false"
                        .formatted(schema));
        assertThat(bench.deploy(Deployments.run(model)).model("events").getReason())
                .contains("column added added");
        assertThat(bench.sql("SELECT id, added FROM " + schema + ".events")).containsExactly("1,null", "1,null");
    }

    @Test
    void aTableIsMadeAtItsLocationStaysThereAndMovesOnlyOnceApproved() throws Exception {
        String table = bench.hollowSchema() + ".orders";
        Models model = Models.table(table, "select 1 as id").config("location_root", "s3://lake/a/");
        bench.deploy(Deployments.apply(model.build()));
        assertThat(bench.deploy(Deployments.apply(model.build())).statements()).isEmpty();
        bench.deploy(Deployments.apply(
                model.with(builder -> builder.setSql("select 'a' as id")).build()));
        assertThat(bench.column("DESCRIBE DETAIL " + table, "location")).containsExactly("s3://lake/a/orders");
        assertThat(bench.deploy(Deployments.apply(
                                Models.table(table, "select 'a' as id").build()))
                        .model("orders")
                        .getNotes())
                .anyMatch(note -> note.contains("stays an external table at s3://lake/a/orders"));

        try (LocalPipeline pipeline = new LocalPipeline(bench.profile())) {
            Report held = pipeline.deploy(Deployments.apply(
                    model.config("include_full_name_in_path", true).build()));
            assertThat(held.model("orders").getOutcome()).isEqualTo(Outcome.HELD);
            Bench.succeeded(pipeline.approve(held.id()));
        }
        assertThat(bench.column("DESCRIBE DETAIL " + table, "location"))
                .containsExactly("s3://lake/a/" + table.replace('.', '/'));
    }

    @Test
    void aValueLongerThanTheContractAllowsIsNotPublished() {
        String schema = bench.schema();
        ModelDefinition model = Models.table(schema + ".codes", "select repeat('x', id + 3) as code from range(1)")
                .config("contract", Map.of("enforced", true))
                .with(Fixtures.contract("code", "varchar(2)"))
                .build();

        assertThat(bench.attempt(Deployments.apply(model)).model("codes").getReason())
                .contains("length(rtrim(`code`)) <= 2");
        assertThat(bench.tables(schema)).isEmpty();
    }

    @Test
    @EnabledIfSystemProperty(named = Bench.LONG, matches = "true")
    void columnsFollowTheQueryAndAViewBecomesATableOnceApproved() {
        String schema = bench.schema();
        String table = schema + ".grows";
        bench.deploy(Deployments.apply(Models.view(table, "select 1 as id").build()));
        try (LocalPipeline pipeline = new LocalPipeline(bench.profile())) {
            Report held = pipeline.deploy(
                    Deployments.apply(Models.table(table, "select 1 as id").build()));
            assertThat(held.model("grows").getOutcome()).isEqualTo(Outcome.HELD);
            assertThat(Bench.succeeded(pipeline.approve(held.id()))
                            .model("grows")
                            .getOutcome())
                    .isEqualTo(Outcome.REBUILT);
        }
        bench.deploy(Deployments.apply(
                Models.table(table, "select 1 as id, 'a' as gone").build()));
        assertThat(bench.sql("SELECT * FROM " + table)).containsExactly("1,a");

        String batch = "select 5000000000 as id, 'b' as added";
        ModelDefinition synced = incremental(table, batch, batch)
                .config("unique_key", "id")
                .config("on_schema_change", "sync_all_columns")
                .build();
        bench.deploy(Deployments.run(synced));

        assertThat(bench.sql("SELECT * FROM " + table + " ORDER BY id")).containsExactly("1,null", "5000000000,b");
        assertThat(bench.deploy(Deployments.apply(synced)).statements()).isEmpty();
        assertThat(bench.tables(schema)).containsExactly("grows");
    }

    private static ModelDefinition appendingUnique(String table, int id) {
        return incremental(table, "select 1 as id", "select " + id + " as id")
                .config("incremental_strategy", "append")
                .with(tested("unique", "id"))
                .build();
    }

    private static ModelDefinition people(String schema, String sql) {
        return Models.table(schema + ".people", sql)
                .with(masked("email", "hide"))
                .with(tested("not_null", "email"))
                .config("constraints", List.of(check("id > 0")))
                .config("grants", Map.of("select", List.of("analyst", "auditor")))
                .build();
    }
}
