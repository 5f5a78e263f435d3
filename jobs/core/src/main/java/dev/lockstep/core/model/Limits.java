package dev.lockstep.core.model;

import static java.nio.charset.StandardCharsets.UTF_8;

/** The sizes past which input is refused. */
public final class Limits {
    public static final int MODELS = 100_000;
    public static final int SQL_BYTES = 8 << 20;
    public static final int THREADS = 256;

    /** One model's record, with both forms of its SQL. */
    public static final int MODEL_BYTES = 20 << 20;

    /** All deployments that wait for their closing record. The job holds them twice, and must not run out of memory. */
    public static final long PENDING_BYTES =
            Math.min(1L << 30, Runtime.getRuntime().maxMemory() / 4);

    /** One record on any topic. A changeset can hold its model's SQL several times. */
    public static final int RECORD_BYTES = 96 << 20;

    /** The reason for a refusal or a failure, in characters. */
    private static final int MESSAGE = 4000;

    private Limits() {}

    /** Whether the text is over {@link #SQL_BYTES}. Most texts are too short to need encoding for that. */
    public static boolean tooMuchSql(String sql) {
        return sql.length() > SQL_BYTES / 3 && sql.getBytes(UTF_8).length > SQL_BYTES;
    }

    public static String message(String text) {
        return cut(text, MESSAGE, "...");
    }

    /** The text, or its first {@code length} characters and then {@code ending}. It splits no character in two. */
    public static String cut(String text, int length, String ending) {
        if (text.length() <= length) {
            return text;
        }
        return text.substring(0, Character.isLowSurrogate(text.charAt(length)) ? length - 1 : length) + ending;
    }
}
