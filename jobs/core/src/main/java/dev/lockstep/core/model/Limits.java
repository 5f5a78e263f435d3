package dev.lockstep.core.model;

/** The sizes past which input is refused. */
public final class Limits {
    public static final int MODELS = 100_000;
    public static final int SQL_BYTES = 8 << 20;
    public static final int THREADS = 256;

    /** One record on any topic. A changeset can hold its model's SQL several times. */
    public static final int RECORD_BYTES = 96 << 20;

    private Limits() {}
}
