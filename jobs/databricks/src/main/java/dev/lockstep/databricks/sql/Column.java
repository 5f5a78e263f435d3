package dev.lockstep.databricks.sql;

import static dev.lockstep.databricks.sql.Sql.SQL;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A column, with its type as DESCRIBE QUERY spells it: {@code struct<a:int,b:decimal(9,2)>}. */
public record Column(String name, String type) {
    private static final Pattern FIELD = Pattern.compile("(?<=[<,])([^:<>,]+):");
    private static final Pattern TEXT_TYPE = Pattern.compile("\\b(var)?char\\(\\d+\\)");
    private static final Pattern COLLATION = Pattern.compile(" collate [\\w.]+");

    /** The columns in order, by their names in lower case. */
    public static Map<String, Column> index(List<Column> columns) {
        Map<String, Column> index = new LinkedHashMap<>();
        columns.forEach(column -> index.put(column.key(), column));
        return index;
    }

    public String key() {
        return Sql.fold(name);
    }

    /** The type for comparing. A query and the table made from it differ in whether text has a length. */
    public String shape() {
        return TEXT_TYPE
                .matcher(COLLATION.matcher(Sql.fold(type)).replaceAll(""))
                .replaceAll("string");
    }

    public boolean sameType(Column other) {
        return shape().equals(other.shape());
    }

    /** The type as a statement needs it, with the names of fields quoted. */
    public String sqlType() {
        return FIELD.matcher(type)
                .replaceAll(field -> Matcher.quoteReplacement(SQL.identifier(Syntax.name(field.group(1))) + ":"));
    }

    public String definition() {
        return SQL.identifier(name) + " " + sqlType();
    }
}
