package dev.lockstep.localwarehouse.engine;

import static scala.jdk.javaapi.CollectionConverters.asScala;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lockstep.localwarehouse.catalog.Catalog;
import dev.lockstep.localwarehouse.catalog.Column;
import dev.lockstep.localwarehouse.catalog.Commit;
import dev.lockstep.localwarehouse.catalog.Relation;
import dev.lockstep.localwarehouse.sql.Quote;
import dev.lockstep.localwarehouse.sql.SqlError;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.FileUtil;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.DeltaOperations;
import org.apache.spark.sql.delta.OptimisticTransaction;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.actions.Metadata;
import org.apache.spark.sql.execution.datasources.DataSource;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/**
 * Keeps tables' rows in Delta tables, which enforce CHECK and NOT NULL. A table that is replaced or reshaped gets a new
 * Delta table, which readers see once the catalog points to it.
 */
public final class Storage {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final String TYPE_WIDENING = "delta.enableTypeWidening";

    private final Path root;

    /** Deletes what dropped tables and failed statements left behind, now that no reader can be using it. */
    public Storage(Path root, Catalog catalog) throws IOException {
        this.root = Files.createDirectories(root);
        Set<String> used = new HashSet<>();
        for (Relation relation : catalog.relations.all()) {
            for (Commit commit : relation.history) {
                if (commit.rows() != null) {
                    used.add(commit.rows().folder());
                }
            }
        }
        try (DirectoryStream<Path> unused = Files.newDirectoryStream(
                root, folder -> !used.contains(folder.getFileName().toString()))) {
            unused.forEach(folder -> FileUtil.fullyDelete(folder.toFile()));
        }
    }

    /** A query for all of a table's rows, with no mask or filter. */
    public String read(Execution execution, Relation table) {
        Commit.Rows rows = table.rows;
        if (rows == null) {
            return noRows(table);
        }
        // Delta spends a second working out the files of each new version, though its checksum lists them if few.
        Path checksum = logFile(rows.folder(), rows.version(), "crc");
        JsonNode listed = Files.exists(checksum) ? json(checksum).get("allFiles") : null;
        if (listed == null || !table.partitionBy.isEmpty() || needsMapping(table)) {
            return "SELECT * FROM " + address(rows.folder());
        }
        String[] files = listed.valueStream()
                .map(file -> root.resolve(rows.folder())
                        .resolve(file.get("path").asText())
                        .toString())
                .toArray(String[]::new);
        StructType schema = new StructType();
        for (Column column : table.columns) {
            schema = schema.add(column.name(), storedType(column));
        }
        return "SELECT * FROM "
                + execution.lend(execution
                        .spark()
                        .read()
                        .schema(schema)
                        .option(DataSource.GLOB_PATHS_KEY(), false)
                        .parquet(files));
    }

    String readVersion(Relation table, int version) {
        table.requireUnprotected("TIME_TRAVEL");
        if (version >= table.history.size()) {
            throw new SqlError(
                    "DELTA_VERSION_NOT_FOUND", "22003", "Cannot time travel Delta table to version " + version + ".");
        }
        Commit.Rows rows = table.history.get(version).rows();
        return rows == null
                ? noRows(table)
                : "SELECT * FROM " + address(rows.folder()) + " VERSION AS OF " + rows.version();
    }

    /** Gives the draft the rows of a query in place of its own, and returns what Delta recorded. */
    public Commit.Details fill(Execution execution, Relation draft, String query) {
        draft.rows = null;
        return write(execution, draft, target -> "INSERT INTO " + target + " SELECT * FROM (" + query + ")")
                .orElse(Commit.Details.NONE);
    }

    /**
     * Runs the statement that the function makes for the Delta table's address, and notes in the draft its new version
     * and any columns that evolved. Returns what Delta recorded, or nothing if Delta had nothing to commit.
     */
    public Optional<Commit.Details> write(Execution execution, Relation draft, UnaryOperator<String> statement) {
        String folder = draft.rows == null ? UUID.randomUUID().toString() : draft.rows.folder();
        String sql = statement.apply(address(folder));
        if (draft.hollow) {
            return Optional.of(Commit.Details.NONE);
        }
        DeltaLog log = DeltaLog.forTable(execution.spark(), root.resolve(folder).toString());
        long before = declare(log, draft);
        try {
            execution.run(sql);
        } catch (Exception e) {
            // A cancel can strike after the commit. The rows are then visible, and the history must show them.
            if (!Files.exists(logFile(folder, before + 1, "json"))) {
                throw e;
            }
            SparkSession.active().sparkContext().clearJobGroup();
            log.update(false, Option.empty(), Option.empty());
        }
        Snapshot after = log.unsafeVolatileSnapshot();
        draft.rows = new Commit.Rows(folder, after.version());
        for (Column stored : Column.of(after.schema())) {
            if (draft.findColumn(stored.name()).isEmpty()) {
                draft.columns.add(stored);
            } else if (!DataType.equalsIgnoreNullability(stored.type(), storedType(draft.column(stored.name())))) {
                draft.changeColumn(stored.name(), column -> column.withType(stored.type()));
            }
        }
        return after.version() == before ? Optional.empty() : Optional.of(details(draft.rows));
    }

    /** Tells Delta the rules that it must enforce, if they have changed. Returns Delta's version. */
    private static long declare(DeltaLog log, Relation table) {
        OptimisticTransaction transaction = log.startTransaction(Option.empty(), Option.empty());
        Metadata old = transaction.metadata();
        boolean created = transaction.readVersion() < 0;
        Map<String, String> configuration = new HashMap<>(old.getConfiguration());
        configuration.keySet().removeIf(key -> key.startsWith(Relation.CHECK_PREFIX));
        configuration.putAll(table.checks());
        configuration.put(TYPE_WIDENING, String.valueOf(table.hasTypeWidening()));
        if (needsMapping(table)) {
            configuration.put("delta.columnMapping.mode", "name");
        }
        StructType schema = new StructType();
        for (Column column : table.columns) {
            if (created) {
                schema = schema.add(column.name(), storedType(column), column.nullable());
            } else {
                StructField field = old.schema().apply(column.name());
                schema = schema.add(field.name(), field.dataType(), column.nullable(), field.metadata());
            }
        }
        if (!created && schema.equals(old.schema()) && configuration.equals(old.getConfiguration())) {
            return transaction.readVersion();
        }
        transaction.updateMetadata(
                old.copy(
                        old.id(),
                        old.name(),
                        old.description(),
                        old.format(),
                        schema.json(),
                        asScala(table.partitionBy).toList(),
                        scala.collection.immutable.Map.from(asScala(configuration)),
                        old.createdTime()),
                false);
        // Under the name of a manual update, Delta would work out its checksum from scratch.
        return transaction.commit(
                asScala(List.<Action>of()).toList(),
                new DeltaOperations.SetTableProperties(transaction.metadata().configuration()));
    }

    private Commit.Details details(Commit.Rows rows) {
        JsonNode info = json(logFile(rows.folder(), rows.version(), "json")).path("commitInfo");
        return new Commit.Details(texts(info.path("operationParameters")), texts(info.path("operationMetrics")));
    }

    /** The first value in the file. */
    private static JsonNode json(Path file) {
        try {
            return JSON.readTree(file.toFile());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static boolean needsMapping(Relation table) {
        return table.columns.stream().anyMatch(Column::needsMapping);
    }

    /** The fields of an object in Delta's log, as the history shows them. */
    public static Map<String, String> texts(JsonNode object) {
        Map<String, String> texts = new TreeMap<>();
        object.forEachEntry((name, value) -> texts.put(name, value.isValueNode() ? value.asText() : value.toString()));
        return texts;
    }

    private Path logFile(String folder, long version, String kind) {
        return root.resolve(folder).resolve("_delta_log").resolve("%020d.%s".formatted(version, kind));
    }

    private String address(String folder) {
        return "delta." + Quote.name(root.resolve(folder).toString());
    }

    private static String noRows(Relation table) {
        return table.columns.stream()
                .map(column -> cast("NULL", column))
                .collect(Collectors.joining(", ", "SELECT ", " WHERE false"));
    }

    /** An item of a select list that gives a value the column's type and name. */
    public static String cast(String value, Column column) {
        return "CAST(" + value + " AS " + storedType(column).asNullable().sql() + ") AS " + Quote.name(column.name());
    }

    private static DataType storedType(Column column) {
        return CharVarcharUtils.replaceCharVarcharWithString(column.type());
    }
}
