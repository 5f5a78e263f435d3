package dev.lockstep.localwarehouse.commands;

import static java.util.stream.Collectors.joining;

import dev.lockstep.localwarehouse.catalog.Column;
import dev.lockstep.localwarehouse.catalog.Relation;
import dev.lockstep.localwarehouse.engine.Execution;
import dev.lockstep.localwarehouse.engine.Storage;
import dev.lockstep.localwarehouse.sql.Cursor;
import dev.lockstep.localwarehouse.sql.Quote;
import dev.lockstep.localwarehouse.sql.SqlError;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** An INSERT, from after its table's name. Delta runs every form but REPLACE ON and USING, which become overwrites. */
final class Insert {
    private final Execution execution;
    private final boolean overwrite;
    private final boolean evolving;
    private final String query;

    private String partition = "";
    private List<String> columns = List.of();
    private boolean byName;
    private @Nullable String targetAlias;
    private String sourceAlias = "__source";
    private @Nullable String where;
    private @Nullable String on;
    private List<String> using = List.of();
    private @Nullable Long sourceRows;

    Insert(Execution execution, Cursor sql, String with, boolean overwrite, boolean evolving) {
        this.execution = execution;
        this.overwrite = overwrite;
        this.evolving = evolving;
        if (sql.accept("PARTITION")) {
            partition = " PARTITION (" + sql.group() + ")";
        }
        readAlias(sql);
        if (sql.at("(") && !sql.atQuery()) {
            columns = sql.identifiers();
        } else {
            byName = sql.accept("BY NAME");
        }
        readAlias(sql);
        if (!overwrite && sql.accept("REPLACE WHERE")) {
            where = sql.until(sql::atQuery);
        } else if (!overwrite && sql.accept("REPLACE ON")) {
            on = sql.until(sql::atQuery);
        } else if (!overwrite && sql.accept("REPLACE USING")) {
            using = sql.identifiers();
        }
        if (!sql.atQuery() || (targetAlias != null && on == null)) {
            throw sql.unexpected();
        }
        String source = readSource(sql);
        query = with.isEmpty() ? source : with + " SELECT * FROM (" + source + ")";
    }

    private void readAlias(Cursor sql) {
        if (sql.accept("AS") || (sql.atIdentifier() && !sql.atQuery() && !sql.at("REPLACE", "BY NAME"))) {
            targetAlias = sql.identifier();
        }
    }

    private String readSource(Cursor sql) {
        int start = sql.position();
        if (on != null && sql.at("(")) {
            String inner = sql.group();
            sql.accept("AS");
            String alias = sql.atIdentifier() ? sql.identifier() : null;
            if (alias != null && sql.atEnd()) {
                sourceAlias = alias;
                return inner;
            }
        }
        sql.rewind(start);
        return sql.rest();
    }

    boolean appends() {
        return !overwrite && where == null && on == null && using.isEmpty();
    }

    /** The rows that the statement inserted, given those that Delta wrote. */
    long inserted(long written) {
        return sourceRows == null ? written : sourceRows;
    }

    /** Makes Spark's statement, given the address of the Delta table. */
    UnaryOperator<String> translate(Relation table) {
        String source = execution.expansion().query(query);
        String insert = evolving ? "INSERT WITH SCHEMA EVOLUTION " : "INSERT ";
        if (!table.hollow && (on != null || !using.isEmpty())) {
            String rows = keptAndNew(table, source);
            sourceRows = execution.count(source);
            return target -> insert + "OVERWRITE " + target + " BY NAME " + rows;
        }
        String layout = byName ? " BY NAME " : columns.isEmpty() ? " " : " (" + Quote.names(columns) + ") ";
        String replace =
                where == null ? "" : "REPLACE WHERE " + execution.expansion().expression(where) + " ";
        return target -> insert + (overwrite ? "OVERWRITE " : "INTO ") + target + partition + layout + replace + source;
    }

    private String keptAndNew(Relation table, String source) {
        List<Column> given = Column.of(execution.shape(source));
        List<String> names =
                byName ? given.stream().map(Column::name).toList() : columns.isEmpty() ? table.columnNames() : columns;
        List<Column> added = given.stream()
                .filter(column -> byName && table.findColumn(column.name()).isEmpty())
                .toList();
        if (names.size() != given.size() || (!added.isEmpty() && !evolving)) {
            throw new SqlError(
                    "DELTA_INSERT_COLUMN_ARITY_MISMATCH",
                    "42802",
                    "The query's columns do not match those of " + table.name.quoted() + ".");
        }
        List<String> conformed = new ArrayList<>();
        for (Column column : table.columns) {
            conformed.add(
                    Storage.cast(names.stream().anyMatch(column::is) ? Quote.name(column.name()) : "NULL", column));
        }
        added.forEach(column -> conformed.add(Quote.name(column.name())));
        String fresh =
                "SELECT " + String.join(", ", conformed) + " FROM (" + source + ") AS s (" + Quote.names(names) + ")";
        String target = Quote.name(targetAlias == null ? table.name.name() : targetAlias);
        String other = Quote.name(sourceAlias);
        String condition = on != null
                ? execution.expansion().expression(on)
                : table.spelled(using).stream()
                        .map(Quote::name)
                        .map(column -> target + "." + column + " = " + other + "." + column)
                        .collect(joining(" AND "));
        return "SELECT *"
                + added.stream()
                        .map(column -> ", " + Storage.cast("NULL", column))
                        .collect(joining())
                + " FROM (" + execution.storage.read(execution, table) + ") AS " + target
                + " LEFT ANTI JOIN (" + (on != null ? source : fresh) + ") AS " + other + " ON " + condition
                + " UNION ALL " + fresh;
    }
}
