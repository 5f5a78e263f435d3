package dev.lockstep.databricks.catalog;

import dev.lockstep.core.warehouse.WarehouseException;
import java.util.List;

/** Runs statements that only read metadata. */
public interface Reads {
    /** Runs them side by side, and gives their results in the same order. */
    List<Result> all(List<String> statements) throws WarehouseException;

    /** Rows, with NULL as empty text, or else why the warehouse refused the statement. */
    record Result(List<List<String>> rows, String refusal) {
        List<List<String>> orThrow() throws WarehouseException {
            if (!refusal.isEmpty()) {
                throw new WarehouseException(WarehouseException.Kind.REJECTED, refusal);
            }
            return rows;
        }
    }
}
