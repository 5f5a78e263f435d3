package dev.lockstep.databricks.plan;

import dev.lockstep.databricks.catalog.Existing;
import dev.lockstep.databricks.catalog.Memory;
import dev.lockstep.databricks.sql.Actions;
import dev.lockstep.databricks.traits.Property;
import dev.lockstep.events.Answer;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Plan;
import dev.lockstep.events.Probe;
import dev.lockstep.events.Recovery;
import java.util.Map;
import java.util.Optional;

/**
 * Lands a batch once when its statement is not safe to repeat. If an earlier round may have sent it, one round changes
 * a table property, after which Delta refuses every commit that began before. The next looks for the batch's label in
 * the table's history, which by then is final.
 */
record Delivery(Job job, Existing existing) {
    private static final String FENCE = Property.RESERVED + "fence";
    private static final String FENCED = "fenced in round ";

    /** An apply takes over the batch that another deployment left unfinished. A run brings a batch of its own. */
    String label() {
        return unfinished().orElse(own());
    }

    /** Empty when the batch is known not to have landed. */
    Optional<Plan> settle() {
        int round = job.task().round();
        // Pre-hooks take a round of their own, ahead of the batch.
        boolean hooked = job.task().milestones().stream().anyMatch(milestone -> milestone.startsWith("pre-hook"));
        if (unfinished().isEmpty() && round <= (hooked ? 1 : 0)) {
            return Optional.empty();
        }
        if (!job.done(fenced(round - 1))) {
            String fence =
                    Property.set(existing.target(), Map.of(FENCE, job.task().claim() + "-" + round));
            job.draft().ddl(job.name(), fence, Recovery.REPEAT, fenced(round));
            job.draft().continues();
            return Optional.of(job.plan(Outcome.REFRESHED, "it takes in a batch"));
        }
        Answer answer = job.catalog()
                .ask(new Probe(
                        Actions.LANDED, "DESCRIBE HISTORY " + existing.target().sql(), Map.of(Actions.LABEL, label())));
        if (answer.getError() != null) {
            throw job.declared()
                    .invalid("the reply to its batch was lost, and whether it landed is unknown (" + answer.getError()
                            + "); check the table before the next run");
        }
        if (answer.getRows().isEmpty()) {
            return Optional.empty();
        }
        job.draft().note("the batch had landed before its reply was lost, so it was not sent again");
        return Optional.of(Upkeep.afterPublishing(job, existing));
    }

    /** Whether this task has written a fence, which hides a batch from a look at the latest commit. */
    static boolean fenced(Job job) {
        return job.task().milestones().stream().anyMatch(milestone -> milestone.startsWith(FENCED));
    }

    /** The label of a batch that the mark says was being sent, if this task is the one to complete it. */
    Optional<String> unfinished() {
        return job.memory()
                .map(Memory::batch)
                .filter(label -> !label.isEmpty() && (!job.runs() || label.equals(own())));
    }

    private String own() {
        return Actions.LABEL_PREFIX + job.task().build() + ".";
    }

    private static String fenced(int round) {
        return FENCED + round;
    }
}
