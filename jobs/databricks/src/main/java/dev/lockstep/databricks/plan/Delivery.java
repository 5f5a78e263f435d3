package dev.lockstep.databricks.plan;

import static dev.lockstep.databricks.sql.Sql.SQL;

import dev.lockstep.core.model.BadInput;
import dev.lockstep.databricks.catalog.Existing;
import dev.lockstep.databricks.catalog.Memory;
import dev.lockstep.databricks.declared.Strategy;
import dev.lockstep.databricks.sql.Actions;
import dev.lockstep.databricks.traits.Policy;
import dev.lockstep.databricks.traits.Property;
import dev.lockstep.databricks.traits.Traits;
import dev.lockstep.events.Answer;
import dev.lockstep.events.Lane;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Plan;
import dev.lockstep.events.Probe;
import dev.lockstep.events.Recovery;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.Step;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Lands a batch once when its statement is not safe to repeat. If an earlier round may have sent it, one round changes
 * a table property, after which Delta refuses every commit that began before. The next looks for the batch's label in
 * the table's history, which by then is final.
 */
record Delivery(Job job, Existing existing, Strategy strategy) {
    private static final String SIZE = "rows before the batch of round ";
    private static final String WRITES = "WRITE|MERGE|UPDATE|SELECT|REPLACE TABLE|COPY|RESTORE|CLONE";
    private static final String FENCE = Property.RESERVED + "fence";
    private static final String FENCED = "fenced in round ";

    /** An apply takes over the batch that another deployment left unfinished. A run brings a batch of its own. */
    String label() {
        return unfinished().orElse(own());
    }

    /** What the mark says while the batch is under way: its label and, where there is no history, the size before it. */
    String noted() {
        return label() + (hasHistory() || job.task().provisional() ? "" : size());
    }

    /** Empty when the batch is known not to have landed. */
    Optional<Plan> settle() {
        int round = job.task().round();
        // Pre-hooks take a round of their own, ahead of the batch.
        if (strategy.repeatable()
                || (unfinished().isEmpty() && round <= (job.task().hooked() ? 1 : 0))) {
            return Optional.empty();
        }
        if (!job.done(fenced(round - 1))) {
            String fence =
                    Property.set(existing.target(), Map.of(FENCE, job.task().claim() + "-" + round));
            job.draft().ddl(job.name(), fence, Recovery.REPEAT, fenced(round));
            job.draft().continues();
            return Optional.of(job.plan(Outcome.REFRESHED, "it takes in a batch"));
        }
        if (!(hasHistory() ? inHistory() : grown())) {
            return Optional.empty();
        }
        job.draft().note("the batch had landed before its reply was lost, so it was not sent again");
        return Optional.of(Upkeep.afterPublishing(job, existing));
    }

    /** To be called just ahead of the batch. A table with a policy may show no history, so its size is noted. */
    void prepare() {
        if (!strategy.repeatable() && !hasHistory() && !job.task().provisional()) {
            String milestone = SIZE + job.task().round() + " " + size();
            job.draft()
                    .add(new Step(
                            count(),
                            job.name(),
                            Lane.DATA,
                            Recovery.REPEAT,
                            false,
                            Actions.REMEMBER,
                            Map.of(),
                            milestone));
        }
    }

    /** Whether this task has written a fence, which hides a batch from a look at the latest commit. */
    static boolean fenced(Job job) {
        return job.task().milestones().stream().anyMatch(milestone -> milestone.startsWith(FENCED));
    }

    /** The label of a batch that the mark says was being sent, if this task is the one to complete it. */
    Optional<String> unfinished() {
        return job.memory()
                .map(Memory::batch)
                .map(noted -> noted.substring(0, noted.lastIndexOf('.') + 1))
                .filter(label -> !label.isEmpty() && (!job.runs() || label.equals(own())));
    }

    /** When rows last came, whoever wrote them, in milliseconds. Without a history, any change of the table counts. */
    long lastWrite() {
        RelationName name = job.name();
        String query = hasHistory()
                ? "SELECT coalesce(max(unix_millis(`timestamp`)), 0) FROM (DESCRIBE HISTORY %s) WHERE operation RLIKE '%s'"
                        .formatted(existing.target().sql(), WRITES)
                : "SELECT unix_millis(last_altered) FROM system.information_schema.tables WHERE table_catalog = %s AND table_schema = %s AND table_name = %s"
                        .formatted(
                                SQL.literal(name.getCatalog()),
                                SQL.literal(name.getSchemaName()),
                                SQL.literal(name.getName()));
        Answer answer = job.catalog().ask(new Probe(Actions.SHOW, query, Map.of()));
        if (answer.getRows().isEmpty()) {
            throw job.declared()
                    .invalid("its SQL holds a query result, and it is unknown when its table was last written: "
                            + answer.getError());
        }
        return Long.parseLong(answer.getRows().get(0).get(0));
    }

    private boolean hasHistory() {
        return Stream.concat(existing.traits().stream(), job.declared().traits().stream())
                .noneMatch(Policy.class::isInstance);
    }

    private boolean inHistory() {
        String history = "DESCRIBE HISTORY " + existing.target().sql();
        Answer answer = job.catalog().ask(new Probe(Actions.LANDED, history, Map.of(Actions.LABEL, label())));
        if (answer.getError() != null) {
            throw unknown(answer.getError());
        }
        return !answer.getRows().isEmpty();
    }

    /** The same size shows that nothing landed only if the batch just adds rows, and no filter could hide them. */
    private boolean grown() {
        Optional<Long> before = job.task().milestones().stream()
                .filter(milestone -> milestone.startsWith(SIZE))
                .map(milestone -> milestone.substring(SIZE.length()).split(" ", 2))
                .max(Comparator.comparingInt(noted -> Integer.parseInt(noted[0])))
                .map(noted -> noted[1])
                .or(() -> unfinished().map(label -> job.markOf(existing).batch().substring(label.length())))
                .filter(digits -> digits.matches("\\d{1,18}"))
                .map(Long::parseLong);
        if (before.isEmpty() && unfinished().isEmpty()) {
            return false;
        }
        long now = size();
        if (before.filter(rows -> now > rows).isPresent()) {
            return true;
        }
        boolean filtered = Traits.only(Policy.class, existing.traits()).stream()
                .anyMatch(policy -> policy.column().isEmpty());
        if (filtered
                || !strategy.onlyAdds()
                || before.filter(rows -> now == rows).isEmpty()) {
            throw unknown("a table with a mask or row filter shows no history");
        }
        return false;
    }

    private long size() {
        Answer answer = job.catalog().ask(new Probe(Actions.SHOW, count(), Map.of()));
        if (answer.getRows().isEmpty()) {
            throw job.declared().invalid("its rows cannot be counted: " + answer.getError());
        }
        return Long.parseLong(answer.getRows().get(0).get(0));
    }

    private String count() {
        return "SELECT count(*) FROM " + existing.target().sql();
    }

    private BadInput unknown(String why) {
        return job.declared()
                .invalid("the reply to its batch was lost, and whether it landed is unknown (" + why
                        + "); check the table, then use run to go on");
    }

    private String own() {
        return Actions.LABEL_PREFIX + job.task().build() + ".";
    }

    private static String fenced(int round) {
        return FENCED + round;
    }
}
