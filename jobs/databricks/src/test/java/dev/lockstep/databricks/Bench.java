package dev.lockstep.databricks;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lockstep.core.admit.Deployment;
import dev.lockstep.core.model.Config;
import dev.lockstep.core.report.Report;
import dev.lockstep.core.testing.LocalPipeline;
import dev.lockstep.core.warehouse.Profile;
import dev.lockstep.core.warehouse.Session;
import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.embedded.EmbeddedDatabricks;
import dev.lockstep.embedded.PrivateFiles;
import dev.lockstep.embedded.WarehouseControl;
import dev.lockstep.events.DeploymentOutcome;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A warehouse for tests. All classes share one stand-in, since Spark takes long to start. */
final class Bench {
    static final String DEPLOYER = "deployer";

    /** The system property that turns on the long suites. */
    static final String LONG = "lockstep.long";

    static final int THREADS = 8;

    private static Bench standIn;
    private static Bench workspace;
    private static EmbeddedDatabricks server;

    private final Profile profile;
    private final Session session;
    private final List<String> schemas = new CopyOnWriteArrayList<>();

    private Bench(Profile profile) {
        this.profile = profile;
        this.session = new DatabricksWarehouse().open(profile);
    }

    static synchronized Bench standIn() {
        if (standIn == null) {
            try {
                Path data = Files.createTempDirectory("lockstep-databricks");
                server = EmbeddedDatabricks.start(data);
                atExit(() -> {
                    server.close();
                    PrivateFiles.delete(data);
                });
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            standIn = as(DEPLOYER, Map.of());
        }
        return standIn;
    }

    /** A real workspace if the environment names one, and otherwise the stand-in. */
    static synchronized Bench any() {
        String host = System.getenv("LOCKSTEP_DATABRICKS_HOST");
        if (host == null) {
            return standIn();
        }
        if (workspace == null) {
            workspace = new Bench(profile(
                    Map.of(
                            "host",
                            host,
                            "http_path",
                            variable("HTTP_PATH"),
                            "token",
                            variable("TOKEN"),
                            "catalog",
                            variable("CATALOG")),
                    Map.of()));
            atExit(() ->
                    workspace.schemas.forEach(schema -> workspace.sql("DROP SCHEMA IF EXISTS " + schema + " CASCADE")));
        }
        return workspace;
    }

    /** The running stand-in, as another principal or with secrets. */
    static Bench as(String principal, Map<String, String> secrets) {
        return new Bench(profile(
                Map.of(
                        "host",
                        "127.0.0.1",
                        "port",
                        server.port(),
                        "http_path",
                        server.httpPath(),
                        "token",
                        server.token() + "." + principal,
                        "catalog",
                        "main"),
                secrets));
    }

    static WarehouseControl control() {
        standIn();
        return server.control();
    }

    static Profile profile(Map<String, Object> settings, Map<String, String> secrets) {
        ObjectMapper json = new ObjectMapper();
        return new Profile(
                new Config(
                        "profile",
                        json.createObjectNode()
                                .put("type", "databricks")
                                .put("threads", THREADS)
                                .setAll(json.<ObjectNode>valueToTree(settings))),
                secrets);
    }

    Profile profile() {
        return profile;
    }

    Session session() {
        return session;
    }

    /** A name that no schema has yet, with its catalog. */
    String schemaName() {
        String name = profile.settings().required("catalog") + ".lockstep_"
                + UUID.randomUUID().toString().substring(0, 8);
        schemas.add(name);
        return name;
    }

    String schema() {
        String name = schemaName();
        sql("CREATE SCHEMA " + name);
        return name;
    }

    /** A schema of the stand-in whose tables have everything but rows, and so cost no Spark job. */
    String hollowSchema() {
        String name = schema();
        control().hollow(name);
        return name;
    }

    /** Each row with commas between its values. */
    List<String> sql(String sql) {
        return rows(sql, header -> {});
    }

    /** The same, below a row with the names of the columns. */
    List<String> withHeader(String sql) {
        List<String> names = new ArrayList<>();
        List<String> rows = rows(sql, names::addAll);
        rows.add(0, String.join(",", names));
        return rows;
    }

    private List<String> rows(String sql, Consumer<List<String>> header) {
        List<String> rows = new ArrayList<>();
        try {
            session.query(
                    sql,
                    header,
                    row -> rows.add(row.stream().map(String::valueOf).collect(Collectors.joining(","))));
        } catch (WarehouseException e) {
            throw new IllegalStateException(e.getMessage() + " in " + sql, e);
        }
        return rows;
    }

    /** Runs each model's statements as dbt would, until one fails, and gives the errors. */
    List<String> inThreads(int count, IntFunction<List<String>> statements) throws InterruptedException {
        ExecutorService threads = Executors.newFixedThreadPool(THREADS);
        List<Future<?>> running = IntStream.range(0, count)
                .<Future<?>>mapToObj(
                        model -> threads.submit(() -> statements.apply(model).forEach(this::sql)))
                .toList();
        threads.shutdown();
        List<String> errors = new ArrayList<>();
        for (Future<?> model : running) {
            try {
                model.get();
            } catch (ExecutionException e) {
                errors.add(e.getCause().getMessage());
            }
        }
        return errors;
    }

    /** One column of the statement's rows. */
    List<String> column(String sql, String name) throws WarehouseException {
        List<String> header = new ArrayList<>();
        List<String> values = new ArrayList<>();
        session.query(sql, header::addAll, row -> values.add(row.get(header.indexOf(name))));
        return values;
    }

    /** The names of the schema's keys. */
    List<String> keys(String schema) {
        return sql("SELECT constraint_name FROM system.information_schema.table_constraints WHERE " + in(schema)
                + " ORDER BY 1");
    }

    List<String> tables(String schema) {
        return sql("SELECT table_name FROM system.information_schema.tables WHERE " + in(schema) + " ORDER BY 1");
    }

    /** Deploys with an empty log, as on a CI machine, whatever comes of it. */
    Report attempt(Deployment deployment) {
        try (LocalPipeline pipeline = new LocalPipeline(profile)) {
            return pipeline.deploy(deployment);
        }
    }

    Report deploy(Deployment deployment) {
        return succeeded(attempt(deployment));
    }

    static Report succeeded(Report report) {
        assertThat(report.result().getOutcome()).as("%s", report).isEqualTo(DeploymentOutcome.SUCCEEDED);
        return report;
    }

    private static String in(String schema) {
        return "table_catalog = '%s' AND table_schema = '%s'".formatted((Object[]) schema.split("\\."));
    }

    private static String variable(String name) {
        String value = System.getenv("LOCKSTEP_DATABRICKS_" + name);
        assertThat(value).as("LOCKSTEP_DATABRICKS_" + name).isNotNull();
        return value;
    }

    private static void atExit(AutoCloseable action) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            try {
                action.close();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }));
    }
}
