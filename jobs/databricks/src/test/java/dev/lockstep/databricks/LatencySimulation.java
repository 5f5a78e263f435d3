package dev.lockstep.databricks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.testing.Deployments;
import dev.lockstep.embedded.WarehouseControl;
import dev.lockstep.embedded.WarehouseControl.Fault;
import dev.lockstep.embedded.WarehouseControl.Received;
import dev.lockstep.events.ModelDefinition;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Times Lockstep and a replay of dbt-databricks' statements on a stand-in where each statement takes 300 ms. It runs
 * only by name. Tables keep no rows, and dbt's reads of information_schema are answered without Spark.
 */
class LatencySimulation {
    private static final int MODELS = 96;
    private static final Duration LATENCY = Duration.ofMillis(300);
    private static final String ROWS = "select 1 as id, 2 as n";

    private final Bench bench = Bench.standIn();
    private final WarehouseControl control = Bench.control();

    @AfterEach
    void calmDown() {
        control.reset();
    }

    @ParameterizedTest
    @ValueSource(ints = {12, 1})
    void keyedIncrementalModels(int schemas) throws Throwable {
        List<ModelDefinition> warmUp = models(tables(schemas));
        bench.deploy(Deployments.run(warmUp));
        bench.deploy(Deployments.run(warmUp));
        List<ModelDefinition> models = models(tables(schemas));
        List<String> theirs = tables(schemas);
        control.latency(LATENCY);

        System.out.printf("%n%d models in %d schemas%n", MODELS, schemas);
        time("Lockstep, first deploy", () -> bench.deploy(Deployments.apply(models)));
        time("Lockstep, unchanged run", () -> bench.deploy(Deployments.run(models)));
        time(
                "Lockstep, no change",
                () -> assertThat(bench.deploy(Deployments.apply(models)).statements())
                        .isEmpty());
        control.inject(Fault.EMPTY_ANSWER, "information_schema", Integer.MAX_VALUE);
        time("dbt, first deploy", () -> replay(theirs, schemas, LatencySimulation::firstDeploy));
        time("dbt, unchanged run", () -> replay(theirs, schemas, LatencySimulation::unchangedRun));
    }

    /** With use_materialization_v2, which like Lockstep has the constraints in force before any row shows. */
    private static List<String> firstDeploy(String table) {
        return List.of(
                temporaryView(table),
                "DESCRIBE TABLE EXTENDED " + temporary(table) + " AS JSON",
                "CREATE OR REPLACE TABLE " + table + " (id INT NOT NULL, n INT, PRIMARY KEY (id)) USING DELTA",
                "INSERT INTO " + table + " BY NAME SELECT * FROM " + temporary(table));
    }

    /** The fewest that it sends: no tags, grants or on_schema_change, and no key dropped and added. */
    private static List<String> unchangedRun(String table) {
        List<String> statements = new ArrayList<>(List.of(temporaryView(table)));
        List.of("columns", "key_column_usage", "referential_constraints", "column_masks", "row_filters")
                .forEach(view -> statements.add("SELECT * FROM system.information_schema." + view));
        statements.addAll(List.of(
                "SHOW TBLPROPERTIES " + table,
                "DESCRIBE EXTENDED " + table,
                "DESCRIBE TABLE EXTENDED " + table + " AS JSON",
                "DESCRIBE TABLE EXTENDED " + temporary(table) + " AS JSON",
                "MERGE INTO " + table + " AS t USING " + temporary(table)
                        + " AS s ON s.id <=> t.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"));
        return statements;
    }

    /** dbt lists each schema first. */
    private void replay(List<String> tables, int schemas, Function<String, List<String>> statements)
            throws InterruptedException {
        assertThat(bench.inThreads(schemas, schema -> List.of("SELECT * FROM system.information_schema.tables")))
                .isEmpty();
        assertThat(bench.inThreads(MODELS, model -> statements.apply(tables.get(model))))
                .isEmpty();
    }

    private void time(String work, Executable action) throws Throwable {
        control.clearStatements();
        long start = System.nanoTime();
        action.execute();
        double seconds = (System.nanoTime() - start) / 1e9;
        List<Received> statements = control.statements();
        double busy = statements.stream()
                .filter(statement -> statement.end() != null)
                .mapToLong(statement ->
                        Duration.between(statement.start(), statement.end()).toMillis())
                .average()
                .orElseThrow();
        System.out.printf(
                Locale.ROOT,
                "%-24s %5.2f statements per model %6.1f s   (mean statement %.0f ms, load %.1f)%n",
                work,
                (double) statements.size() / MODELS,
                seconds,
                busy,
                ManagementFactory.getOperatingSystemMXBean().getSystemLoadAverage());
    }

    private List<String> tables(int schemas) {
        List<String> names = Stream.generate(bench::hollowSchema).limit(schemas).toList();
        return IntStream.range(0, MODELS)
                .mapToObj(model -> names.get(model % schemas) + ".m" + model)
                .toList();
    }

    private static List<ModelDefinition> models(List<String> tables) {
        return tables.stream()
                .map(table -> Fixtures.incremental(table, ROWS, ROWS)
                        .config("unique_key", "id")
                        .config("constraints", List.of(Fixtures.primaryKey("id")))
                        .build())
                .toList();
    }

    /** A session of the test's is not bound to a thread, so a lasting view takes the place of dbt's temporary one. */
    private static String temporaryView(String table) {
        return "CREATE OR REPLACE VIEW " + temporary(table) + " AS " + ROWS;
    }

    private static String temporary(String table) {
        return table + "__dbt_tmp";
    }
}
