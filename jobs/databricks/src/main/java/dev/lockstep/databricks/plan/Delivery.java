package dev.lockstep.databricks.plan;

import static dev.lockstep.databricks.sql.Sql.SQL;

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
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Lands a batch once when its statement is not safe to repeat. If an earlier round may have sent it, one round changes
 * a table property, after which Delta refuses every commit that began before. The next looks for the batch's label in
 * the table's history, which by then is final. A table with a mask or row filter may show no history, so its
 * rows are counted instead. Where nothing tells, the batch is held.
 */
record Delivery(Job job, Existing existing, Strategy strategy) {
    private static final String SIZE = "rows before the batch of round ";
    private static final String WRITES = "WRITE|MERGE|UPDATE|SELECT|REPLACE TABLE|COPY|RESTORE|CLONE";
    private static final String FENCE = Property.RESERVED + "fence";
    private static final String FENCED = "fenced in round ";

    private enum Finding {
        LANDED,
        ABSENT,
        UNKNOWN
    }

    /** An apply takes over the batch that another deployment left unfinished. A run brings a batch of its own. */
    String label() {
        return unfinished().orElse(own());
    }

    /** What the mark says while the batch is under way: its label and, where there is no history, the size before it. */
    String noted(boolean refiltered) {
        return label() + sizeBefore(refiltered);
    }

    /** Empty when the batch is still to be sent, or to be held. */
    Optional<Plan> settle(Supplier<Query> batch) {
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
        Finding finding = hasHistory() ? inHistory() : bySize(batch);
        if (finding == Finding.UNKNOWN) {
            // An approval covers later holds with the same words, and must not cover another doubt.
            long doubts = fences(job);
            job.draft()
                    .hold("its batch was cut off" + (doubts > 1 ? " " + doubts + " times" : "")
                            + ", and neither the table's history nor the rows that the deployer can see show whether it landed;"
                            + " check the table, and approve only to send the batch again");
        }
        if (finding != Finding.LANDED) {
            return Optional.empty();
        }
        job.draft().note("the batch had landed before its reply was lost, so it was not sent again");
        return Optional.of(Upkeep.afterPublishing(job, existing));
    }

    /** To be called just ahead of the batch. A table with a policy may show no history, so its size is noted. */
    void prepare(boolean refiltered) {
        if (!strategy.repeatable() && !hasHistory() && !job.task().provisional()) {
            String milestone = SIZE + job.task().round() + " " + sizeBefore(refiltered);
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
        return fences(job) > 0;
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

    private Finding inHistory() {
        String history = "DESCRIBE HISTORY " + existing.target().sql();
        Answer answer = job.catalog().ask(new Probe(Actions.LANDED, history, Map.of(Actions.LABEL, label())));
        if (answer.getError() != null) {
            job.draft().note("the history does not tell: " + answer.getError());
            return Finding.UNKNOWN;
        }
        return answer.getRows().isEmpty() ? Finding.ABSENT : Finding.LANDED;
    }

    /** The same size shows that no row was added, and updates from a batch can be made twice. */
    private Finding bySize(Supplier<Query> batch) {
        Optional<String> before = job.task().milestones().stream()
                .filter(milestone -> milestone.startsWith(SIZE))
                .map(milestone -> milestone.substring(SIZE.length()).split(" ", 2))
                .max(Comparator.comparingInt(noted -> Integer.parseInt(noted[0])))
                .map(noted -> noted[1])
                .or(() -> unfinished().map(label -> job.markOf(existing).batch().substring(label.length())));
        if (before.isEmpty()) {
            // Someone else's policy may have come after the batch was planned, which then went without a count.
            boolean expected =
                    Traits.only(Policy.class, existing.traits()).stream().anyMatch(existing.ownership()::owns)
                            || job.declared().traits().stream().anyMatch(Policy.class::isInstance);
            return expected ? Finding.ABSENT : Finding.UNKNOWN;
        }
        if (!before.get().matches("\\d{1,18}")) {
            return Finding.UNKNOWN;
        }
        long growth = size() - Long.parseLong(before.get());
        if (growth > 0) {
            return Finding.LANDED;
        }
        return growth == 0 && !strategy.replaces() && wouldShow(batch) ? Finding.ABSENT : Finding.UNKNOWN;
    }

    /** Whether the row filter, if there is one, lets the deployer see and so count every row of the batch. */
    private boolean wouldShow(Supplier<Query> batch) {
        return Traits.only(Policy.class, existing.traits()).stream()
                .filter(policy -> policy.column().isEmpty())
                .map(filter -> "SELECT count(*) FROM %s AS model WHERE %s IS NOT TRUE"
                        .formatted(batch.get().rows(), filter.call()))
                .map(hidden -> job.catalog()
                        .ask(new Probe(
                                Actions.HIDDEN, hidden, job.declared().setup().with(Map.of()))))
                .allMatch(answer -> answer.getRows().equals(List.of(List.of("0"))));
    }

    /** Empty where it is not needed, or is of no use because the row filter changes between the two counts. */
    private String sizeBefore(boolean refiltered) {
        return hasHistory() || job.task().provisional() || refiltered ? "" : String.valueOf(size());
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

    private String own() {
        return Actions.LABEL_PREFIX + job.task().build() + ".";
    }

    private static String fenced(int round) {
        return FENCED + round;
    }

    private static long fences(Job job) {
        return job.task().milestones().stream()
                .filter(milestone -> milestone.startsWith(FENCED))
                .count();
    }
}
