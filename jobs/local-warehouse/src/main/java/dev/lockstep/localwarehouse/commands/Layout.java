package dev.lockstep.localwarehouse.commands;

import dev.lockstep.localwarehouse.catalog.Relation;
import dev.lockstep.localwarehouse.sql.Cursor;
import dev.lockstep.localwarehouse.sql.SqlError;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Partitioning and liquid clustering. Clustering is recorded and checked, and moves no rows. */
final class Layout {
    private static final int MOST_CLUSTERING_KEYS = 4;

    private Layout() {}

    /** Reads what follows CLUSTER BY. The change that it returns needs the draft's columns. */
    static Runnable readClustering(Cursor sql, Relation draft) {
        boolean auto = sql.accept("AUTO");
        List<String> keys = auto || sql.accept("NONE") ? List.of() : sql.identifiers();
        return () -> {
            draft.clusterAuto = auto;
            // AUTO picks keys of its own, which a client must not take for a difference.
            draft.clusterBy = auto ? List.of(draft.columns.get(0).name()) : draft.spelled(keys);
        };
    }

    static void requireValid(Relation draft, @Nullable Relation old) {
        boolean partitioned = !draft.partitionBy.isEmpty();
        if (partitioned && draft.isClustered()) {
            throw new SqlError(
                    "SPECIFY_CLUSTER_BY_WITH_PARTITIONED_BY_IS_NOT_ALLOWED",
                    "42908",
                    "A table cannot be both clustered and partitioned.");
        }
        if (partitioned && old != null && old.isClustered()) {
            throw new SqlError(
                    "DELTA_CLUSTERING_TO_PARTITIONED_TABLE_WITH_NON_EMPTY_CLUSTERING_COLUMNS",
                    "42000",
                    "A clustered table cannot be replaced with a partitioned one.");
        }
        if (draft.partitionBy.size() == draft.columns.size()) {
            throw new SqlError(
                    "ALL_PARTITION_COLUMNS_NOT_ALLOWED", "KD005", "Cannot use all columns for partition columns.");
        }
        if (draft.clusterBy.size() > MOST_CLUSTERING_KEYS) {
            throw new SqlError(
                    "DELTA_CLUSTER_BY_INVALID_NUM_COLUMNS",
                    "54000",
                    "CLUSTER BY supports up to " + MOST_CLUSTERING_KEYS + " columns.");
        }
    }
}
