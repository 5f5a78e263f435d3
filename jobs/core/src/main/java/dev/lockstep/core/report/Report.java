package dev.lockstep.core.report;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.state.Epochs;
import dev.lockstep.core.state.Subject;
import dev.lockstep.events.AdmittedModel;
import dev.lockstep.events.Answered;
import dev.lockstep.events.Changeset;
import dev.lockstep.events.Delayed;
import dev.lockstep.events.DeploymentAdmitted;
import dev.lockstep.events.DeploymentOutcome;
import dev.lockstep.events.DeploymentResult;
import dev.lockstep.events.Epoch;
import dev.lockstep.events.LogRecord;
import dev.lockstep.events.ModelFinished;
import dev.lockstep.events.ModelResult;
import dev.lockstep.events.Observed;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Planned;
import dev.lockstep.events.Refused;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.StepEnded;
import dev.lockstep.events.StepOutcome;
import dev.lockstep.events.Verdict;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What has come of one request so far, read off the log records that follow its sending. One thread at a time. */
public final class Report {
    private final String id;
    private final Map<RelationName, ModelResult> models = new LinkedHashMap<>();
    private final Map<RelationName, Changeset> running = new LinkedHashMap<>();
    private @Nullable String target;
    private @Nullable Epoch highest;
    private @Nullable DeploymentResult result;
    private @Nullable String delay;
    private int total = -1;

    public Report(String id) {
        this.id = id;
    }

    /** Takes any log record, in the order of its partition. True when the report has changed. */
    public boolean accept(LogRecord record) {
        Object body = record.getBody();
        if (result != null) {
            return false;
        }
        if (target == null) {
            return body instanceof Verdict verdict
                    && verdict.getRequest().equals(id)
                    && judged(record.getTarget(), verdict);
        }
        if (!target.equals(record.getTarget()) || record.getEpoch() == null || Epochs.isLate(record, highest)) {
            return false;
        }
        highest = record.getEpoch();
        String before = delay;
        if (body instanceof Delayed delayed) {
            delay = delayed.getReason();
        } else if (body instanceof StepEnded ended) {
            delay = ended.getOutcome() == StepOutcome.UNREACHED ? ended.getMessage() : null;
        } else if (body instanceof Observed || body instanceof Answered) {
            delay = null;
        }
        boolean ours = Subject.of(body)
                .filter(subject -> subject.deployment().equals(id))
                .isPresent();
        return (ours && progress(body)) || !Objects.equals(before, delay);
    }

    public String id() {
        return id;
    }

    /** Whether the job has admitted the request. */
    public boolean admitted() {
        return target != null;
    }

    /** The number of selected models; empty before the verdict, and for an approval or a cancellation. */
    public OptionalInt total() {
        return total < 0 ? OptionalInt.empty() : OptionalInt.of(total);
    }

    /** The models that have finished, in that order. */
    public List<ModelResult> models() {
        return List.copyOf(models.values());
    }

    public int finished() {
        return models.size();
    }

    public ModelResult model(String name) {
        return models.values().stream()
                .filter(model -> model.getModel().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(name + " has not finished in " + this));
    }

    /** The changesets under way. */
    public List<Changeset> running() {
        return List.copyOf(running.values());
    }

    /** All writes that were made. */
    public List<String> statements() {
        return models.values().stream()
                .filter(model -> model.getOutcome() != Outcome.HELD)
                .flatMap(model -> model.getStatements().stream())
                .toList();
    }

    /** Why the job is waiting for the warehouse. */
    public Optional<String> delay() {
        return Optional.ofNullable(delay);
    }

    public boolean ended() {
        return result != null;
    }

    /** Only once it has ended. */
    public DeploymentResult result() {
        return requireNonNull(result);
    }

    @Override
    public String toString() {
        return models.values().stream()
                .map(model -> model.getModel() + " " + model.getOutcome() + ": " + model.getReason())
                .collect(Collectors.joining("\n", result + "\n", ""));
    }

    private boolean judged(String judgedFor, Verdict verdict) {
        if (verdict.getRuling() instanceof Refused refused) {
            result = new DeploymentResult(id, DeploymentOutcome.REFUSED, Map.of(), refused.getReason(), List.of());
            return true;
        }
        target = judgedFor;
        if (verdict.getRuling() instanceof DeploymentAdmitted deployment) {
            total = (int) deployment.getModels().stream()
                    .filter(AdmittedModel::getSelected)
                    .count();
        }
        return true;
    }

    private boolean progress(Object body) {
        if (body instanceof Planned planned) {
            running.put(planned.getChangeset().getRelation(), planned.getChangeset());
        } else if (body instanceof ModelFinished finished) {
            running.remove(finished.getResult().getRelation());
            models.putIfAbsent(finished.getResult().getRelation(), finished.getResult());
        } else if (body instanceof DeploymentResult last) {
            result = last;
        } else {
            return false;
        }
        return true;
    }
}
