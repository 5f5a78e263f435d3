package dev.lockstep.core.audit;

/** Something about one record of the log that an auditor should know. */
public record Finding(int partition, long offset, Kind kind, String message) {
    public enum Kind {
        /** Records are missing before this one. */
        GAP,
        /** The record does not fit the hashes or records that it rests on. */
        EDIT,
        /** The same planner makes another plan from the recorded inputs. */
        MISMATCH,
        /** A step was started that had to wait. */
        ORDER,
        /** Another version of the planner made this plan, and today's would differ. This alone is no fault. */
        UPGRADE
    }

    public boolean fault() {
        return kind != Kind.UPGRADE;
    }
}
