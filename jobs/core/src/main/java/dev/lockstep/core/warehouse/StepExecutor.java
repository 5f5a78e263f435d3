package dev.lockstep.core.warehouse;

import dev.lockstep.events.Step;
import org.jspecify.annotations.Nullable;

/** Sends steps to a warehouse. Whether and when to send one again is decided in the log, never here or in a driver. */
public interface StepExecutor {
    /**
     * Sends the step once and waits for it, however long it takes. An interrupt ends the wait, not the statement.
     *
     * @param id unique to this sending, and known to later owners; letters, digits and dashes
     */
    void execute(Step step, String id, Progress progress) throws WarehouseException;

    /**
     * Stops or awaits a sending whose reply is missing, and tells what came of it. It serves after a lost reply, for a
     * new owner, and for a cancel, where {@link #execute} is still waiting on another thread. When it returns, nothing
     * of that sending is running.
     *
     * @param handle what {@link Progress#accepted} was last given, if that reached the log
     */
    Fate settle(Step step, String id, @Nullable String handle) throws WarehouseException;

    enum Fate {
        HAPPENED,
        /** It had no effect at all. */
        DID_NOT_HAPPEN,
        /** The step's recovery decides. */
        UNKNOWN
    }

    /** What a running step has to tell the log. */
    interface Progress {
        /** Gives the warehouse's own id for the statement. */
        void accepted(String handle);

        /** For a step with an action: gives each write that it made. A plain step's SQL is recorded anyway. */
        void wrote(String sql);

        /** Gives a remark for the model's result, such as a test's warning. */
        void note(String text);
    }
}
