package dev.lockstep.core.state;

import dev.lockstep.events.AdmittedModel;
import dev.lockstep.events.Approval;
import dev.lockstep.events.Cancellation;
import dev.lockstep.events.DeploymentAdmitted;
import dev.lockstep.events.DeploymentOptions;
import dev.lockstep.events.LogRecord;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.Pruning;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.Requester;
import dev.lockstep.state.Accepted;
import dev.lockstep.state.Approved;
import dev.lockstep.state.Desired;
import dev.lockstep.state.Journal;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The requests that are unfinished or hold a change. A deployment's progress is checkpointed as the log records that
 * make it up, so it needs no format of its own.
 */
public final class Requests {
    private final Definitions definitions;
    private final Desires desires;
    private final Tables.Table<String, Accepted> accepted;
    private final Tables.Table<Long, Journal> journal;
    private final Map<String, OpenDeployment> open = new LinkedHashMap<>();

    Requests(Tables tables, Definitions definitions, Desires desires) {
        this.definitions = definitions;
        this.desires = desires;
        accepted = tables.of(
                Accepted.class,
                Accepted::getId,
                request -> models(request).forEach(model -> definitions.retain(model.getDefinition())),
                request -> models(request).forEach(model -> definitions.release(model.getDefinition())));
        journal = tables.of(Journal.class, Journal::getOffset);
    }

    /** In order of revision. */
    public Collection<OpenDeployment> open() {
        return Collections.unmodifiableCollection(open.values());
    }

    public Optional<OpenDeployment> get(String id) {
        return Optional.ofNullable(open.get(id));
    }

    /** Rebuilds the open deployments once the tables are restored. */
    void resume() {
        accepted.values().stream()
                .filter(Accepted::getOpen)
                .sorted(Comparator.comparingLong(Accepted::getRevision))
                .forEach(request -> open.put(request.getId(), new OpenDeployment(request)));
        journal.values().stream()
                .sorted(Comparator.comparingLong(Journal::getOffset))
                .forEach(entry -> progress(
                        entry.getOffset(),
                        entry.getEntry(),
                        Subject.of(entry.getEntry().getBody()).orElseThrow()));
    }

    void deploy(String id, long revision, DeploymentAdmitted deployment) {
        start(new Accepted(id, revision, revision, deployment, List.of(), null, null, false, true));
    }

    void approve(String id, long revision, Approval approval) {
        List<Desired> held = desires.held(approval.getSubject());
        List<Approved> approved = held.stream()
                .filter(hold -> hold.getTerms() != null)
                .map(hold -> new Approved(hold.getRelation(), Objects.requireNonNull(hold.getTerms())))
                .toList();
        if (approved.isEmpty()) {
            String refusal = held.isEmpty()
                    ? approval.getSubject()
                            + " holds no change: it is unknown, released, or superseded by a later request"
                    : "approval does not help " + held.get(0).getModel() + ": "
                            + held.get(0).getReason();
            start(new Accepted(
                    id, revision, revision, nothing(approval.getRequester()), List.of(), refusal, null, false, true));
            return;
        }
        Accepted original = accepted.get(held.get(0).getDeployment()).orElseThrow();
        DeploymentAdmitted resumed = Approvals.resume(original, approval, approved, desires);
        start(new Accepted(id, revision, original.getRoot(), resumed, approved, null, null, false, true));
    }

    void cancel(String id, long revision, Cancellation cancellation) {
        String subject = cancellation.getDeployment();
        Optional<Accepted> known = accepted.get(subject);
        known.ifPresent(request -> {
            desires.held(subject).forEach(desires::withdraw);
            update(Accepted.newBuilder(request).setCancelled(true).build());
        });
        String refusal = known.isPresent() ? null : "no deployment " + subject + " is running or held";
        start(new Accepted(
                id,
                revision,
                revision,
                nothing(cancellation.getRequester()),
                List.of(),
                refusal,
                known.isPresent() ? subject : null,
                false,
                true));
    }

    /** Deploys a drifted relation's model again, unless a newer definition has been asked for. */
    void repair(String id, long revision, RelationName relation) {
        desires.get(relation).filter(Desires::settled).ifPresent(desired -> {
            List<RelationName> parents = definitions
                    .get(desired.getDefinition())
                    .map(ModelDefinition::getParents)
                    .orElse(List.of());
            AdmittedModel model =
                    new AdmittedModel(desired.getModel(), relation, desired.getDefinition(), true, parents);
            DeploymentOptions options = DeploymentOptions.newBuilder()
                    .setEnvironment(desired.getEnvironment())
                    .build();
            deploy(
                    id,
                    revision,
                    new DeploymentAdmitted(
                            desired.getProject(),
                            options,
                            new Requester("on_drift: repair", null, null),
                            List.of(model)));
        });
    }

    /** Applies a record about a deployment's models. False when it changed nothing. */
    boolean progress(long offset, LogRecord record, Subject subject) {
        OpenDeployment deployment = open.get(subject.deployment());
        String writer = record.getEpoch() == null ? "" : record.getEpoch().getClaim();
        if (deployment == null || !deployment.apply(subject, record.getBody(), writer)) {
            return false;
        }
        deployment.journal().add(offset);
        journal.put(new Journal(offset, record));
        return true;
    }

    /** Leaves out of a pruning the relations that a later request has asked for, or reads. */
    Pruning unopposed(Pruning pruning) {
        long revision =
                accepted.get(pruning.getDeployment()).map(Accepted::getRevision).orElse(0L);
        Set<RelationName> read = open.values().stream()
                .filter(later -> later.request().getRevision() > revision)
                .flatMap(later -> later.models().stream())
                .flatMap(model -> Stream.concat(Stream.of(model.getRelation()), model.getAfter().stream()))
                .collect(Collectors.toSet());
        return new Pruning(
                pruning.getDeployment(),
                pruning.getModels().stream()
                        .filter(model -> !read.contains(model.getRelation()))
                        .filter(model -> desires.get(model.getRelation())
                                .filter(desired -> desired.getRevision() > revision)
                                .isEmpty())
                        .toList());
    }

    void end(OpenDeployment deployment) {
        open.remove(deployment.id());
        deployment.journal().forEach(journal::remove);
        if (deployment.request().getCancelled()) {
            desires.held(deployment.id()).forEach(desires::withdraw);
        }
        if (desires.holds(deployment.id())) {
            accepted.put(
                    Accepted.newBuilder(deployment.request()).setOpen(false).build());
        } else {
            accepted.remove(deployment.id());
        }
    }

    private void start(Accepted request) {
        accepted.put(request);
        open.put(request.getId(), new OpenDeployment(request));
        Set<String> superseded = new HashSet<>();
        for (AdmittedModel model : models(request)) {
            if (model.getSelected()) {
                desires.get(model.getRelation()).ifPresent(earlier -> superseded.add(earlier.getDeployment()));
                desires.request(request, model);
            }
        }
        superseded.forEach(id -> accepted.get(id).ifPresent(this::update));
    }

    private void update(Accepted request) {
        get(request.getId()).ifPresent(deployment -> deployment.replace(request));
        if (request.getOpen() || desires.holds(request.getId())) {
            accepted.put(request);
        } else {
            accepted.remove(request.getId());
        }
    }

    private static List<AdmittedModel> models(Accepted request) {
        return request.getDeployment().getModels();
    }

    private static DeploymentAdmitted nothing(Requester requester) {
        return new DeploymentAdmitted("", DeploymentOptions.newBuilder().build(), requester, List.of());
    }
}
