package dev.lockstep.databricks.plan;

import static dev.lockstep.databricks.Fixtures.incremental;
import static dev.lockstep.databricks.Fixtures.primaryKey;
import static dev.lockstep.databricks.plan.Scene.sql;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.testing.Models;
import dev.lockstep.databricks.Fixtures;
import dev.lockstep.databricks.declared.Declared;
import dev.lockstep.databricks.sql.Actions;
import dev.lockstep.databricks.sql.Setup;
import dev.lockstep.databricks.traits.Policy;
import dev.lockstep.databricks.traits.Tag;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Plan;
import dev.lockstep.events.Recovery;
import dev.lockstep.events.Step;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IncrementalTest {
    private static final String COLUMNS = "id int, n int";

    private static Models events() {
        return incremental("main.shop.events", "full", "batch")
                .config("source_alias", "s")
                .config("target_alias", "t");
    }

    private static Models appended() {
        return events().config("incremental_strategy", "append");
    }

    private static List<String> unchangedRun(Models model) {
        return sql(new Scene().deployed(model.build(), COLUMNS).run(model.build()));
    }

    @Test
    void anUnchangedKeyedModelSendsItsMergeAndAsksNothing() {
        ModelDefinition model = events().config("unique_key", "id")
                .config("constraints", List.of(primaryKey("id")))
                .build();
        Scene scene = new Scene().deployed(model, COLUMNS);

        assertThat(sql(scene.run(model)))
                .containsExactly(
                        "MERGE INTO events AS t USING (batch) AS s ON s.id <=> t.id WHEN MATCHED THEN UPDATE SET id ="
                                + " s.id, n = s.n WHEN NOT MATCHED THEN INSERT (id, n) VALUES (s.id, s.n)");
        assertThat(scene.asked).isEmpty();
        assertThat(sql(scene.apply(model))).isEmpty();
    }

    @Test
    void aMergeTakesAllItsOptions() {
        assertThat(unchangedRun(events().config("unique_key", "id")
                        .config("incremental_predicates", List.of("t.n > 0 or t.n is null"))
                        .config("merge_exclude_columns", "ID")
                        .config("matched_condition", "s.n > t.n -- newer")
                        .config("skip_not_matched_step", true)
                        .config("not_matched_by_source_condition", "t.n < 9")
                        .config("not_matched_by_source_action", "delete")
                        .config("merge_with_schema_evolution", true)))
                .containsExactly(
                        "MERGE WITH SCHEMA EVOLUTION INTO events AS t USING (batch) AS s ON s.id <=> t.id AND (t.n > 0"
                                + " or t.n is null) WHEN MATCHED AND (s.n > t.n) AND CAST(s.id AS STRING)"
                                + " IS DISTINCT FROM 'lockstep batch new.' THEN UPDATE SET n = s.n"
                                + " WHEN NOT MATCHED BY SOURCE AND (t.n < 9) AND CAST(t.id AS STRING) IS DISTINCT FROM"
                                + " 'lockstep batch new.' THEN delete");
    }

    @Test
    void theOtherStrategiesAreOneStatementEach() {
        assertThat(unchangedRun(
                        events().config("incremental_strategy", "replace_where").config("predicates", "n > 1")))
                .containsExactly(
                        "INSERT INTO events REPLACE WHERE (n > 1) SELECT batch.id, batch.n FROM (batch) AS batch");
        assertThat(unchangedRun(events().config("incremental_strategy", "insert_overwrite")
                        .config("partition_by", "n")))
                .containsExactly(
                        "INSERT INTO events AS t REPLACE ON (s.n <=> t.n) (SELECT batch.id, batch.n FROM (batch) AS batch) AS s");
        assertThat(unchangedRun(events().config("incremental_strategy", "insert_overwrite")))
                .containsExactly("INSERT OVERWRITE events BY NAME SELECT batch.id, batch.n FROM (batch) AS batch");
        assertThat(unchangedRun(events().config("incremental_strategy", "delete+insert")
                                .config("unique_key", "id, n"))
                        .get(0))
                .contains("REPLACE ON (s.id <=> t.id AND s.n <=> t.n)");
        assertThat(unchangedRun(appended().config("zorder", List.of("id")))).endsWith("OPTIMIZE events ZORDER BY (id)");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            batch                                                     | REPEAT
            select events from main.raw.events                        | REPEAT
            batch where n > (select max(n) from `main`.`shop`.`events`) | REPORT
            batch where n > (select max(n) from Shop.Events)          | REPORT
            batch anti join events using (n)                          | REPORT
            """)
    void aReplacementThatReadsItsOwnTableIsNotSentAgainThoughItIsStaged(String sql, Recovery recovery) {
        ModelDefinition model = incremental("main.shop.events", "full", sql)
                .config("incremental_strategy", "replace_where")
                .config("predicates", "n > 1")
                .with(Fixtures.tested("not_null", "id"))
                .build();
        for (boolean staged : List.of(false, true)) {
            Scene scene = new Scene().deployed(model, COLUMNS);
            scene.options.setTest(staged);
            assertThat(scene.run(model).getSteps())
                    .filteredOn(step -> step.getSql().contains("REPLACE WHERE"))
                    .extracting(Step::getRecovery)
                    .containsExactly(recovery);
        }
    }

    @Test
    void anAppendInDoubtIsHeldIfSomeoneMaskedItsTableWhileItWaited() {
        ModelDefinition model = appended().build();
        Scene scene = new Scene().deployed(model, COLUMNS, new Policy("n", List.of("main", "hr", "hide"), List.of()));
        scene.round = 1;
        scene.milestones = Set.of(scene.run(model).getSteps().get(0).getMilestone());
        scene.round = 2;

        assertThat(scene.answering(Actions.SHOW, List.of(List.of("7")))
                        .run(model)
                        .getHold())
                .contains("whether it landed");
    }

    @ParameterizedTest
    @CsvSource({"merge, false", "append, false", "delete+insert, false", "insert_overwrite, true", "replace_where, true"
    })
    void aStrategySaysWhetherItReplacesRowsThatItsBatchLacks(String name, boolean replaces) {
        Models model = events().config("incremental_strategy", name)
                .config("unique_key", "id")
                .config("predicates", "n > 1");

        assertThat(Declared.of(model.build())
                        .increment()
                        .orElseThrow()
                        .strategy()
                        .replaces())
                .isEqualTo(replaces);
    }

    @Test
    void anAppendInDoubtIsFencedThenLookedUp() {
        ModelDefinition model = appended().build();
        Scene scene = new Scene().deployed(model, COLUMNS);
        Plan first = scene.run(model);
        assertThat(sql(first))
                .singleElement()
                .asString()
                .contains("ON FALSE WHEN NOT MATCHED AND CAST(s.id AS STRING) IS DISTINCT FROM 'lockstep batch new.'");
        assertThat(first.getSteps().get(0).getRecovery()).isEqualTo(Recovery.REPLAN);

        scene.round = 1;
        Plan fence = scene.run(model);
        assertThat(sql(fence)).containsExactly("ALTER TABLE events SET TBLPROPERTIES ('lockstep.fence' = 'c1a1-1')");

        scene.round = 2;
        scene.milestones = Set.of(fence.getSteps().get(0).getMilestone());
        assertThat(sql(scene.answering(Actions.LANDED, List.of(List.of("label")))
                        .run(model)))
                .isEmpty();
        assertThat(sql(scene.answering(Actions.LANDED, List.of()).run(model))).isEqualTo(sql(first));
        assertThat(scene.refusing(Actions.LANDED, "no history").run(model).getHold())
                .contains("whether it landed");
    }

    @Test
    void underARowFilterABatchIsSentAgainOnlyIfItWouldHaveBeenCounted() {
        ModelDefinition model = filtered().build();
        Scene scene = new Scene().deployed(model, COLUMNS);
        cutOff(scene, model);

        Plan again = scene.answering(Actions.HIDDEN, List.of(List.of("0"))).run(model);
        assertThat(again.getHold()).isNull();
        assertThat(sql(again)).last().asString().startsWith("MERGE");
        assertThat(scene.answering(Actions.HIDDEN, List.of(List.of("1")))
                        .run(model)
                        .getHold())
                .contains("approve only to send the batch again");
        assertThat(scene.refusing(Actions.HIDDEN, "denied").run(model).getHold())
                .isNotNull();
        assertThat(sql(scene.answering(Actions.SHOW, List.of(List.of("8"))).run(model)))
                .isEmpty();
    }

    @Test
    void rowsThatADroppedFilterRevealsAreNotTakenForTheBatch() {
        ModelDefinition model = appended().with(Fixtures.masked("n", "hide")).build();
        Scene scene = new Scene()
                .deployed(filtered().with(Fixtures.masked("n", "hide")).build(), COLUMNS);
        cutOff(scene, model);

        assertThat(scene.deployed(model, COLUMNS)
                        .answering(Actions.SHOW, List.of(List.of("70")))
                        .run(model)
                        .getHold())
                .contains("whether it landed");
    }

    /** Leaves the scene after a batch that was sent to a table of 7 rows, and the fence that followed it. */
    private static void cutOff(Scene scene, ModelDefinition model) {
        scene.answering(Actions.SHOW, List.of(List.of("7")));
        String size = scene.run(model).getSteps().stream()
                .filter(step -> step.getAction().equals(Actions.REMEMBER))
                .findFirst()
                .orElseThrow()
                .getMilestone();
        scene.round = 1;
        scene.milestones = Set.of(size, scene.run(model).getSteps().get(0).getMilestone());
        scene.round = 2;
    }

    private static Models filtered() {
        return appended().config("row_filter", Map.of("function", "mine", "columns", "id"));
    }

    /** The inspection takes one statement for each model and a little more, which leaves one for these. */
    @Test
    void noUnchangedModelNeedsMoreThanOneStatementBesideItsWrite() {
        for (Models model : List.of(
                events().config("unique_key", "id")
                        .config("on_schema_change", "sync_all_columns")
                        .config("liquid_clustered_by", "n"),
                appended().config("zorder", "n").config("query_tags", "{\"team\": \"shop\"}"),
                events().config("incremental_strategy", "insert_overwrite").config("auto_liquid_cluster", true),
                appended()
                        .config("zorder", "n")
                        .with(Fixtures.contract("id", "int", "n", "int"))
                        .config("contract", Map.of("enforced", true)),
                appended().with(Fixtures.masked("n", "hide")),
                filtered())) {
            Scene scene = new Scene().deployed(model.build(), COLUMNS).answering(Actions.SHOW, List.of(List.of("7")));
            List<Step> sent = scene.run(model.build()).getSteps().stream()
                    .filter(step -> !step.getAction().equals(Actions.REMEMBER))
                    .toList();

            assertThat(sent.size() + Set.copyOf(scene.asked).size())
                    .as("%s %s", sent, scene.asked)
                    .isEqualTo(2);
            assertThat(sent)
                    .allMatch(
                            step -> Setup.from(step.getArguments()).statements().isEmpty());
        }
    }

    @Test
    void columnsAreAskedForAheadOfAHookOrANewTrait() {
        for (Models model : List.of(
                appended().with(builder -> builder.setPreHooks(List.of("DELETE FROM t"))),
                appended().config("constraints", List.of(Fixtures.check("added > 0"))))) {
            Scene scene = new Scene().deployed(appended().build(), COLUMNS).gives(COLUMNS + ", added int");

            assertThat(sql(scene.run(model.config("on_schema_change", "append_new_columns")
                            .build())))
                    .contains("ALTER TABLE events ADD COLUMNS (added int)");
        }
    }

    @Test
    void aRoundOfPreHooksRaisesNoDoubt() {
        Scene scene = new Scene().deployed(appended().build(), COLUMNS);
        scene.round = 1;
        scene.milestones = Set.of("pre-hook 1");

        assertThat(sql(scene.run(appended().build())))
                .singleElement()
                .asString()
                .startsWith("MERGE");
    }

    @Test
    void frozenSqlRunsOncePerCompileEvenWithANewLog() {
        ModelDefinition frozen = appended()
                .with(model -> model.setFrozenAt(Instant.ofEpochMilli(5)))
                .build();
        Scene scene = new Scene().deployed(appended().build(), COLUMNS);
        assertThat(sql(scene.answering(Actions.SHOW, List.of(List.of("6"))).run(frozen)))
                .isEmpty();
        Plan plan = scene.answering(Actions.SHOW, List.of(List.of("4"))).run(frozen);
        assertThat(sql(plan)).hasSize(3).startsWith("<ALTERED>").endsWith("<DONE>");
        assertThat(plan.getBuild()).isEqualTo("old");

        assertThat(sql(scene.leftBy(plan.getSteps().get(0), frozen, COLUMNS).run(frozen)))
                .singleElement()
                .asString()
                .contains("lockstep.fence");
        assertThat(sql(scene.leftBy(plan.getSteps().get(2), frozen, COLUMNS).run(frozen)))
                .isEmpty();
        scene.parents = "rebuilt";
        assertThat(sql(scene.apply(frozen))).isEmpty();
    }

    @Test
    void aDataRunLeavesTheDefinitionAndTheConfigAlone() {
        Scene scene = new Scene()
                .deployed(appended().config("databricks_tags", Map.of("a", "1")).build(), COLUMNS);

        assertThat(sql(scene.run(appended()
                        .with(model -> model.setSql("other").setDataRun(true))
                        .build())))
                .singleElement()
                .asString()
                .startsWith("MERGE");
    }

    @Test
    void configChangesCanBeLeftOutAndAreThenNamed() {
        Scene scene = new Scene()
                .deployed(appended().config("databricks_tags", Map.of("a", "1")).build(), COLUMNS);
        ModelDefinition model = appended()
                .config("incremental_apply_config_changes", false)
                .config("constraints", List.of(primaryKey("id")))
                .build();

        Plan plan = scene.run(model);

        assertThat(sql(plan)).singleElement().asString().startsWith("MERGE");
        assertThat(plan.getNotes()).singleElement().asString().contains("primary key", "tag a");
        scene.options.setFullRefresh(true);
        assertThat(sql(scene.run(model))).contains("ALTER TABLE events UNSET TAGS ('a')");
    }

    @Test
    void aNewColumnIsMaskedBeforeItsValuesEvenThen() {
        ModelDefinition model = appended()
                .config("incremental_apply_config_changes", false)
                .config("on_schema_change", "append_new_columns")
                .with(Fixtures.masked("email", "hide"))
                .build();

        List<String> steps = sql(new Scene()
                .asking()
                .deployed(appended().build(), COLUMNS)
                .gives(COLUMNS + ", email string")
                .answering(Actions.SHOW, List.of(List.of("7")))
                .run(model));

        assertThat(steps.subList(1, 3))
                .containsExactly(
                        "ALTER TABLE events ADD COLUMNS (email string)",
                        "ALTER TABLE events ALTER COLUMN email SET MASK hide");
        assertThat(steps.get(4)).startsWith("MERGE");
    }

    @Test
    void onSchemaChangeDecidesAboutColumns() {
        Scene scene = new Scene()
                .asking()
                .deployed(appended().build(), COLUMNS, new Tag("n", "pii", ""))
                .gives("id bigint, at struct<a b:date>");

        assertThat(scene.run(appended().build()).getNotes())
                .singleElement()
                .asString()
                .contains("at is new, n is gone, id is now bigint");
        assertThatThrownBy(() ->
                        scene.run(appended().config("on_schema_change", "fail").build()))
                .hasMessageContaining("at is new");
        assertThat(sql(scene.run(appended()
                        .config("on_schema_change", "append_new_columns")
                        .build())))
                .hasSize(4);
        assertThat(sql(scene.run(appended()
                        .config("on_schema_change", "sync_all_columns")
                        .build())))
                .startsWith(
                        "<WRITING>",
                        "ALTER TABLE events ALTER COLUMN n UNSET TAGS ('pii')",
                        "ALTER TABLE events ADD COLUMNS (at struct<a b:date>)",
                        "ALTER TABLE events SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name')",
                        "ALTER TABLE events DROP COLUMNS (n)",
                        "ALTER TABLE events SET TBLPROPERTIES ('delta.enableTypeWidening' = 'true')",
                        "ALTER TABLE events ALTER COLUMN id TYPE bigint");
    }

    @Test
    void whatWouldLoseAccumulatedRowsIsHeld() {
        Scene scene = new Scene().asking().deployed(appended().build(), COLUMNS);

        assertThat(scene.apply(appended().config("partition_by", "n").build()).getHold())
                .contains("would be lost");
        assertThat(scene.apply(Models.table("main.shop.events", "full").build()).getHold())
                .contains("was incremental");
        assertThat(scene.gives("id string, n int")
                        .run(appended()
                                .config("on_schema_change", "sync_all_columns")
                                .build())
                        .getHold())
                .contains("cannot give id the new type");
    }

    @Test
    void fullRefreshFalseOutranksTheCommandAndAnyApproval() {
        Scene scene = new Scene().deployed(appended().build(), COLUMNS);
        scene.options.setFullRefresh(true);

        assertThat(sql(scene.run(appended().build()))).contains("INSERT OVERWRITE events BY NAME full");
        assertThat(sql(scene.run(appended().config("full_refresh", false).build())))
                .singleElement()
                .asString()
                .startsWith("MERGE");
        Plan refused = scene.run(appended()
                .config("full_refresh", false)
                .config("partition_by", "n")
                .build());
        assertThat(refused.getHold()).contains("full_refresh: false");
        assertThat(refused.getSteps()).isEmpty();
    }

    @Test
    void theIncrementalFormIsDemandedOnlyWhenItIsNeeded() {
        ModelDefinition bare =
                appended().with(model -> model.setIncrementalSql(null)).build();

        assertThat(new Scene().gives(COLUMNS).run(bare).getOutcome()).isEqualTo(Outcome.CREATED);
        assertThat(new Scene().unmarked(bare, COLUMNS).apply(bare).getOutcome()).isEqualTo(Outcome.ADOPTED);
        assertThatThrownBy(() -> new Scene().deployed(bare, COLUMNS).run(bare))
                .isInstanceOf(BadInput.class)
                .hasMessageContaining("lockstep compile");
    }

    @Test
    void setHooksAndTheHeaderGoWithProbesAndStatements() {
        ModelDefinition model = appended()
                .config("sql_header", "DECLARE x = ';'; -- a variable")
                .with(builder -> builder.setPreHooks(List.of("SET ANSI_MODE = true"))
                        .setIncrementalPreHooks(List.of("SET ANSI_MODE = false", "DELETE FROM t")))
                .build();
        Scene scene = new Scene().deployed(model, COLUMNS);

        Plan plan = scene.run(model);

        assertThat(List.of(
                        plan.getSteps().get(0).getArguments(),
                        scene.asked.get(0).getArguments()))
                .allSatisfy(arguments -> assertThat(Setup.from(arguments).statements())
                        .containsExactly("SET ANSI_MODE = false", "DECLARE x = ';'"));
    }
}
