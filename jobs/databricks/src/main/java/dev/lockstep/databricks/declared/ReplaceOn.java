package dev.lockstep.databricks.declared;

import dev.lockstep.databricks.traits.Target;
import java.util.List;
import java.util.Optional;

/**
 * Replaces the rows whose key occurs in the batch, or all rows when there is no key.
 *
 * @param filter limits the batch
 * @param replaces false when the key names single rows, and not whole partitions
 */
record ReplaceOn(List<String> key, Optional<String> filter, boolean replaces) implements Strategy {
    @Override
    public boolean repeatable() {
        return true;
    }

    @Override
    public String statement(Target table, Batch batch, String label) {
        return key.isEmpty()
                ? "INSERT OVERWRITE %s BY NAME %s".formatted(table.sql(), rows(table, batch))
                : "INSERT INTO %s AS t REPLACE ON (%s) (%s) AS s"
                        .formatted(table.sql(), Merge.sameKey(key, "s", "t"), rows(table, batch));
    }

    @Override
    public String outcome(Target table, String current, Batch batch) {
        return key.isEmpty()
                ? rows(table, batch)
                : "SELECT t.* FROM %1$s AS t LEFT ANTI JOIN (%2$s) AS s ON %3$s UNION ALL %2$s"
                        .formatted(current, rows(table, batch), Merge.sameKey(key, "s", "t"));
    }

    private String rows(Target table, Batch batch) {
        return batch.shapedLike(table)
                + filter.map(condition -> " WHERE " + condition).orElse("");
    }
}
