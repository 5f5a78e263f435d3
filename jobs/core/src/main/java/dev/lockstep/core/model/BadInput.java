package dev.lockstep.core.model;

/** Something that a user wrote is wrong. The message says where, what, and what to do next. */
public final class BadInput extends RuntimeException {
    private static final long serialVersionUID = 1;

    public BadInput(String message) {
        super(message);
    }

    public BadInput(String message, Throwable cause) {
        super(message, cause);
    }
}
