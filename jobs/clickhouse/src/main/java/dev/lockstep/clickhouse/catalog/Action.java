package dev.lockstep.clickhouse.catalog;

import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * The routines that a step can ask of the executor. A step's SQL may be several statements, which run in order, and
 * its arguments may ask for the checks that are named here.
 */
public enum Action {
    /** Runs the statements. */
    SCRIPT,
    /** Likewise, but an {@code INSERT INTO <table> SELECT * FROM} matches columns by name, as a view does. */
    FILL,
    /** Runs a declared test. */
    TEST,
    /** Waits for the inserts into {@link #TABLE} (a list) that are running now. */
    DRAIN,
    /** Moves the rows of {@link #FROM} to {@link #TABLE} if it was filled to the end, then runs {@link #THEN}. */
    LAND,
    /**
     * Runs all but the last statement as {@link #FILL} does. In place of the last, it makes {@link #TABLE} what {@link
     * #FROM} becomes once {@link #BATCH} replaces some of its rows. The batch may be in the table already.
     */
    MERGE,
    /** Waits until the refreshable view {@link #TABLE} has refreshed, after running the statements if they write. */
    REFRESH;

    public static final String TABLE = "table";
    public static final String FROM = "from";
    public static final String BATCH = "batch";
    public static final String THEN = "then";

    /** A sorting key or a unique key, as SQL. */
    public static final String KEY = "key";

    /** For {@link #MERGE}: which rows the batch replaces. Without it, the batch replaces its partitions. */
    public static final String REPLACED = "replaced";

    /** For {@link #LAND}: the live rows that must stay on top. */
    public static final String ECHO = "echo";

    /** The table has no partitions to move, so its rows are inserted. */
    public static final String COPY = "copy";

    /** For {@link #FILL}: a refusal becomes a note, and the table stays unmarked. */
    public static final String OPTIONAL = "optional";

    /** The query is the table's own, and so likely gives all of its columns. */
    public static final String ALL_COLUMNS = "all-columns";

    /** Before a setting's name: its value for the step or the probe. */
    public static final String SET = "set:";

    /** Before a table's name: its signature, which must still hold before the step's first statement. */
    public static final String QUIET_BEFORE = "quiet-before:";

    /** Likewise, before the step's last statement. */
    public static final String QUIET_AFTER = "quiet-after:";

    /** Before a copied table's name after its swap: its signature. If that has changed, the table is kept and not dropped. */
    public static final String UNCHANGED = "unchanged:";

    /** A view whose running refresh would undo a swap or an ALTER of the step's table. */
    public static final String REFRESHER = "refresher";

    /** Before a relation's name: text that its comment must hold before the step's first statement. */
    public static final String MARKED = "marked:";

    /** The entries whose keys start with {@code prefix}, without it. */
    public static Map<String, String> under(String prefix, Map<String, String> arguments) {
        Map<String, String> found = new TreeMap<>();
        arguments.forEach((key, value) -> {
            if (key.startsWith(prefix)) {
                found.put(key.substring(prefix.length()), value);
            }
        });
        return found;
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    public static Action of(String label) {
        return valueOf(label.toUpperCase(Locale.ROOT));
    }
}
