package dev.lockstep.databricks.plan;

import static dev.lockstep.databricks.plan.Scene.sql;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.testing.Models;
import dev.lockstep.databricks.Fixtures;
import dev.lockstep.databricks.sql.Column;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.Plan;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Changes that show neither in the query's text nor in the names and kinds of its columns. */
class QuietChangesTest {
    private static Models model(String materialized) {
        return Models.of(materialized, "main.shop.users", "q")
                .with(model -> model.setIncrementalSql("q"))
                .config("unique_key", "code");
    }

    private static ModelDefinition hooked(String materialized, String hook) {
        return model(materialized)
                .with(model -> model.setPreHooks(List.of(hook)))
                .build();
    }

    private static Models bound(String materialized, String type) {
        return model(materialized).config("contract", Map.of("enforced", true)).with(Fixtures.contract("code", type));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            SET TIMEZONE = 'UTC'                  | SET TIMEZONE = 'Asia/Tokyo'           | true
            SET ANSI_MODE = true                  | SELECT 1                              | true
            DECLARE cut = 1                       | DECLARE cut = 2                       | true
            USE SCHEMA a                          | USE SCHEMA b                          | true
            CREATE TEMPORARY VIEW v AS SELECT 1   | CREATE TEMPORARY VIEW v AS SELECT 2   | true
            SET ANSI_MODE = true                  | set  ansi_mode=TRUE; -- strict        | false
            SET STATEMENT_TIMEOUT = 60            | SET STATEMENT_TIMEOUT = 600           | false
            SET QUERY_TAGS['run'] = 'a'           | SET QUERY_TAGS['run'] = 'b'           | false
            """)
    void aSessionHookCountsIfItCanChangeRows(String before, String after, boolean counts) {
        for (String materialized : List.of("view", "table", "incremental")) {
            Plan plan = new Scene()
                    .deployed(hooked(materialized, before), "code string")
                    .apply(hooked(materialized, after));

            assertThat(plan.getReason()).as(materialized).isEqualTo(counts ? "query changed" : "nothing changed");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            string                             | string collate UTF8_LCASE                | true
            array<string collate UNICODE>      | array<string collate UNICODE_CI>         | true
            varchar(5)                         | varchar(9)                               | true
            struct<string:char(2),b:char(3)>   | struct<string:char(2),b:varchar(3)>      | true
            string                             | string collate UTF8_BINARY               | false
            string collate UTF8_LCASE          | string collate SYSTEM.BUILTIN.utf8_lcase | false
            varchar(5)                         | string                                   | false
            string                             | varchar(5)                               | false
            """)
    void typesDifferInCollationAndInLengthsThatBothState(String before, String after, boolean differs) {
        assertThat(Shape.of(List.of(new Column("c", before)), List.of(new Column("c", after)))
                        .differs())
                .isEqualTo(differs);
    }

    @Test
    void aTablesDefaultCollationIsNoDifference() {
        ModelDefinition model = model("table").build();
        Scene scene =
                new Scene().deployed(model, "code string collate UTF8_LCASE").gives("code string");
        assertThat(scene.run(model).getReason()).isEqualTo("column code changed");

        scene.defaultCollation = " collate UTF8_LCASE";
        scene.deployed(model, "code string collate UTF8_LCASE").gives("code string");
        assertThat(sql(scene.run(model))).containsExactly("INSERT OVERWRITE users BY NAME q");
    }

    @Test
    void aLengthThatOnlyTheTableHasFollowsTheQueryAtTheNextRealRebuild() {
        ModelDefinition model = model("table").build();
        Scene scene = new Scene().deployed(model, "code varchar(5)").gives("code string");
        assertThat(sql(scene.run(model))).containsExactly("INSERT OVERWRITE users BY NAME q");

        scene.parents = "rebuilt";
        assertThat(sql(scene.apply(model))).singleElement().asString().startsWith("CREATE OR REPLACE TABLE users");
    }

    @Test
    void whereSuchALengthMustStayThePlanSaysSo() {
        for (Models model : List.of(model("incremental"), model("table").with(Fixtures.masked("code", "hide")))) {
            Scene scene = new Scene().deployed(model.build(), "code varchar(5)").gives("code string");
            scene.parents = "rebuilt";
            Plan plan = scene.apply(model.build());

            assertThat(plan.getHold()).isNull();
            assertThat(plan.getNotes()).anyMatch(note -> note.contains("code stays varchar(5)"));
        }
    }

    @Test
    void aContractsLengthIsComparedWithTheTables() {
        ModelDefinition model = bound("table", "VARCHAR (5)").build();
        assertThat(sql(new Scene()
                        .deployed(model, "code varchar(5)")
                        .gives("code string")
                        .apply(model)))
                .isEmpty();
        assertThat(new Scene()
                        .deployed(model, "code varchar(9)")
                        .gives("code string")
                        .apply(model)
                        .getReason())
                .isEqualTo("column code changed");
    }

    @Test
    void anIncrementalIsLengthenedInPlaceAndShortenedOnlyOnceApproved() {
        Scene scene = new Scene()
                .deployed(bound("incremental", "varchar(5)").build(), "code varchar(5)")
                .gives("code string");

        assertThat(sql(scene.apply(bound("incremental", "varchar(9)")
                        .config("on_schema_change", "sync_all_columns")
                        .build())))
                .startsWith("<WRITING>", "ALTER TABLE users ALTER COLUMN code TYPE varchar(9)");
        assertThat(scene.apply(bound("incremental", "varchar(2)")
                                .config("on_schema_change", "sync_all_columns")
                                .build())
                        .getHold())
                .contains("cannot give code the new type");
        assertThat(scene.apply(bound("incremental", "varchar(9)").build()).getNotes())
                .anyMatch(note -> note.contains("code is now varchar(9)"));
    }
}
