package dev.lockstep.localwarehouse.sql;

import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.AnalysisException;
import org.jspecify.annotations.Nullable;

/** Why a statement failed, in one of the two forms that a warehouse uses. */
public final class SqlError extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final @Nullable String sqlState;

    public SqlError(String errorClass, String sqlState, String text) {
        this("[" + errorClass + "] " + text + " SQLSTATE: " + sqlState, sqlState);
    }

    private SqlError(String message, @Nullable String sqlState) {
        super(message);
        this.sqlState = sqlState;
    }

    /** An error of Unity Catalog itself, which comes without a SQLSTATE. */
    public static SqlError catalog(String errorClass, String text) {
        return new SqlError("[RequestId=local ErrorClass=" + errorClass + "] " + text, null);
    }

    public static SqlError notFound(Name relation) {
        return new SqlError(
                "TABLE_OR_VIEW_NOT_FOUND", "42P01", "The table or view " + relation.quoted() + " cannot be found.");
    }

    public static SqlError exists(Name relation) {
        return new SqlError(
                "TABLE_OR_VIEW_ALREADY_EXISTS",
                "42P07",
                "Cannot create table or view " + relation.quoted() + " because it already exists.");
    }

    public static SqlError concurrentAppend() {
        return new SqlError(
                "DELTA_CONCURRENT_APPEND",
                "2D521",
                "ConcurrentAppendException: Files were added by a concurrent update. Try the operation again.");
    }

    public static SqlError metadataChanged() {
        return new SqlError(
                "DELTA_METADATA_CHANGED",
                "2D521",
                "MetadataChangedException: A concurrent update changed the table's metadata. Try the operation again.");
    }

    /** For what Databricks has and this server lacks. */
    public static SqlError notEmulated(String feature) {
        return new SqlError("NOT_EMULATED", "0A000", "The local warehouse does not have " + feature + ".");
    }

    /** Spark wraps a task's failure; the first error inside with a SQLSTATE is the one that a warehouse reports. */
    public static SqlError of(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof SqlError error) {
                return error;
            }
            if (cause instanceof SparkThrowable spark
                    && spark.getSqlState() != null
                    && !"TASK_WRITE_FAILED".equals(spark.getCondition())) {
                String message = cause instanceof AnalysisException analysis
                        ? analysis.getSimpleMessage()
                        : String.valueOf(cause.getMessage());
                return new SqlError(message, spark.getSqlState());
            }
        }
        return new SqlError(failure.toString(), null);
    }

    public @Nullable String sqlState() {
        return sqlState;
    }
}
