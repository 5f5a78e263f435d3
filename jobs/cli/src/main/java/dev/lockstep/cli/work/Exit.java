package dev.lockstep.cli.work;

import dev.lockstep.events.DeploymentOutcome;

/** How a command ends. Scripts depend on these codes. */
public enum Exit {
    DONE(0),
    FAILED(1),
    /** Bad input, or something unreachable. */
    UNUSABLE(2),
    HELD(3),
    /** Drift was found, or a replay disagrees with the log. */
    DIFFERS(4),
    INTERRUPTED(130);

    private final int code;

    Exit(int code) {
        this.code = code;
    }

    public static Exit of(DeploymentOutcome outcome) {
        return switch (outcome) {
            case SUCCEEDED -> DONE;
            case FAILED, CANCELLED -> FAILED;
            case HELD -> HELD;
            case DENIED, REFUSED -> UNUSABLE;
        };
    }

    public int code() {
        return code;
    }
}
