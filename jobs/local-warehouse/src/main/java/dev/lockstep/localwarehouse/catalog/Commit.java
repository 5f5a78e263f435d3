package dev.lockstep.localwarehouse.catalog;

import dev.lockstep.localwarehouse.sql.Result;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** One version of a table. Its number is its place in the table's history. */
public record Commit(
        long time,
        String user,
        String statementId,
        String operation,
        Effect effect,
        Details details,
        @Nullable Rows rows) {

    /** Decides which concurrent writes a commit conflicts with. */
    public enum Effect {
        APPEND,
        REWRITE,
        METADATA
    }

    /** What the history tells of an operation. */
    public record Details(Map<String, String> parameters, Map<String, String> metrics) {
        public static final Details NONE = new Details(Map.of(), Map.of());

        public static Details of(String parameter, String value) {
            return new Details(Map.of(parameter, value), Map.of());
        }

        public long sum(String... names) {
            return Arrays.stream(names)
                    .mapToLong(metric -> Long.parseLong(metrics.getOrDefault(metric, "0")))
                    .sum();
        }
    }

    /** A version of one of the Delta tables in the data folder. */
    public record Rows(String folder, long version) {}

    /** The answer to DESCRIBE HISTORY. */
    public static Result describe(Relation table, int limit) {
        table.requireTable("DESCRIBE HISTORY");
        table.requireUnprotected("DESCRIBE_HISTORY");
        List<Row> rows = new ArrayList<>();
        for (int version = table.history.size() - 1; version >= 0 && rows.size() < limit; version--) {
            rows.add(table.history.get(version).row(version));
        }
        return Result.of(
                "version BIGINT, timestamp TIMESTAMP, userId STRING, userName STRING, operation STRING,"
                        + " operationParameters MAP<STRING, STRING>, job STRING, notebook STRING,"
                        + " queryHistoryStatementId STRING, clusterId STRING, readVersion BIGINT,"
                        + " isolationLevel STRING, isBlindAppend BOOLEAN, operationMetrics MAP<STRING, STRING>,"
                        + " userMetadata STRING, engineInfo STRING",
                rows);
    }

    private Row row(long version) {
        return Result.row(
                version,
                Instant.ofEpochMilli(time),
                user,
                user,
                operation,
                details.parameters(),
                null,
                null,
                statementId,
                null,
                version == 0 ? null : version - 1,
                "WriteSerializable",
                effect == Effect.APPEND,
                details.metrics(),
                null,
                "Lockstep local warehouse");
    }
}
