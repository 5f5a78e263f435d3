package dev.lockstep.core.warehouse;

/**
 * A statement did not succeed. The message goes into the log and to users, so it is short and holds no secret and no
 * value from a table. The driver's exception, which may hold both, is not kept as a cause.
 */
public final class WarehouseException extends Exception {
    private static final long serialVersionUID = 1;

    public enum Kind {
        /** The warehouse refused the statement, or a check failed. Trying again will not help. */
        REJECTED,
        /** The warehouse refused the credentials. */
        DENIED,
        /** The statement had no effect, and may well succeed in a moment. Tried a bounded number of times. */
        TRANSIENT,
        /** The statement was never sent. Tried until the warehouse is back. */
        UNREACHABLE,
        /** The statement was sent, and may have taken effect or be running still. */
        IN_DOUBT,
        /** The warehouse is no longer as the plan assumed, so the model is inspected and planned again. */
        STALE
    }

    private final Kind kind;

    public WarehouseException(Kind kind, String message) {
        super(message);
        this.kind = kind;
    }

    public Kind kind() {
        return kind;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
