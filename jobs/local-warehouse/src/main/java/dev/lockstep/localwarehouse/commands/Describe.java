package dev.lockstep.localwarehouse.commands;

import static dev.lockstep.localwarehouse.sql.Result.row;

import dev.lockstep.localwarehouse.catalog.Catalog;
import dev.lockstep.localwarehouse.catalog.Column;
import dev.lockstep.localwarehouse.catalog.Commit;
import dev.lockstep.localwarehouse.catalog.Relation;
import dev.lockstep.localwarehouse.engine.Execution;
import dev.lockstep.localwarehouse.sql.Cursor;
import dev.lockstep.localwarehouse.sql.Name;
import dev.lockstep.localwarehouse.sql.Result;
import dev.lockstep.localwarehouse.sql.SqlError;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Row;

/** What follows DESCRIBE. Only DESCRIBE QUERY needs Spark. */
final class Describe {
    private static final String COLUMNS = "col_name STRING, data_type STRING, comment STRING";

    private Describe() {}

    static Result run(Execution execution, Cursor sql) {
        if (sql.accept("QUERY") || (!sql.at("TABLE") && sql.atQuery())) {
            return Result.of(
                    COLUMNS,
                    rows(Column.of(execution.shape(execution.expansion().query(sql.rest())))));
        }
        if (sql.accept("HISTORY")) {
            Result history = Commit.describe(visible(execution, sql), sql.limit());
            sql.end();
            return history;
        }
        if (sql.accept("DETAIL")) {
            Relation table = visible(execution, sql);
            sql.end();
            return detail(table);
        }
        sql.accept("TABLE");
        boolean extended = sql.accept("EXTENDED", "FORMATTED");
        Relation relation = visible(execution, sql);
        boolean json = sql.accept("AS JSON");
        sql.end();
        if (json && !extended) {
            throw new SqlError("DESCRIBE_JSON_NOT_EXTENDED", "0A000", "DESCRIBE AS JSON needs EXTENDED.");
        }
        return json
                ? Result.of(
                        "json_metadata STRING",
                        List.of(row(RelationJson.of(relation, execution.catalog.keys.of(relation.name)))))
                : plain(relation, extended);
    }

    /** Reads the name of a relation on which the principal has some privilege. */
    static Relation visible(Execution execution, Cursor sql) {
        List<String> parts = sql.parts();
        Name name = execution.session.resolve(parts);
        Relation temporary = parts.size() == 1 ? execution.session.temporaryViews.get(name.name()) : null;
        Relation relation = temporary == null ? execution.catalog.relation(name) : temporary;
        if (!execution.catalog.shows(execution.principal, relation)) {
            throw Catalog.denied("SELECT", "Table", name.toString());
        }
        return relation;
    }

    private static Result detail(Relation table) {
        table.requireTable("DESCRIBE DETAIL");
        return Result.of(
                "format STRING, id STRING, name STRING, description STRING, location STRING, createdAt TIMESTAMP,"
                        + " lastModified TIMESTAMP, partitionColumns ARRAY<STRING>, clusteringColumns ARRAY<STRING>,"
                        + " properties MAP<STRING, STRING>, clusterByAuto BOOLEAN",
                List.of(row(
                        "delta",
                        table.id,
                        table.name.toString(),
                        table.comment,
                        table.location,
                        Instant.ofEpochMilli(table.created),
                        Instant.ofEpochMilli(table.altered),
                        table.partitionBy,
                        table.clusterBy,
                        table.properties,
                        table.clusterAuto)));
    }

    private static Result plain(Relation relation, boolean extended) {
        List<Row> rows = new ArrayList<>(rows(relation.columns));
        for (List<String> keys : List.of(relation.partitionBy, relation.clusterBy)) {
            if (!keys.isEmpty()) {
                rows.add(row(relation.isClustered() ? "# Clustering Information" : "# Partition Information", "", ""));
                rows.add(row("# col_name", "data_type", "comment"));
                rows.addAll(rows(keys.stream().map(relation::column).toList()));
            }
        }
        if (extended) {
            rows.add(row("", "", ""));
            rows.add(row("# Detailed Table Information", "", ""));
            rows.add(row("Catalog", relation.name.catalog(), ""));
            rows.add(row("Database", relation.name.schema(), ""));
            rows.add(row("Table", relation.name.name(), ""));
            rows.add(row("Type", relation.type.name(), ""));
            if (relation.comment != null) {
                rows.add(row("Comment", relation.comment, ""));
            }
            rows.add(
                    relation.view == null
                            ? row("Provider", "delta", "")
                            : row("View Text", relation.view.body().text(), ""));
            rows.add(row("Owner", relation.owner, ""));
        }
        return Result.of(COLUMNS, rows);
    }

    private static List<Row> rows(List<Column> columns) {
        return columns.stream()
                .map(column -> row(column.name(), column.type().catalogString(), column.comment()))
                .toList();
    }
}
