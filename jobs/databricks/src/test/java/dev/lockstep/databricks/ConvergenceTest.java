package dev.lockstep.databricks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.core.report.Report;
import dev.lockstep.core.testing.Deployments;
import dev.lockstep.core.testing.LocalPipeline;
import dev.lockstep.core.testing.Models;
import dev.lockstep.databricks.Blueprint.Aspect;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.ModelResult;
import dev.lockstep.events.Outcome;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Properties of the whole round: model, statements, the server's spelling, inspection, and the next plan. */
class ConvergenceTest {
    private final Bench bench = Bench.standIn();

    static IntStream seeds() {
        return IntStream.rangeClosed(1, Boolean.getBoolean(Bench.LONG) ? 8 : 1);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void eachEditPlansSomethingAndThenNoSpellingOfItPlansAnything(int seed) {
        Random random = new Random(seed);
        String schema = furnishedSchema();
        Map<String, Blueprint> blueprints = new LinkedHashMap<>();
        Map<String, List<Aspect>> edits = new LinkedHashMap<>();
        for (String materialized : List.of("view", "table", "incremental")) {
            Blueprint blueprint = Blueprint.random(materialized, random);
            List<Aspect> aspects = new ArrayList<>(blueprint.choices().keySet());
            Collections.shuffle(aspects, random);
            blueprints.put("a_" + materialized, blueprint);
            edits.put("a_" + materialized, aspects);
        }
        try (LocalPipeline pipeline = new LocalPipeline(bench.profile())) {
            Bench.succeeded(pipeline.deploy(Deployments.apply(spell(blueprints, schema, random))));
            for (int round = 0; round < Aspect.values().length; round++) {
                for (String name : blueprints.keySet()) {
                    Aspect aspect = edits.get(name).get(round % edits.get(name).size());
                    blueprints.put(name, blueprints.get(name).edit(aspect, random));
                }
                List<ModelDefinition> edited = spell(blueprints, schema, random);
                Report edit = Bench.succeeded(
                        pipeline.deploy(random.nextBoolean() ? Deployments.apply(edited) : Deployments.run(edited)));
                assertThat(edit.models())
                        .as("%s", blueprints)
                        .allSatisfy(model -> assertThat(model.getStatements())
                                .as("%s", edits.get(model.getModel()))
                                .anyMatch(sql -> !sql.matches("(?s)(MERGE|INSERT|OPTIMIZE).*")));

                Report again = bench.deploy(Deployments.apply(spell(blueprints, schema, random)));
                assertThat(again.statements())
                        .as("%s after %s", again, edit.statements())
                        .isEmpty();
            }
        }
    }

    /** A change of shape takes the longest way: a replace, then every key, check and foreign key put back. */
    @Test
    void aRebuildThatIsCutOffAfterAnyStepIsFinishedFromTheCatalogAlone() {
        String schema = bench.hollowSchema();
        String other = bench.hollowSchema();
        bench.deploy(Deployments.apply(users(schema, 0)));
        bench.sql("ALTER TABLE %s.users ADD CONSTRAINT theirs CHECK (id < 9)".formatted(schema));
        bench.sql("CREATE TABLE %s.leads (id INT, CONSTRAINT leads_fk FOREIGN KEY (id) REFERENCES %s.users (id) RELY)"
                .formatted(other, schema));
        List<String> keys = bench.keys(schema);

        boolean cutOff = true;
        for (int step = 1; cutOff; step++) {
            try (LocalPipeline pipeline = new LocalPipeline(bench.profile())) {
                pipeline.haltAfterStep(step);
                Bench.succeeded(pipeline.deploy(Deployments.apply(users(schema, step))));
                cutOff = false;
                assertThat(step).isGreaterThan(6);
            } catch (LocalPipeline.Halted halted) {
                bench.deploy(Deployments.apply(users(schema, step)));
            }
            assertThat(bench.keys(schema)).isEqualTo(keys);
            assertThat(bench.sql("SHOW CREATE TABLE %s.leads".formatted(other)).get(0))
                    .contains("leads_fk", "RELY");
            assertThat(bench.sql("DESCRIBE TABLE EXTENDED %s.users AS JSON".formatted(schema))
                            .get(0))
                    .contains("theirs", "column_" + step);
            assertThat(bench.deploy(Deployments.apply(users(schema, step))).statements())
                    .isEmpty();
        }
    }

    @Test
    void tablesThatReferToEachOtherGetBothKeysAtOnceAndKeepThemThroughAChange() {
        String schema = bench.hollowSchema();
        for (String options : List.of("", "RELY")) {
            List<ModelDefinition> models =
                    List.of(referring(schema, "a", "b", options), referring(schema, "b", "a", options));

            bench.deploy(Deployments.apply(models));

            assertThat(bench.keys(schema)).hasSize(4);
            assertThat(bench.deploy(Deployments.apply(models)).models())
                    .extracting(ModelResult::getOutcome)
                    .containsOnly(Outcome.UNCHANGED);
        }
    }

    @Test
    void aTableAndAViewTakeEachOthersPlaceWithTheirGrantsThoughCutOffAfterTheDrop() {
        String name = bench.hollowSchema() + ".users";
        bench.deploy(Deployments.apply(Models.table(name, "select 1 as id").build()));
        bench.sql("GRANT SELECT ON TABLE " + name + " TO analyst");
        for (String materialized : List.of("view", "table")) {
            List<ModelDefinition> model =
                    List.of(Models.of(materialized, name, "select 1 as id").build());
            try (LocalPipeline pipeline = new LocalPipeline(bench.profile())) {
                pipeline.haltAfterStep(4);
                assertThatThrownBy(
                                () -> pipeline.deploy(Deployments.of(options -> options.setFullRefresh(true), model)))
                        .isInstanceOf(LocalPipeline.Halted.class);
            }

            assertThat(bench.deploy(Deployments.apply(model)).statements())
                    .singleElement()
                    .asString()
                    .contains("RENAME TO");
            assertThat(bench.sql("SHOW GRANTS ON TABLE " + name)).anyMatch(grant -> grant.contains("analyst"));
        }
    }

    @Test
    void aKeyGetsAnotherNameWhenARenamedTableHoldsItsOwnAndSparksPropertiesReadBack() {
        String schema = bench.hollowSchema();
        ModelDefinition model = Models.table(schema + ".orders", "select 1 as id")
                .config("constraints", List.of(Fixtures.primaryKey("id")))
                .config(
                        "tblproperties",
                        Map.of("spark.databricks.delta.schema.autoMerge.enabled", "true", "view.team", "a"))
                .build();
        bench.deploy(Deployments.apply(model));
        String name = bench.keys(schema).get(0);
        bench.sql("ALTER TABLE %1$s.orders RENAME TO %1$s.orders_bak".formatted(schema));

        assertThat(bench.deploy(Deployments.apply(model)).model("orders").getOutcome())
                .isEqualTo(Outcome.CREATED);

        assertThat(bench.keys(schema)).containsExactly(name, name + "_2");
        assertThat(bench.deploy(Deployments.apply(model)).statements()).isEmpty();
    }

    private static ModelDefinition users(String schema, int version) {
        return Models.table(schema + ".users", "select 1 as id, 2 as column_" + version)
                .config("constraints", List.of(Fixtures.primaryKey("id"), Fixtures.check("id > 0")))
                .build();
    }

    private static ModelDefinition referring(String schema, String name, String parent, String options) {
        return Models.table(schema + "." + name, "select 1 as id, 1 as other")
                .config(
                        "constraints",
                        List.of(
                                Fixtures.with(Fixtures.primaryKey("id"), "expression", options),
                                Fixtures.foreignKey("other", parent, "id")))
                .build();
    }

    private static List<ModelDefinition> spell(Map<String, Blueprint> blueprints, String schema, Random random) {
        return blueprints.entrySet().stream()
                .map(entry -> entry.getValue().spell(schema, entry.getKey(), random))
                .toList();
    }

    private String furnishedSchema() {
        String schema = bench.hollowSchema();
        List.of(
                        "CREATE TABLE %s.parent1 (Key INT NOT NULL PRIMARY KEY)",
                        "CREATE TABLE %s.parent2 (Key INT NOT NULL PRIMARY KEY)",
                        "CREATE FUNCTION %s.hide(v STRING) RETURNS STRING RETURN '***'",
                        "CREATE FUNCTION %s.blur(v STRING, n INT, m INT) RETURNS STRING RETURN '?'",
                        "CREATE FUNCTION %s.visible(n INT) RETURNS BOOLEAN RETURN n >= 0")
                .forEach(sql -> bench.sql(sql.formatted(schema)));
        return schema;
    }
}
