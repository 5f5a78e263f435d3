package dev.lockstep.core.state;

import dev.lockstep.core.model.Hashes;
import dev.lockstep.events.AdmittedModel;
import dev.lockstep.events.Changeset;
import dev.lockstep.events.Lane;
import dev.lockstep.events.ModelFinished;
import dev.lockstep.events.ModelResult;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Plan;
import dev.lockstep.events.Planned;
import dev.lockstep.events.Purpose;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.Severity;
import dev.lockstep.events.Step;
import dev.lockstep.events.StepEnded;
import dev.lockstep.events.StepOutcome;
import dev.lockstep.events.StepRef;
import dev.lockstep.events.StepStarted;
import dev.lockstep.events.StepSubmitted;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One model's progress in one deployment: a series of changesets, each run step by step, and then a result. Only
 * {@link #apply} changes it, and a record that does not follow from the ones before is ignored.
 */
public final class Work {
    private final String deployment;
    private final long revision;
    private final AdmittedModel model;
    private final Set<String> milestones = new LinkedHashSet<>();
    private final List<String> statements = new ArrayList<>();
    private final Set<String> notes = new LinkedHashSet<>();

    private @Nullable Planned planned;
    private @Nullable Plan headline;
    private @Nullable String released;
    private @Nullable String failure;
    private @Nullable String handle;
    private @Nullable ModelFinished finished;
    private String claim = "";
    private int round;
    private int step;
    private int attempt;
    private int retries;
    private boolean running;
    private long millisSinceDdl;
    private boolean unreached;
    private boolean broken;
    private boolean stuck;
    private boolean changedCatalog;
    private boolean movedData;

    Work(String deployment, long revision, AdmittedModel model) {
        this.deployment = deployment;
        this.revision = revision;
        this.model = model;
    }

    public static boolean succeeded(Outcome outcome) {
        return outcome != Outcome.HELD && outcome != Outcome.FAILED && outcome != Outcome.SKIPPED;
    }

    /** What an approval agrees to: this change, to relations in this state. Steps differ by claim, so they are left out. */
    public static String terms(Changeset changeset) {
        return Hashes.of(
                changeset.getDefinition(),
                changeset.getBasis().stream()
                        .map(basis -> List.of(basis.getRelation(), basis.getFingerprint()))
                        .toList(),
                changeset.getPlan().getChanges(),
                changeset.getPlan().getHold());
    }

    public static boolean waitsForApproval(Planned planned) {
        return planned.getPurpose() == Purpose.DEPLOY
                && planned.getChangeset().getPlan().getHold() != null
                && !planned.getReleased();
    }

    public AdmittedModel model() {
        return model;
    }

    public boolean drops() {
        return model.getDefinition().isEmpty();
    }

    public long revision() {
        return revision;
    }

    /** The id of contents that this work makes. */
    public String build() {
        return build(deployment, model.getRelation());
    }

    public static String build(String occasion, RelationName relation) {
        return Hashes.of(occasion, relation).substring(0, 12);
    }

    public String nextChangeset() {
        return build() + "-" + (round + 1);
    }

    public int round() {
        return round;
    }

    public Set<String> milestones() {
        return Set.copyOf(milestones);
    }

    /** The latest changeset. */
    public Optional<Planned> planned() {
        return Optional.ofNullable(planned);
    }

    /** The claim under which the latest changeset was planned, and its steps started. */
    public String claim() {
        return claim;
    }

    /** The first plan that changed something. Later ones only carry it through. */
    public Optional<Plan> headline() {
        return Optional.ofNullable(headline);
    }

    /** The hold that an approval has released, once work on it has begun. */
    public Optional<String> released() {
        return Optional.ofNullable(released);
    }

    public Optional<String> failure() {
        return Optional.ofNullable(failure);
    }

    public Optional<ModelFinished> finished() {
        return Optional.ofNullable(finished);
    }

    public boolean running() {
        return running;
    }

    public @Nullable String handle() {
        return handle;
    }

    public int retries() {
        return retries;
    }

    /** Whether the last sending did not reach the warehouse. */
    public boolean unreached() {
        return unreached;
    }

    /** How long its steps have run since it last changed the catalog. */
    public Duration sinceDdl() {
        return Duration.ofMillis(millisSinceDdl);
    }

    public boolean changedCatalog() {
        return changedCatalog;
    }

    boolean movedData() {
        return movedData;
    }

    /** Whether the latest changeset has a step that is running, or can be started. */
    public boolean hasStep() {
        return planned != null && !broken && step < plan().getSteps().size();
    }

    /** Whether nothing is left to plan. */
    public boolean complete() {
        return stuck
                || (planned != null && !broken && !hasStep() && !plan().getContinues() && !waitsForApproval(planned));
    }

    public Step step() {
        return plan().getSteps().get(step);
    }

    /** The sending that is running, or else the next one. */
    public StepRef ref() {
        return new StepRef(deployment, model.getRelation(), changeset().getId(), step, running ? attempt : attempt + 1);
    }

    /** The result, with all that has been done so far. */
    public ModelResult result(Outcome outcome, String reason, List<String> moreNotes) {
        Set<String> allNotes = new LinkedHashSet<>(notes);
        allNotes.addAll(moreNotes);
        return new ModelResult(
                deployment,
                model.getName(),
                model.getRelation(),
                outcome,
                reason,
                planned == null ? null : changeset().getId(),
                headline == null ? Severity.METADATA : headline.getSeverity(),
                headline == null ? List.of() : headline.getChanges(),
                List.copyOf(statements),
                List.copyOf(allNotes));
    }

    @Nullable
    String heldTerms() {
        boolean held = finished != null && finished.getResult().getOutcome() == Outcome.HELD;
        return held && hasStep() ? terms(changeset()) : null;
    }

    /** False when the record changed nothing. */
    boolean apply(Object record, String writer) {
        if (finished != null) {
            return false;
        }
        if (record instanceof Planned next
                && !running
                && next.getChangeset().getId().equals(nextChangeset())) {
            begin(next, writer);
        } else if (record instanceof StepStarted started && !running && isCurrent(started.getStep())) {
            running = true;
            handle = null;
            attempt++;
        } else if (record instanceof StepSubmitted submitted && running && isCurrent(submitted.getStep())) {
            handle = submitted.getHandle();
        } else if (record instanceof StepEnded ended && running && isCurrent(ended.getStep())) {
            end(ended);
        } else if (record instanceof ModelFinished last && !running) {
            finished = last;
        } else {
            return false;
        }
        return true;
    }

    private void begin(Planned next, String writer) {
        planned = next;
        claim = writer;
        round++;
        step = 0;
        attempt = 0;
        retries = 0;
        broken = false;
        notes.addAll(plan().getNotes());
        if (next.getFailure() != null) {
            failure = next.getFailure();
        }
        if (next.getPurpose() == Purpose.DEPLOY && plan().getOutcome() != Outcome.UNCHANGED && outranksHeadline()) {
            headline = plan();
        }
    }

    /** What began as a plain refresh may turn out to need a change, as when its query has gained a column. */
    private boolean outranksHeadline() {
        return headline == null
                || (headline.getOutcome() == Outcome.REFRESHED
                        && headline.getChanges().isEmpty()
                        && !plan().getChanges().isEmpty()
                        && plan().getSeverity().compareTo(headline.getSeverity()) >= 0);
    }

    private void end(StepEnded ended) {
        Step current = step();
        running = false;
        notes.addAll(ended.getNotes());
        changedCatalog |= current.getLane() == Lane.DDL;
        if (ended.getStatements() != null) {
            statements.addAll(ended.getStatements());
        } else if (ended.getOutcome() == StepOutcome.DONE && current.getWrites()) {
            statements.add(current.getSql());
        }
        unreached = ended.getOutcome() == StepOutcome.UNREACHED;
        if (!unreached && Objects.requireNonNull(planned).getReleased()) {
            released = plan().getHold();
        }
        millisSinceDdl = current.getLane() == Lane.DDL && current.getWrites() ? 0 : millisSinceDdl + ended.getMillis();
        switch (ended.getOutcome()) {
            case DONE -> {
                Optional.ofNullable(current.getMilestone()).ifPresent(milestones::add);
                movedData |= current.getWrites() && current.getLane() == Lane.DATA;
                step++;
                attempt = 0;
                retries = 0;
            }
            case RETRY -> retries++;
            case UNREACHED -> {}
            case REPLAN -> broken = true;
            case FAILED -> fail(ended.getMessage());
        }
    }

    private void fail(String message) {
        broken = true;
        if (Objects.requireNonNull(planned).getPurpose() == Purpose.ABANDON) {
            notes.add("what it left behind could not be removed: " + message);
            stuck = true;
        } else {
            failure = message;
        }
    }

    private boolean isCurrent(StepRef ref) {
        return hasStep() && ref.equals(ref());
    }

    private Changeset changeset() {
        return Objects.requireNonNull(planned).getChangeset();
    }

    private Plan plan() {
        return changeset().getPlan();
    }
}
