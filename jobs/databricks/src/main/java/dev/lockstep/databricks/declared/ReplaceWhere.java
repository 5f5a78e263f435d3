package dev.lockstep.databricks.declared;

import dev.lockstep.databricks.traits.Target;
import java.util.List;

/** Replaces the rows for which a predicate holds. Delta refuses a batch with rows for which it does not. */
record ReplaceWhere(String predicate) implements Strategy {
    @Override
    public List<String> key() {
        return List.of();
    }

    @Override
    public boolean repeatable() {
        return true;
    }

    @Override
    public boolean replaces() {
        return true;
    }

    @Override
    public String statement(Target table, Batch batch, String label) {
        return "INSERT INTO %s REPLACE WHERE %s %s".formatted(table.sql(), predicate, batch.shapedLike(table));
    }

    @Override
    public String outcome(Target table, String current, Batch batch) {
        return "SELECT * FROM %s AS kept WHERE (%s) IS NOT TRUE UNION ALL %s"
                .formatted(current, predicate, batch.shapedLike(table));
    }
}
