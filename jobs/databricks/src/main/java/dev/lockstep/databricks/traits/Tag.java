package dev.lockstep.databricks.traits;

import static dev.lockstep.databricks.sql.Sql.SQL;

import java.util.List;
import java.util.Map;

/** A tag on a column or, when {@code column} is empty, on the relation. A tag with no value has an empty one. */
public record Tag(String column, String key, String value) implements Trait {
    public static String set(Target target, String column, Map<String, String> values) {
        return alter(target, column) + " SET TAGS " + SQL.pairs(values);
    }

    @Override
    public String kind() {
        return "tag";
    }

    @Override
    public String subject() {
        return column.isEmpty() ? key : column + "/" + key;
    }

    @Override
    public String show() {
        return value;
    }

    @Override
    public List<String> columns() {
        return column.isEmpty() ? List.of() : List.of(column);
    }

    @Override
    public String add(Target target) {
        return set(target, column, Map.of(key, value));
    }

    @Override
    public String remove(Target target) {
        return alter(target, column) + " UNSET TAGS " + SQL.literals(List.of(key));
    }

    private static String alter(Target target, String column) {
        return column.isEmpty() ? target.alter() : target.alterColumn(column);
    }
}
