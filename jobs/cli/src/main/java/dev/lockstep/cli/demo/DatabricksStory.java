package dev.lockstep.cli.demo;

import static dev.lockstep.events.Command.APPLY;
import static dev.lockstep.events.Command.RUN;

import dev.lockstep.core.model.Config;
import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.embedded.WarehouseControl;
import dev.lockstep.history.Words;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** The demo on the Databricks stand-in. What it claims, it asks the stand-in, and not only Lockstep's own report. */
public final class DatabricksStory {
    private static final int MODELS = 8;
    private static final String MANY = "main.bikes_many";
    private static final String STATIONS = "main.bikes.stations";
    private static final String COUNT = "SELECT count(*) FROM " + STATIONS;
    private static final String KEYS = """
            SELECT table_name, constraint_type FROM system.information_schema.table_constraints
            WHERE table_schema = 'bikes' AND constraint_type IN ('PRIMARY KEY', 'FOREIGN KEY')""";
    private static final List<String> ALL_KEYS =
            List.of("rides FOREIGN KEY", "rides PRIMARY KEY", "stations PRIMARY KEY");

    private final Stage stage;
    private final WarehouseControl standIn;

    public DatabricksStory(Stage stage) throws IOException {
        this.stage = stage;
        Config settings = stage.settings();
        standIn = new WarehouseControl(settings.number("port", 0), settings.required("token"));
    }

    public void tell() throws Exception {
        firstDeploy();
        dataRun();
        churnOfDbt();
        emptyTableOfDbt();
    }

    private void firstDeploy() throws Exception {
        stage.chapter("A first deploy with 8 threads, on a warehouse where DDL fails if it overlaps in a schema");
        stage.setUp();
        stage.say("For a crowd in one schema, " + MODELS
                + " more keyed models are added. The stand-in keeps no rows for them.");
        standIn.hollow(MANY);
        for (int model = 1; model <= MODELS; model++) {
            stage.add("models/keyed_" + model + ".sql", """
                    {{ config(materialized='incremental', unique_key='id', schema='many') }}
                    select 1 as id""");
            stage.add("models/keyed_" + model + ".yml", """
                    models:
                      - name: keyed_%d
                        columns: [{name: id, constraints: [{type: not_null}, {type: primary_key}]}]
                    """.formatted(model));
        }
        standIn.overlappingDdlFails(true);
        standIn.clearStatements();
        stage.deploy(APPLY);
        stage.check("No statement failed with TABLE_OR_VIEW_NOT_FOUND", notFound(), 0L);
        stage.check("The primary and foreign keys are in place", keys(), ALL_KEYS);
    }

    private void dataRun() throws Exception {
        stage.chapter("A data run: no churn, and no empty window");
        stage.say("A ride starts at a new station.");
        stage.sql("INSERT INTO main.bikes_raw.rides VALUES (1001, 41, 600)");
        String id = stage.column("DESCRIBE DETAIL " + STATIONS, "id");
        long versions = versions();
        standIn.clearStatements();
        List<String> reads;
        try (Bystander reader = new Bystander(stage, COUNT, Duration.ofMillis(500))) {
            stage.deploy(RUN);
            reads = reader.stop();
        }
        stage.check(
                "The warehouse got " + (MODELS + 1) + " MERGEs, and not one statement about a constraint",
                List.of(received("MERGE.*"), received("ALTER.*(CONSTRAINT|KEY).*"), keys()),
                List.of(MODELS + 1L, 0L, ALL_KEYS));
        stage.check(
                "A reader of the rebuilt table saw 40 stations, then 41, and nothing else in "
                        + Words.count(reads.size(), "read"),
                reads.stream().distinct().toList(),
                List.of("40", "41"));
        stage.check(
                "The table kept its id, and its history grew",
                List.of(stage.column("DESCRIBE DETAIL " + STATIONS, "id"), versions() > versions),
                List.of(id, true));
        stage.check("The new ride landed once", stage.sql("SELECT count(*) FROM main.bikes.rides"), "1001");
    }

    private void churnOfDbt() throws Exception {
        stage.chapter("For comparison: dbt-databricks drops and adds each key on every incremental run");
        // As long as an ALTER takes on a real warehouse, so that these overlap however busy this machine is.
        standIn.delay("^ALTER", Duration.ofSeconds(1));
        List<Callable<String>> models = new ArrayList<>();
        for (int model = 1; model <= MODELS; model++) {
            String table = MANY + ".keyed_" + model;
            models.add(() -> replaceKey(table, "id"));
        }
        ExecutorService threads = Executors.newFixedThreadPool(MODELS);
        List<Future<String>> ends = threads.invokeAll(models);
        threads.shutdown();
        long failed = 0;
        for (Future<String> end : ends) {
            failed += end.get().contains("TABLE_OR_VIEW_NOT_FOUND") ? 1 : 0;
        }
        stage.check(
                failed + " of " + MODELS + " models failed with TABLE_OR_VIEW_NOT_FOUND, on tables that exist",
                failed > 0,
                true);
        standIn.reset();
        stage.check(
                "Its CASCADE deleted another table's foreign key",
                List.of(replaceKey(STATIONS, "station_id"), keys()),
                List.of("", List.of("rides PRIMARY KEY", "stations PRIMARY KEY")));
    }

    private void emptyTableOfDbt() throws Exception {
        stage.chapter("For comparison: to have constraints in place first, it replaces a table and then fills it");
        String replace = "CREATE OR REPLACE TABLE " + STATIONS + " (station_id BIGINT NOT NULL, rides BIGINT)";
        stage.say(replace);
        stage.sql(replace);
        stage.check("Until its INSERT ends, readers get no rows", stage.sql(COUNT), "0");
    }

    /** Gives the error, if any. */
    private String replaceKey(String table, String column) {
        try {
            stage.sql("ALTER TABLE " + table + " DROP PRIMARY KEY CASCADE");
            stage.sql("ALTER TABLE " + table + " ADD PRIMARY KEY (" + column + ")");
            return "";
        } catch (WarehouseException e) {
            return e.getMessage();
        }
    }

    private List<String> keys() throws WarehouseException {
        return stage.sql(KEYS).lines().sorted().toList();
    }

    private long versions() throws WarehouseException {
        return stage.column("DESCRIBE HISTORY " + STATIONS, "version").lines().count();
    }

    private long received(String pattern) {
        return standIn.statements().stream()
                .filter(statement -> statement.sql().matches("(?s)" + pattern))
                .count();
    }

    private long notFound() {
        return standIn.statements().stream()
                .filter(statement -> String.valueOf(statement.error()).contains("TABLE_OR_VIEW_NOT_FOUND"))
                .count();
    }
}
