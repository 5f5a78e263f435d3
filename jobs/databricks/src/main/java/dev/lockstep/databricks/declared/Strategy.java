package dev.lockstep.databricks.declared;

import static dev.lockstep.databricks.sql.Sql.SQL;
import static java.util.stream.Collectors.joining;

import dev.lockstep.databricks.sql.Column;
import dev.lockstep.databricks.traits.Target;
import java.util.List;
import java.util.Map;

/** Puts a batch into a table in one commit. */
public sealed interface Strategy permits Merge, ReplaceOn, ReplaceWhere {
    /** The columns by which rows of the batch meet rows of the table. */
    List<String> key();

    /** Whether sending the statement twice leaves the same rows as sending it once. */
    boolean repeatable();

    /** Whether it removes or changes rows that the batch lacks, so that a smaller batch undoes a larger one. */
    boolean replaces();

    /** {@code label} is for a statement that is not repeatable, which must leave it in the table's history. */
    String statement(Target table, Batch batch, String label);

    /** A query for the table as the statement would leave it. {@code current} are its rows now. */
    String outcome(Target table, String current, Batch batch);

    /**
     * Rows to be taken in.
     *
     * @param rows a relation, or a query in parentheses
     * @param columns by their names in lower case
     */
    record Batch(String rows, Map<String, Column> columns) {
        /** A column of the table as the batch under {@code alias} fills it. */
        public String value(String alias, Column column) {
            String name = SQL.identifier(column.name());
            return columns.containsKey(column.key())
                    ? alias + "." + name
                    : "CAST(NULL AS %s) AS %s".formatted(column.sqlType(), name);
        }

        /** The batch with the table's columns, in the table's order. */
        public String shapedLike(Target table) {
            return table.columns().values().stream()
                    .map(column -> value("batch", column))
                    .collect(joining(", ", "SELECT ", " FROM " + rows + " AS batch"));
        }
    }
}
