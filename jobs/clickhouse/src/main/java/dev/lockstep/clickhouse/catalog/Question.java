package dev.lockstep.clickhouse.catalog;

import dev.lockstep.events.Probe;
import java.util.Locale;
import java.util.Map;

/** The kinds of probe. */
public enum Question {
    /** A query on system tables. */
    ROWS,
    /** The name and type of each column of a query. */
    COLUMNS,
    /** Whether a statement means the same as the one under {@link #OTHER}: one row, true or false. */
    SAME,
    /** One row, of a signature of the contents of the table of this name. It changes with every insert. */
    SIGNATURE,
    /** What writes to the table of this name: one row, of a signature of its contents and a {@link Traffic}. */
    WRITES;

    public static final String OTHER = "other";

    /** For {@link #WRITES}: a writer may have come, however quiet the table looks. */
    public static final String SUSPECTED = "suspected";

    public enum Traffic {
        QUIET,
        /** Inserts have been coming at short intervals, and the next is not overdue. */
        RECENT,
        /** An insert is running. */
        RUNNING,
        /** A queue or a buffer feeds the table, and such inserts cannot be waited for. */
        UNSEEN
    }

    public Probe about(String sql, Map<String, String> arguments) {
        return new Probe(name().toLowerCase(Locale.ROOT), sql, arguments);
    }

    public static Question of(Probe probe) {
        return valueOf(probe.getKind().toUpperCase(Locale.ROOT));
    }
}
