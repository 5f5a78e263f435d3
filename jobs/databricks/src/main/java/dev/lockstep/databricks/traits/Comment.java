package dev.lockstep.databricks.traits;

import static dev.lockstep.databricks.sql.Sql.SQL;

import java.util.List;

/** A comment on a column or, when {@code column} is empty, on the relation. */
public record Comment(String column, String text) implements Trait {
    @Override
    public String kind() {
        return "comment";
    }

    @Override
    public String subject() {
        return column;
    }

    @Override
    public String show() {
        return text;
    }

    @Override
    public List<String> columns() {
        return column.isEmpty() ? List.of() : List.of(column);
    }

    @Override
    public String add(Target target) {
        if (column.isEmpty()) {
            return "COMMENT ON TABLE " + target.sql() + " IS " + SQL.literal(text);
        }
        return target.view()
                ? "COMMENT ON COLUMN %s.%s IS %s"
                        .formatted(target.sql(), SQL.identifier(target.spelled(column)), SQL.literal(text))
                : target.alterColumn(column) + " COMMENT " + SQL.literal(text);
    }

    @Override
    public String remove(Target target) {
        return new Comment(column, "").add(target);
    }
}
