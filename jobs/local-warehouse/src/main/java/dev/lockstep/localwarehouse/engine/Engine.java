package dev.lockstep.localwarehouse.engine;

import static java.util.Map.entry;

import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.sql.SparkSession;

/** Spark, tuned for tiny tables. It starts in the background, while the catalog already answers. */
public final class Engine {
    private static final Map<String, String> SETTINGS = Map.ofEntries(
            entry("spark.master", "local[2]"),
            entry("spark.app.name", "local-warehouse"),
            entry("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension"),
            entry("spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog"),
            entry("spark.ui.enabled", "false"),
            entry("spark.driver.host", "127.0.0.1"),
            entry("spark.driver.bindAddress", "127.0.0.1"),
            entry("spark.sql.datetime.java8API.enabled", "true"),
            // A warehouse leaves ${...} in a literal alone.
            entry("spark.sql.variable.substitute", "false"),
            entry("spark.sql.shuffle.partitions", "1"),
            entry("spark.default.parallelism", "1"),
            entry("spark.sql.adaptive.enabled", "false"),
            // Compiling code for a query takes longer than interpreting it over a few rows.
            entry("spark.sql.codegen.wholeStage", "false"),
            entry("spark.sql.codegen.factoryMode", "NO_CODEGEN"),
            entry("spark.sql.constraintPropagation.enabled", "false"),
            entry("spark.sql.artifact.isolation.enabled", "false"),
            entry("spark.sql.ui.explainMode", "simple"),
            entry("spark.sql.ui.retainedExecutions", "10"),
            entry("spark.ui.retainedJobs", "10"),
            entry("spark.ui.retainedStages", "10"),
            entry("spark.hadoop.fs.file.impl", PlainFiles.class.getName()),
            entry("spark.delta.logStore.file.impl", "io.delta.storage.LocalLogStore"),
            entry("spark.databricks.delta.snapshotPartitions", "1"),
            entry("spark.databricks.delta.stats.collect", "false"),
            entry("spark.databricks.delta.stats.skipping", "false"),
            entry("spark.databricks.delta.allFilesInCrc.verificationMode.forceOnNonUTC.enabled", "false"));

    private final CompletableFuture<SparkSession> spark;
    // Making a Spark session is slow, so connections with equal settings share one.
    private final Map<Map<String, String>, SparkSession> sessions = new ConcurrentHashMap<>();

    public Engine(Path scratch) {
        spark = CompletableFuture.supplyAsync(() -> {
            SparkSession.Builder builder = SparkSession.builder()
                    .config("spark.local.dir", scratch.toString())
                    .config(
                            "spark.sql.warehouse.dir",
                            scratch.resolve("warehouse").toString());
            SETTINGS.forEach(builder::config);
            return builder.getOrCreate();
        });
    }

    /** A Spark session whose jobs on this thread belong to the statement. */
    SparkSession session(Session connection, String statementId) {
        Map<String, String> settings = connection.sparkSettings();
        SparkSession session = connection.ownSpark;
        if (session == null) {
            session = sessions.computeIfAbsent(settings, key -> spark.join().newSession());
        }
        settings.forEach(session.conf()::set);
        SparkSession.setActiveSession(session);
        session.sparkContext().setJobGroup(statementId, statementId, true);
        return session;
    }

    void cancel(String statementId) {
        if (spark.isDone()) {
            spark.join().sparkContext().cancelJobGroupAndFutureJobs(statementId);
        }
    }
}
