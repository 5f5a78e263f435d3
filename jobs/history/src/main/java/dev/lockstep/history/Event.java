package dev.lockstep.history;

import dev.lockstep.events.Change;
import dev.lockstep.events.DeploymentResult;
import dev.lockstep.events.Drift;
import dev.lockstep.events.ModelResult;
import dev.lockstep.events.Requester;
import java.time.Instant;
import java.util.List;

/** Something in the log that people ask about. */
public sealed interface Event {
    String target();

    Instant at();

    /** {@code action} is what was asked for, such as "apply shop" or "approve 1f2e". */
    record Request(String id, String action, Requester requester, Instant at) {}

    /** {@code edits} tell how the definition differs from the one that was last applied. */
    record ModelEnded(String target, Instant at, Request request, ModelResult result, List<Change> edits)
            implements Event {
        /** What was edited says more than how the warehouse spells the same difference. */
        public ModelResult asWritten() {
            return edits.isEmpty()
                    ? result
                    : ModelResult.newBuilder(result).setChanges(edits).build();
        }

        /** Whether it says more than that all is as it was. */
        public boolean isNews() {
            return Outcomes.isNews(result) || !edits.isEmpty();
        }
    }

    record RequestEnded(String target, Instant at, Request request, DeploymentResult result) implements Event {}

    record Drifted(String target, Instant at, Drift drift) implements Event {}
}
