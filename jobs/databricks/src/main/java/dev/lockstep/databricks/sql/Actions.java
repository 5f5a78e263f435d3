package dev.lockstep.databricks.sql;

/** The words in steps and probes on which the planner and the session agree. */
public final class Actions {
    /** A step that counts a test's failures. */
    public static final String TEST = "test";

    /** A step that sends nothing, and is there for its milestone. */
    public static final String REMEMBER = "remember";

    /** A probe for whether a table's history shows the batch with a {@link #LABEL}. It has a row if so. */
    public static final String LANDED = "landed";

    public static final String LABEL = "label";

    /** The start of every label. */
    public static final String LABEL_PREFIX = "lockstep batch ";

    /** A probe for the name and type of each column of a query. */
    public static final String COLUMNS = "columns";

    /** A probe for the result of a statement that shows metadata, or counts rows. */
    public static final String SHOW = "show";

    /** A probe for how many rows of a batch a row filter would hide from the deployer. */
    public static final String HIDDEN = "hidden";

    /** A probe for the operation of a table's latest commit. */
    public static final String LAST_OPERATION = "last operation";

    /** An argument of a probe whose tables may well not exist yet. */
    public static final String PROVISIONAL = "provisional";

    /** Opens the error that a statement raises for a row that breaks a rule. A semicolon closes it. */
    public static final String BROKEN_RULE = "lockstep: ";

    /** A word in each statement that takes its query's columns for granted, and is refused if they have changed. */
    public static final String SAME_COLUMNS = "lockstep_same_columns";

    /**
     * An argument of a step that only adds or updates rows, and names the columns that it needs. The core knows this
     * word, and does not inspect the table again for a routine batch with such a step that has waited for its turn.
     */
    public static final String GUARDED = "guarded";

    /** An argument of a step that takes a key's name to be free. If it is refused, the model is planned again. */
    public static final String PRESUMED_NAME = "presumed name";

    private Actions() {}
}
