package dev.lockstep.databricks.traits;

/**
 * What information_schema does not tell about a key.
 *
 * @param timeseries the column marked TIMESERIES, or empty
 */
public record KeyOptions(boolean rely, String timeseries) {
    public static final KeyOptions NONE = new KeyOptions(false, "");

    String suffix() {
        return rely ? " RELY" : "";
    }
}
