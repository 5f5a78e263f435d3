package dev.lockstep.core.state;

import dev.lockstep.events.Answered;
import dev.lockstep.events.Approval;
import dev.lockstep.events.Cancellation;
import dev.lockstep.events.CatalogChange;
import dev.lockstep.events.Checked;
import dev.lockstep.events.Claimed;
import dev.lockstep.events.Delayed;
import dev.lockstep.events.DeploymentAdmitted;
import dev.lockstep.events.DeploymentResult;
import dev.lockstep.events.Drift;
import dev.lockstep.events.Epoch;
import dev.lockstep.events.LogRecord;
import dev.lockstep.events.ModelDefined;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.ModelFinished;
import dev.lockstep.events.ModelResult;
import dev.lockstep.events.Notice;
import dev.lockstep.events.Observed;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Pruning;
import dev.lockstep.events.Published;
import dev.lockstep.events.Requester;
import dev.lockstep.events.SchemaName;
import dev.lockstep.events.StepEnded;
import dev.lockstep.events.StepOutcome;
import dev.lockstep.events.Verdict;
import dev.lockstep.state.Desired;
import dev.lockstep.state.Hint;
import dev.lockstep.state.Position;
import dev.lockstep.state.StateEntry;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * All that is known about one target: the fold of its log records. Only {@link #apply} changes it, with no clock, no
 * planner and no I/O, so the sequencer, a replay and {@code status} all arrive at the same state. One thread at a time.
 */
public final class TargetState {
    private final Tables tables;
    private final Tables.Table<String, Position> position;
    private final Tables.Table<String, Notice> outbox;
    private final Tables.Table<SchemaName, Hint> hints;
    private final Judged judged;
    private final Definitions definitions;
    private final Observations observations;
    private final Desires desires;
    private final Requests requests;

    private long offset = -1;
    private @Nullable Epoch owner;
    private long inspection;
    private @Nullable String delay;

    public TargetState() {
        this(Store.NONE, List.of());
    }

    /** Carries on from the entries that {@code store} holds. */
    public TargetState(Store store, Iterable<StateEntry> entries) {
        tables = new Tables(store);
        position = tables.of(Position.class, only -> "");
        outbox = tables.of(Notice.class, Notice::getId);
        hints = tables.of(Hint.class, Hint::getChanged);
        judged = new Judged(tables);
        definitions = new Definitions(tables);
        observations = new Observations(tables);
        desires = new Desires(tables, definitions);
        requests = new Requests(tables, definitions, desires);
        tables.restore(entries);
        requests.resume();
        Position restored = position.get("").orElse(new Position(-1L, null, 0L, null));
        offset = restored.getOffset();
        owner = restored.getOwner();
        inspection = restored.getInspection();
        delay = restored.getDelay();
    }

    /** All that it takes to carry on from here. */
    public List<StateEntry> entries() {
        return tables.entries();
    }

    /** The offset of the last record. */
    public long offset() {
        return offset;
    }

    public Optional<Epoch> owner() {
        return Optional.ofNullable(owner);
    }

    /** Why the warehouse is being waited for. */
    public Optional<String> delay() {
        return Optional.ofNullable(delay);
    }

    public Definitions definitions() {
        return definitions;
    }

    public Observations observations() {
        return observations;
    }

    public Desires desires() {
        return desires;
    }

    public Requests requests() {
        return requests;
    }

    /** The notices that are not known to have reached {@code lockstep.changesets}. */
    public Collection<Notice> outbox() {
        return outbox.values();
    }

    /** The notice that the record at this offset gave rise to, until it is published. */
    public Optional<Notice> notice(long at, LogRecord record) {
        return outbox.get(noticeId(at, record));
    }

    /** The schemas that a catalog change has named, and that have not been checked for drift since. */
    public List<SchemaName> hinted() {
        return hints.values().stream().map(Hint::getChanged).toList();
    }

    /** The id of the deployment that the drift at this offset sets off, if it is to be repaired. */
    public static String repairId(long at, LogRecord record) {
        return "repair-" + noticeId(at, record);
    }

    /** False when the record does not count: it is a repeat, or its writer had been replaced. */
    public boolean apply(long at, LogRecord record) {
        if (at <= offset) {
            return false;
        }
        offset = at;
        boolean counted = !Epochs.isLate(record, owner) && fold(record);
        position.put(new Position(offset, owner, inspection, delay));
        return counted;
    }

    private boolean fold(LogRecord record) {
        Object body = record.getBody();
        if (body instanceof Claimed) {
            return claim(record.getEpoch());
        } else if (body instanceof ModelDefined defined) {
            definitions.define(defined);
        } else if (body instanceof Verdict verdict) {
            return admit(record.getTarget(), verdict);
        } else if (body instanceof Observed observed) {
            return observe(observed);
        } else if (body instanceof Answered) {
            delay = null;
        } else if (body instanceof Delayed delayed) {
            delay = delayed.getReason();
        } else if (body instanceof Checked checked) {
            checked.getSchemas()
                    .forEach(schema -> hints.get(schema)
                            .filter(hint -> hint.getOffset() <= checked.getThrough())
                            .ifPresent(hint -> hints.remove(schema)));
        } else if (body instanceof Published published) {
            outbox.remove(published.getNotice());
        } else if (body instanceof Drift drift) {
            desires.apply(drift);
            if (drift.getRepairing()) {
                requests.repair(repairId(offset, record), offset, drift.getRelation());
            }
            announce(
                    record,
                    desires.get(drift.getRelation()).map(Desired::getProject).orElse(""),
                    null,
                    null,
                    drift);
        } else {
            Subject subject = Subject.of(body).orElseThrow();
            return requests.get(subject.deployment())
                    .filter(deployment -> progress(deployment, subject, record))
                    .isPresent();
        }
        return true;
    }

    private boolean claim(@Nullable Epoch epoch) {
        if (epoch == null || Objects.equals(epoch, owner)) {
            return false;
        }
        owner = epoch;
        inspection = 0;
        delay = null;
        return true;
    }

    private boolean admit(String target, Verdict verdict) {
        if (!judged.add(verdict.getOrigin())) {
            return false;
        }
        if (verdict.getRuling() instanceof DeploymentAdmitted deployment) {
            deployment.getModels().forEach(model -> definitions.request(target, model));
            requests.deploy(verdict.getRequest(), offset, deployment);
        } else if (verdict.getRuling() instanceof Approval approval) {
            requests.approve(verdict.getRequest(), offset, approval);
        } else if (verdict.getRuling() instanceof Cancellation cancellation) {
            requests.cancel(verdict.getRequest(), offset, cancellation);
        } else if (verdict.getRuling() instanceof CatalogChange change) {
            hints.put(new Hint(new SchemaName(change.getCatalog(), change.getSchemaName()), offset));
        }
        return true;
    }

    private boolean observe(Observed observed) {
        if (observed.getInspection() <= inspection) {
            return false;
        }
        if (observed.getLast()) {
            inspection = observed.getInspection();
        }
        delay = null;
        observations.apply(observed);
        return true;
    }

    private boolean progress(OpenDeployment deployment, Subject subject, LogRecord record) {
        Object body = record.getBody();
        Requester requester = deployment.request().getDeployment().getRequester();
        if (body instanceof DeploymentResult) {
            requests.end(deployment);
            announce(record, deployment.project(), requester, null, body);
            return true;
        }
        LogRecord effective = body instanceof Pruning pruning
                ? new LogRecord(record.getTarget(), record.getAt(), record.getEpoch(), requests.unopposed(pruning))
                : record;
        if (!requests.progress(offset, effective, subject)) {
            return false;
        }
        if (body instanceof StepEnded ended) {
            delay = ended.getOutcome() == StepOutcome.UNREACHED ? ended.getMessage() : null;
        } else if (body instanceof ModelFinished finished) {
            ModelResult result = finished.getResult();
            Work work = deployment.work(result.getRelation()).orElseThrow();
            desires.finish(work, finished, record.getAt());
            finished.getVerified().forEach(observations::trust);
            if (result.getOutcome() != Outcome.UNCHANGED) {
                announce(
                        record,
                        deployment.project(),
                        requester,
                        definitions.get(work.model().getDefinition()).orElse(null),
                        result);
            }
        }
        return true;
    }

    private void announce(
            LogRecord record,
            String project,
            @Nullable Requester requester,
            @Nullable ModelDefinition model,
            Object body) {
        outbox.put(new Notice(
                noticeId(offset, record), record.getTarget(), record.getAt(), project, requester, model, body));
    }

    /** The claim is random, so ids do not recur in another log. */
    private static String noticeId(long at, LogRecord record) {
        return (record.getEpoch() == null ? "" : record.getEpoch().getClaim()) + "-" + at;
    }
}
