package dev.lockstep.databricks.traits;

import java.util.List;

/** A column that takes no NULL. */
public record NotNull(String column) implements Trait {
    @Override
    public String kind() {
        return "not null";
    }

    @Override
    public String subject() {
        return column;
    }

    @Override
    public String show() {
        return "NOT NULL";
    }

    @Override
    public List<String> columns() {
        return List.of(column);
    }

    @Override
    public String add(Target target) {
        return target.alterColumn(column) + " SET NOT NULL";
    }

    @Override
    public String remove(Target target) {
        return target.alterColumn(column) + " DROP NOT NULL";
    }
}
