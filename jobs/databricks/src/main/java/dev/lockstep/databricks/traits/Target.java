package dev.lockstep.databricks.traits;

import static dev.lockstep.databricks.sql.Sql.SQL;

import dev.lockstep.databricks.sql.Column;
import dev.lockstep.events.RelationName;
import java.util.List;
import java.util.Map;

/** The relation that a statement alters. {@code columns} are by their names in lower case. */
public record Target(RelationName name, boolean view, Map<String, Column> columns) {
    public Target(RelationName name, boolean view, List<Column> columns) {
        this(name, view, Column.index(columns));
    }

    public String sql() {
        return SQL.relation(name);
    }

    /** The name, after TABLE or VIEW. */
    public String object() {
        return keyword() + " " + sql();
    }

    public String alter() {
        return "ALTER " + object();
    }

    /** ALTER VIEW has no clause for columns, and ALTER TABLE takes a view's name for this. */
    public String alterColumn(String column) {
        return "ALTER TABLE " + sql() + " ALTER COLUMN " + SQL.identifier(spelled(column));
    }

    public String drop() {
        return "DROP " + keyword() + " IF EXISTS " + sql();
    }

    /** A column's name in the catalog's case, which ADD CONSTRAINT insists on. */
    public String spelled(String column) {
        Column found = columns.get(column);
        return found == null ? column : found.name();
    }

    public List<String> spelled(List<String> names) {
        return names.stream().map(this::spelled).toList();
    }

    private String keyword() {
        return view ? "VIEW" : "TABLE";
    }
}
