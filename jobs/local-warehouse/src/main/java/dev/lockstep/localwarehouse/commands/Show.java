package dev.lockstep.localwarehouse.commands;

import static dev.lockstep.localwarehouse.sql.Result.row;
import static java.util.stream.Collectors.joining;

import dev.lockstep.localwarehouse.catalog.Column;
import dev.lockstep.localwarehouse.catalog.Key;
import dev.lockstep.localwarehouse.catalog.Namespace;
import dev.lockstep.localwarehouse.catalog.Policy;
import dev.lockstep.localwarehouse.catalog.Relation;
import dev.lockstep.localwarehouse.engine.Execution;
import dev.lockstep.localwarehouse.sql.Cursor;
import dev.lockstep.localwarehouse.sql.Quote;
import dev.lockstep.localwarehouse.sql.Result;
import dev.lockstep.localwarehouse.sql.SqlError;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;

/** What follows SHOW. */
final class Show {
    private Show() {}

    static Result run(Execution execution, Cursor sql) {
        Result result = read(execution, sql);
        sql.end();
        return result;
    }

    private static Result read(Execution execution, Cursor sql) {
        if (sql.accept("CREATE TABLE")) {
            Relation relation = Describe.visible(execution, sql);
            return Result.of(
                    "createtab_stmt STRING", List.of(row(create(relation, execution.catalog.keys.of(relation.name)))));
        }
        if (sql.accept("TBLPROPERTIES")) {
            Map<String, String> properties = Describe.visible(execution, sql).shownProperties();
            if (sql.at("(")) {
                properties.keySet().retainAll(sql.list(sql::propertyKey));
            }
            return result(
                    "key STRING, value STRING",
                    properties.entrySet().stream().map(property -> row(property.getKey(), property.getValue())));
        }
        if (sql.accept("GRANTS ON", "GRANT ON")) {
            sql.accept("TABLE", "VIEW");
            return grants(execution, Describe.visible(execution, sql));
        }
        if (sql.accept("CATALOGS")) {
            return result(
                    "catalog STRING",
                    execution.catalog.namespaces.all().stream()
                            .filter(Namespace::isCatalog)
                            .map(catalog -> row(catalog.name())));
        }
        if (sql.accept("SCHEMAS", "DATABASES")) {
            return result(
                    "databaseName STRING",
                    execution.catalog.namespaces.under(namespace(execution, sql, true)).stream()
                            .map(schema -> row(schema.lastPart())));
        }
        if (sql.at("TABLES", "VIEWS")) {
            boolean views = sql.next().is("VIEWS");
            return result(
                    (views ? "namespace STRING, viewName STRING" : "database STRING, tableName STRING")
                            + ", isTemporary BOOLEAN",
                    execution.catalog.relations.under(namespace(execution, sql, false)).stream()
                            .filter(found -> !views || found.view != null)
                            .filter(found -> execution.catalog.shows(execution.principal, found))
                            .map(found -> row(found.name.schema(), found.name.name(), false)));
        }
        throw SqlError.notEmulated("this kind of SHOW statement");
    }

    private static String namespace(Execution execution, Cursor sql, boolean ofCatalog) {
        String current = execution.session.catalog + (ofCatalog ? "" : "." + execution.session.schema);
        return execution
                .catalog
                .namespace(sql.accept("IN", "FROM") ? Namespaces.name(execution, sql, ofCatalog) : current)
                .name();
    }

    private static Result grants(Execution execution, Relation relation) {
        Map<String, String> objects = Map.of(
                "TABLE", relation.name.toString(),
                "SCHEMA", relation.name.namespace(),
                "CATALOG", relation.name.catalog());
        return result(
                "Principal STRING, ActionType STRING, ObjectType STRING, ObjectKey STRING",
                execution.catalog.grants(relation).entrySet().stream()
                        .flatMap(level -> level.getValue().stream()
                                .map(grant -> row(
                                        grant.grantee(),
                                        grant.privilege(),
                                        level.getKey(),
                                        objects.get(level.getKey())))));
    }

    private static String create(Relation relation, List<Key> keys) {
        boolean table = relation.view == null;
        List<String> lines = new ArrayList<>();
        lines.add(Stream.concat(
                        relation.columns.stream().map(column -> column(relation, column)),
                        keys.stream()
                                .map(key ->
                                        "CONSTRAINT " + Quote.name(key.name().name()) + " " + key.definition()
                                                + (key.rely() ? " RELY" : "")))
                .collect(joining(",\n  ", "CREATE " + (table ? "TABLE " : "VIEW ") + relation.name + " (\n  ", ")")));
        if (table) {
            lines.add("USING delta");
        }
        if (!relation.partitionBy.isEmpty()) {
            lines.add("PARTITIONED BY (" + Quote.names(relation.partitionBy) + ")");
        }
        if (relation.isClustered()) {
            lines.add("CLUSTER BY " + (relation.clusterAuto ? "AUTO" : "(" + Quote.names(relation.clusterBy) + ")"));
        }
        if (relation.rowFilter != null) {
            lines.add("WITH ROW FILTER " + relation.rowFilter.function().quoted() + " ON ("
                    + Quote.names(relation.rowFilter.columns()) + ")");
        }
        if (relation.comment != null) {
            lines.add("COMMENT " + Quote.text(relation.comment));
        }
        if (!relation.shownProperties().isEmpty()) {
            lines.add(relation.shownProperties().entrySet().stream()
                    .map(property -> Quote.text(property.getKey()) + " = " + Quote.text(property.getValue()))
                    .collect(joining(",\n  ", "TBLPROPERTIES (\n  ", ")")));
        }
        if (relation.view != null) {
            lines.add("AS " + relation.view.body().text());
        }
        return String.join("\n", lines) + "\n";
    }

    private static String column(Relation relation, Column column) {
        StringBuilder text = new StringBuilder(Quote.name(column.name()));
        if (relation.view == null) {
            text.append(' ').append(column.type().sql()).append(column.nullable() ? "" : " NOT NULL");
        }
        if (column.comment() != null) {
            text.append(" COMMENT ").append(Quote.text(column.comment()));
        }
        Policy mask = relation.masks.get(Quote.folded(column.name()));
        if (mask != null) {
            text.append(" MASK ")
                    .append(mask.function().quoted())
                    .append(mask.columns().isEmpty() ? "" : " USING COLUMNS (" + Quote.names(mask.columns()) + ")");
        }
        return text.toString();
    }

    private static Result result(String columns, Stream<Row> rows) {
        return Result.of(columns, rows.toList());
    }
}
