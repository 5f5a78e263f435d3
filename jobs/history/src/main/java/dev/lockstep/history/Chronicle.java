package dev.lockstep.history;

import dev.lockstep.core.state.TargetState;
import dev.lockstep.events.Approval;
import dev.lockstep.events.Cancellation;
import dev.lockstep.events.Change;
import dev.lockstep.events.DeploymentAdmitted;
import dev.lockstep.events.DeploymentOptions;
import dev.lockstep.events.DeploymentOutcome;
import dev.lockstep.events.DeploymentResult;
import dev.lockstep.events.Drift;
import dev.lockstep.events.LogRecord;
import dev.lockstep.events.ModelFinished;
import dev.lockstep.events.ModelResult;
import dev.lockstep.events.Refused;
import dev.lockstep.events.Requester;
import dev.lockstep.events.Verdict;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/** Turns log records into events. It remembers no more than the fold does, and the requests that are open. */
public final class Chronicle {
    private final Fold fold;
    private final Map<List<String>, Event.Request> open;
    private final Consumer<Event> events;

    public Chronicle(Consumer<Event> events) {
        this(new Fold(), new HashMap<>(), events);
    }

    /** {@code open} has the open requests, by target and id. */
    Chronicle(Fold fold, Map<List<String>, Event.Request> open, Consumer<Event> events) {
        this.fold = fold;
        this.open = open;
        this.events = events;
    }

    Map<List<String>, Event.Request> open() {
        return Collections.unmodifiableMap(open);
    }

    public Fold fold() {
        return fold;
    }

    /** Present until the request has ended. */
    public Event.Request request(String target, String id) {
        return Objects.requireNonNull(open.get(List.of(target, id)));
    }

    /** False when the record does not count. */
    public boolean accept(long offset, LogRecord record) {
        String target = record.getTarget();
        Object body = record.getBody();
        // The fold forgets the earlier definition as it takes this record.
        List<Change> edits =
                body instanceof ModelFinished finished ? edits(fold.of(target), finished.getResult()) : List.of();
        if (!fold.apply(offset, record)) {
            return false;
        }
        if (body instanceof Verdict verdict) {
            judge(record, verdict);
        } else if (body instanceof ModelFinished finished) {
            ModelResult result = finished.getResult();
            events.accept(new Event.ModelEnded(
                    target, record.getAt(), request(target, result.getDeployment()), result, edits));
        } else if (body instanceof DeploymentResult result) {
            Event.Request request = Objects.requireNonNull(open.remove(List.of(target, result.getDeployment())));
            events.accept(new Event.RequestEnded(target, record.getAt(), request, result));
        } else if (body instanceof Drift drift) {
            events.accept(new Event.Drifted(target, record.getAt(), drift));
            // A repair has no verdict: the finding itself opens it.
            fold.of(target).requests().open().stream()
                    .filter(repair -> !open.containsKey(List.of(target, repair.id())))
                    .forEach(repair -> begin(
                            record,
                            repair.id(),
                            "repair " + drift.getModel(),
                            repair.request().getDeployment().getRequester()));
        }
        return true;
    }

    private void judge(LogRecord record, Verdict verdict) {
        Object ruling = verdict.getRuling();
        String id = verdict.getRequest();
        if (ruling instanceof DeploymentAdmitted deployment) {
            begin(record, id, action(deployment), deployment.getRequester());
        } else if (ruling instanceof Approval approval) {
            begin(record, id, "approve " + approval.getSubject(), approval.getRequester());
        } else if (ruling instanceof Cancellation cancellation) {
            begin(record, id, "cancel " + cancellation.getDeployment(), cancellation.getRequester());
        } else if (ruling instanceof Refused refused) {
            events.accept(new Event.RequestEnded(
                    record.getTarget(),
                    record.getAt(),
                    new Event.Request(id, "a request", new Requester("", null, null), record.getAt()),
                    new DeploymentResult(id, DeploymentOutcome.REFUSED, Map.of(), refused.getReason(), List.of())));
        }
    }

    private void begin(LogRecord record, String id, String action, Requester requester) {
        open.put(List.of(record.getTarget(), id), new Event.Request(id, action, requester, record.getAt()));
    }

    private static String action(DeploymentAdmitted deployment) {
        DeploymentOptions options = deployment.getOptions();
        return Words.of(options.getCommand()) + " " + deployment.getProject()
                + (options.getFullRefresh() ? " --full-refresh" : "")
                + (options.getPrune() ? " --prune" : "")
                + (options.getTest() ? "" : " --no-test");
    }

    private static List<Change> edits(TargetState state, ModelResult result) {
        return state.requests()
                .get(result.getDeployment())
                .flatMap(deployment -> deployment.model(result.getRelation()))
                .flatMap(model -> state.definitions().get(model.getDefinition()))
                .map(model -> Edits.sinceApplied(state, model))
                .orElse(List.of());
    }
}
