package dev.lockstep.databricks.plan;

import static dev.lockstep.databricks.Fixtures.check;
import static dev.lockstep.databricks.Fixtures.column;
import static dev.lockstep.databricks.Fixtures.incremental;
import static dev.lockstep.databricks.Fixtures.masked;
import static dev.lockstep.databricks.Fixtures.primaryKey;
import static dev.lockstep.databricks.plan.Scene.sql;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.testing.Models;
import dev.lockstep.databricks.sql.Actions;
import dev.lockstep.databricks.traits.Key;
import dev.lockstep.databricks.traits.KeyOptions;
import dev.lockstep.databricks.traits.Policy;
import dev.lockstep.databricks.traits.Tag;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.Plan;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** No step, and no failure between two steps, leaves rows without their policies, rules or keys. */
class ProtectionTest {
    private static final String COLUMNS = "id int, email string";
    private static final Policy MASK = new Policy("email", List.of("main", "shop", "hide"), List.of());

    private static Models table(String sql) {
        return Models.table("main.shop.users", sql);
    }

    private static Models merged() {
        return incremental("main.shop.users", "q", "batch").config("unique_key", "id");
    }

    @Test
    void droppingATaggedColumnIsHeldAndAFailurePutsTheTagBack() {
        Scene scene = new Scene()
                .deployed(table("q").build(), COLUMNS, new Tag("email", "pii", ""))
                .gives("id int");
        ModelDefinition model = table("q2").build();

        Plan plan = scene.apply(model);

        assertThat(plan.getHold()).contains("finds it by tag");
        assertThat(sql(plan))
                .containsExactly(
                        "SELECT count(*) FROM (q2) AS model",
                        "<WRITING>",
                        "ALTER TABLE users ALTER COLUMN email UNSET TAGS ('pii')",
                        "CREATE OR REPLACE TABLE users USING DELTA TBLPROPERTIES (<BUILT>) AS q2");
        assertThat(sql(scene.leftBy(plan.getSteps().get(1), model, COLUMNS).abandon(model)))
                .containsExactly("ALTER TABLE users ALTER COLUMN email SET TAGS ('pii' = '')");
    }

    @Test
    void aNewColumnHasItsTagBeforeItsValues() {
        ModelDefinition model = table("q2")
                .with(builder ->
                        builder.setColumns(List.of(column("email", "", Map.of("databricks_tags", Map.of("pii", "1"))))))
                .build();

        Plan plan = new Scene()
                .deployed(table("q").build(), "id int")
                .gives(COLUMNS)
                .apply(model);

        assertThat(plan.getHold()).contains("readers would see NULL");
        assertThat(sql(plan))
                .containsSequence(
                        "ALTER TABLE users ADD COLUMNS (email string)",
                        "ALTER TABLE users ALTER COLUMN email SET TAGS ('pii' = '1')",
                        "INSERT OVERWRITE users BY NAME q2");
    }

    @Test
    void notEvenAFullRefreshTakesAnInputFromSomeoneElsesMask() {
        Policy theirs = new Policy("email", List.of("main", "hr", "hide"), List.of("`id`"));
        Scene scene = new Scene().deployed(table("q").build(), COLUMNS, theirs).gives("email string");
        scene.options.setFullRefresh(true);

        Plan plan = scene.apply(table("q2").build());

        assertThat(plan.getHold()).contains("the mask email", "have its owner change it first");
        assertThat(plan.getSteps()).isEmpty();
    }

    @Test
    void anIncrementalGetsItsNewPolicyBeforeItLosesTheOld() {
        Scene scene =
                new Scene().deployed(merged().with(masked("email", "hide")).build(), COLUMNS);

        assertThat(sql(scene.run(merged().config("row_filter", Map.of("function", "mine", "columns", "id"))
                        .build())))
                .containsSequence(
                        "ALTER TABLE users SET ROW FILTER mine ON (id)",
                        "ALTER TABLE users ALTER COLUMN email DROP MASK");
    }

    @Test
    void aKeyThatGainsANewColumnStaysUntilTheBatchIsIn() {
        Scene scene = new Scene()
                .deployed(
                        merged().config("constraints", List.of(primaryKey("id")))
                                .build(),
                        "id int")
                .gives(COLUMNS);
        ModelDefinition model = merged().config("on_schema_change", "append_new_columns")
                .config("constraints", List.of(primaryKey("id", "email")))
                .build();

        List<String> steps = sql(scene.run(model));

        assertThat(steps.get(2)).startsWith("MERGE");
        assertThat(steps.get(3)).isEqualTo("ALTER TABLE users DROP CONSTRAINT IF EXISTS users_pk");
    }

    @Test
    void aCheckOnAMaskedTableSeesRowsThatAMergeOnlyPartlyUpdates() {
        ModelDefinition model = merged().config("merge_update_columns", "email")
                .config("constraints", List.of(check("id < length(email)")))
                .with(masked("email", "hide"))
                .build();

        assertThat(sql(new Scene().deployed(model, COLUMNS).run(model)).get(0))
                .startsWith("SELECT count(CASE WHEN (id < length(email))")
                .contains("LEFT SEMI JOIN");
    }

    @Test
    void aCancelAfterTheReplaceStillPutsTheKeyBack() {
        ModelDefinition model =
                table("q2").config("constraints", List.of(primaryKey("id"))).build();
        Scene scene = new Scene()
                .deployed(
                        table("q")
                                .config("constraints", List.of(primaryKey("id")))
                                .build(),
                        COLUMNS)
                .gives("id int");
        scene.leftBy(scene.apply(model).getSteps().get(0), model, "id int");

        assertThat(sql(scene.abandon(model)))
                .endsWith("ALTER TABLE users ADD CONSTRAINT users_primary_key_# PRIMARY KEY (id)", "<DONE>");
    }

    @Test
    void aRejectedAppendToAMaskedTableIsSentAgainByTheNextApply() {
        Models model = incremental("main.shop.users", "q", "batch").with(masked("email", "hide"));
        Scene scene = new Scene().deployed(model.build(), COLUMNS).answering(Actions.SHOW, List.of(List.of("7")));
        ModelDefinition edited = model.with(builder -> builder.setSql("q2")).build();
        scene.leftBy(scene.apply(edited).getSteps().get(0), edited, COLUMNS);
        scene.milestones = Set.of(scene.apply(edited).getSteps().get(0).getMilestone());
        scene.round = 1;

        assertThat(sql(scene.apply(edited))).anyMatch(statement -> statement.startsWith("MERGE"));
    }

    @Test
    void aNewCheckOnAMaskedTableIsTriedOnItsRowsOnce() {
        for (Models builder : List.of(table("q"), merged())) {
            Scene scene =
                    new Scene().deployed(builder.with(masked("email", "hide")).build(), COLUMNS);
            ModelDefinition model =
                    builder.config("constraints", List.of(check("id > 0"))).build();

            Plan plan = scene.apply(model);

            assertThat(sql(plan))
                    .containsExactly(
                            "SELECT count(CASE WHEN (id > 0) IS NOT TRUE THEN raise_error('lockstep: rows break CHECK"
                                    + " (id > 0);') ELSE 1 END) FROM users AS model",
                            "<DONE>");
            assertThat(plan.getReason()).isEqualTo("check id > 0 added");
            assertThat(sql(scene.leftBy(plan.getSteps().get(1), model, COLUMNS, MASK)
                            .apply(model)))
                    .isEmpty();
        }
    }

    @Test
    void aRunTriesSuchACheckOnTheTableAsItsBatchWouldLeaveIt() {
        Models model = merged().with(masked("email", "hide"));
        Scene scene = new Scene().deployed(model.build(), COLUMNS);

        assertThat(sql(scene.run(model.config("constraints", List.of(check("id > 0")))
                                .build()))
                        .get(0))
                .startsWith("SELECT count(CASE WHEN (id > 0)")
                .contains("lockstep_batch AS (batch)", "FROM users AS current");
    }

    @Test
    void aRebuildThatFailsLeavesSuchACheckStillToBeTried() {
        Models model = table("q").with(masked("email", "hide"));
        Scene scene = new Scene().deployed(model.build(), COLUMNS);
        model.config("constraints", List.of(check("id > 0"))).config("databricks_tags", Map.of("a", "1"));

        scene.leftBy(scene.run(model.build()).getSteps().get(0), model.build(), COLUMNS, MASK);

        assertThat(sql(scene.apply(model.build())).get(0)).startsWith("SELECT count(CASE WHEN (id > 0)");
    }

    @Test
    void whatMadeWayForAColumnThatThenStaysIsPutBackEvenAfterASecondTry() {
        Tag tag = new Tag("email", "pii", "");
        Scene scene = new Scene()
                .asking()
                .deployed(merged().build(), COLUMNS, tag, new Key(false, "theirs", List.of("email"), KeyOptions.NONE))
                .gives("id int");
        ModelDefinition model =
                merged().config("on_schema_change", "sync_all_columns").build();
        scene.leftBy(scene.run(model).getSteps().get(0), model, COLUMNS).gives("id int");
        assertThat(sql(scene.run(model)).get(0)).as("the mark already has them").contains("columnMapping");

        assertThat(sql(scene.abandon(model)))
                .containsExactly("ALTER TABLE users ALTER COLUMN email SET TAGS ('pii' = '')");
        assertThat(sql(scene.gives(COLUMNS).apply(model)))
                .contains("ALTER TABLE users ADD CONSTRAINT theirs UNIQUE (email)");
    }

    @Test
    void syncingColumnsTakesNoInputFromSomeoneElsesFilter() {
        Policy theirs = new Policy("", List.of("main", "hr", "mine"), List.of("`email`"));
        Scene scene =
                new Scene().asking().deployed(merged().build(), COLUMNS, theirs).gives("id int");

        Plan plan = scene.run(
                merged().config("on_schema_change", "sync_all_columns").build());

        assertThat(plan.getHold()).contains("the row filter", "have its owner change it first");
        assertThat(plan.getSteps()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            table       | id int, email string | INSERT WITH SCHEMA EVOLUTION OVERWRITE
            table       | email string, id int | CREATE OR REPLACE TABLE
            view        | id int, email string | ALTER VIEW users AS
            incremental | id int, email string | ADD COLUMNS
            """)
    void accessIsRevokedBeforeANewColumnShows(String materialized, String columns, String publishing) {
        Models model = Models.of(materialized, "main.shop.users", "q")
                .config("unique_key", "id")
                .config("on_schema_change", "append_new_columns")
                .config("grants", Map.of("select", "interns"));
        Scene scene = new Scene().deployed(model.build(), "id int").gives(columns);

        model.config("grants", Map.of()).with(builder -> builder.setSql("q2").setIncrementalSql("q2"));

        assertThat(String.join("; ", sql(scene.apply(model.build()))))
                .containsOnlyOnce("REVOKE")
                .containsSubsequence("REVOKE SELECT ON TABLE users FROM interns", publishing);
    }
}
