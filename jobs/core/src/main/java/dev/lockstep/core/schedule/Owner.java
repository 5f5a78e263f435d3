package dev.lockstep.core.schedule;

import dev.lockstep.core.state.OpenDeployment;
import dev.lockstep.core.state.Subject;
import dev.lockstep.core.state.TargetState;
import dev.lockstep.dispatch.Publish;
import dev.lockstep.events.Answered;
import dev.lockstep.events.Cancellation;
import dev.lockstep.events.CatalogChange;
import dev.lockstep.events.DeploymentResult;
import dev.lockstep.events.Drift;
import dev.lockstep.events.LogRecord;
import dev.lockstep.events.ModelResult;
import dev.lockstep.events.Notice;
import dev.lockstep.events.Observed;
import dev.lockstep.events.SchemaName;
import dev.lockstep.events.Verdict;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The sequencer's side of one claim: passes each record that counts to the work that it concerns. */
final class Owner {
    private final Desk desk;
    private final Precedence precedence = new Precedence();
    private final Map<String, DeploymentRun> runs = new LinkedHashMap<>();
    private final Map<String, List<DeploymentRun>> cancellations = new HashMap<>();
    private final DriftWatch drift;

    Owner(Desk desk) {
        this.desk = desk;
        drift = new DriftWatch(desk);
    }

    void resume(Instant now) {
        desk.sightings.advanceTo(now);
        if (!desk.previews()) {
            desk.state.outbox().forEach(this::publish);
            desk.state.requests().open().forEach(this::start);
            drift.resume();
        }
        desk.settle();
    }

    void accept(long offset, LogRecord record) {
        desk.sightings.advanceTo(record.getAt());
        Object body = record.getBody();
        if (body instanceof Verdict verdict) {
            admitted(verdict);
        } else if (body instanceof Observed observed) {
            desk.sightings.accept(observed);
        } else if (body instanceof Answered answered && answered.getDeployment().isEmpty()) {
            drift.accept(answered);
        } else if (body instanceof Drift found) {
            drift.accept(found);
            if (!desk.previews()) {
                desk.state.requests().get(TargetState.repairId(offset, record)).ifPresent(this::start);
            }
        } else if (body instanceof DeploymentResult result) {
            Optional.ofNullable(runs.remove(result.getDeployment())).ifPresent(DeploymentRun::ended);
            Optional.ofNullable(cancellations.remove(result.getDeployment()))
                    .ifPresent(waiting -> waiting.forEach(DeploymentRun::close));
        } else {
            Subject.of(body)
                    .ifPresent(subject -> run(subject.deployment()).ifPresent(run -> run.accept(subject, body)));
        }
        if (!desk.previews()) {
            desk.state.notice(offset, record).ifPresent(this::publish);
        }
        desk.settle();
    }

    void tick(Instant now) {
        desk.sightings.advanceTo(now);
        drift.tick();
        desk.settle();
    }

    void checkDrift() {
        drift.checkAll();
        desk.settle();
    }

    boolean hasChecked() {
        return drift.idle();
    }

    private void admitted(Verdict verdict) {
        if (verdict.getRuling() instanceof CatalogChange change) {
            drift.check(new SchemaName(change.getCatalog(), change.getSchemaName()));
            return;
        }
        if (verdict.getRuling() instanceof Cancellation cancellation) {
            run(cancellation.getDeployment()).ifPresent(DeploymentRun::cancel);
        }
        desk.state.requests().get(verdict.getRequest()).ifPresent(this::start);
    }

    private void start(OpenDeployment deployment) {
        if (runs.containsKey(deployment.id())) {
            return;
        }
        DeploymentRun run = new DeploymentRun(desk, precedence, deployment);
        runs.put(deployment.id(), run);
        Optional.ofNullable(deployment.request().getAwaits())
                .filter(runs::containsKey)
                .ifPresent(id -> cancellations
                        .computeIfAbsent(id, key -> new ArrayList<>())
                        .add(run));
        run.start();
    }

    private Optional<DeploymentRun> run(String id) {
        return Optional.ofNullable(runs.get(id));
    }

    private void publish(Notice notice) {
        Publish order = new Publish(notice);
        if (notice.getBody() instanceof ModelResult result) {
            desk.outlet.send(result.getRelation(), order);
        } else if (notice.getBody() instanceof Drift found) {
            desk.outlet.send(found.getRelation(), order);
        } else {
            desk.outlet.send(order);
        }
    }
}
