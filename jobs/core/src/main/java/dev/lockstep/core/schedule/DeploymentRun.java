package dev.lockstep.core.schedule;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.planning.Unknown;
import dev.lockstep.core.state.OpenDeployment;
import dev.lockstep.core.state.Subject;
import dev.lockstep.core.state.Work;
import dev.lockstep.events.AdmittedModel;
import dev.lockstep.events.Command;
import dev.lockstep.events.ModelFinished;
import dev.lockstep.events.Observed;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Pruning;
import dev.lockstep.events.RelationName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Drives one deployment: a first inspection, its models in order, pruning, the project's hooks, and the result. */
final class DeploymentRun {
    static final String CANCELLED = "the deployment was cancelled";

    private final Desk desk;
    private final Precedence precedence;
    private final OpenDeployment deployment;
    private final Upstream upstream;
    private final Orphans orphans;
    private final Node opening;
    private final Map<RelationName, ModelRun> runs = new LinkedHashMap<>();
    private final Map<RelationName, Node> nodes = new HashMap<>();
    private final Map<String, Node> hookNodes = new HashMap<>();
    private final List<Runnable> awaitingStart = new ArrayList<>();
    private @Nullable String unseen;
    private boolean denied;
    private boolean opened;
    private boolean reviewed;

    /** True while a record or an inspection for the deployment's end is on its way. */
    private boolean closing;

    DeploymentRun(Desk desk, Precedence precedence, OpenDeployment deployment) {
        this.desk = desk;
        this.precedence = precedence;
        this.deployment = deployment;
        upstream = new Upstream(desk, deployment);
        orphans = new Orphans(desk.state, deployment);
        opening = new Node(desk::later);
    }

    void start() {
        Optional.ofNullable(deployment.options().getThreads()).ifPresent(desk.lanes::threads);
        List<AdmittedModel> relevant = relevant();
        Set<RelationName> scope = new LinkedHashSet<>();
        for (AdmittedModel model : relevant) {
            add(model);
            scope.add(model.getRelation());
            scope.addAll(model.getAfter());
        }
        for (String moment : List.of(OpenDeployment.START, OpenDeployment.END)) {
            deployment.hooks(moment).ifPresent(work -> addHooks(moment, work));
        }
        runs.values().forEach(ModelRun::takeOver);
        opening.whenReady(() -> {});
        if (deployment.request().getCancelled()) {
            cancel();
        }
        if (scope.isEmpty() && orphans.schemas().isEmpty()) {
            open();
        } else {
            desk.sightings.inspect(orphans.schemas(), scope, observed -> {
                unseen = error(observed).orElse(null);
                open();
            });
        }
    }

    void accept(Subject subject, Object record) {
        if (record instanceof Pruning) {
            closing = false;
            List<AdmittedModel> drops = deployment.models().stream()
                    .filter(model -> model.getDefinition().isEmpty())
                    .toList();
            // A drop cannot be undone, so it is planned from a new look, however recent the first one was.
            desk.sightings.changed(
                    drops.stream().map(AdmittedModel::getRelation).toList(), List.of());
            drops.forEach(this::add);
            close();
        } else {
            Optional.ofNullable(runs.get(subject.relation())).ifPresent(run -> run.accept(record));
        }
    }

    void cancel() {
        List.copyOf(runs.values()).forEach(ModelRun::cancel);
        desk.later(this::close);
    }

    /** A cancelled deployment can end before it has opened, and later ones must not wait for that. */
    void ended() {
        opening.finish();
    }

    OpenDeployment deployment() {
        return deployment;
    }

    Upstream upstream() {
        return upstream;
    }

    LiveFacts facts(Predicate<RelationName> inFlux) {
        return new LiveFacts(
                desk,
                deployment.request().getRevision(),
                inFlux,
                name -> deployment.model(name).map(AdmittedModel::getDefinition),
                deployment::children);
    }

    /** Calls back with the warehouse's refusal, if there is one. */
    void inspect(List<RelationName> relations, Consumer<Optional<String>> callback) {
        desk.sightings.inspect(List.of(), relations, observed -> callback.accept(error(observed)));
    }

    /** How a model that has not begun must end, if something stands in its way. */
    Optional<ModelFinished> obstruction(Work work) {
        boolean startFailed = deployment
                .hooks(OpenDeployment.START)
                .flatMap(Work::finished)
                .filter(finished -> finished.getResult().getOutcome() == Outcome.FAILED)
                .isPresent();
        return upstream.obstacle(work.model())
                .or(() -> Optional.of(OpenDeployment.START + " failed").filter(reason -> startFailed))
                .map(obstacle -> Results.stopped(work, Outcome.SKIPPED, obstacle))
                .or(() -> Optional.ofNullable(unseen).map(error -> Results.stopped(work, Outcome.FAILED, error)));
    }

    /**
     * Whether the work may go on as far as the project's start hooks are concerned. They run only once some model needs
     * them: because it writes, or because it failed, perhaps for want of what they make. If not, it is called back.
     */
    boolean hasStarted(Work work, boolean needed, Runnable whenStarted) {
        boolean due = deployment
                .hooks(OpenDeployment.START)
                .filter(hooks -> hooks.finished().isEmpty())
                .isPresent();
        if (!due
                || !needed
                || work.round() > 0
                || deployment.model(work.model().getRelation()).isEmpty()) {
            return true;
        }
        awaitingStart.add(whenStarted);
        trigger(OpenDeployment.START);
        return false;
    }

    /** May be called more than once for one work. */
    void finished(Work work, Node node) {
        upstream.finished(work, work.finished().orElseThrow());
        node.finish();
        if (work == deployment.hooks(OpenDeployment.START).orElse(null) && !awaitingStart.isEmpty()) {
            desk.sightings.changedAnything();
            List<Runnable> waiting = List.copyOf(awaitingStart);
            awaitingStart.clear();
            desk.sightings.inspect(orphans.schemas(), nodes.keySet(), observed -> waiting.forEach(desk::later));
        }
        close();
    }

    /** Takes the next step towards the result, once no model is left. */
    void close() {
        String awaited = deployment.request().getAwaits();
        boolean cancelled = deployment.request().getCancelled();
        if (closing
                || deployment.unfinished() > 0
                || !(opened || cancelled)
                || hooksUnderWay()
                || (awaited != null && desk.state.requests().get(awaited).isPresent())) {
            return;
        }
        Tally tally = new Tally(deployment);
        List<RelationName> left = unseen == null && opened ? orphans.find() : List.of();
        if (deployment.options().getPrune() && !deployment.pruned() && !cancelled && tally.clean() && !left.isEmpty()) {
            closing = true;
            desk.outlet.append(orphans.pruning(left));
        } else if (!cancelled
                && unseen == null
                && (tally.wrote() || deployment.options().getCommand() == Command.RUN)
                && trigger(OpenDeployment.END)) {
            reviewed = false;
        } else if (!reviewed && tally.ran() && !desk.previews()) {
            closing = true;
            desk.sightings.inspect(List.of(), List.of(), observed -> {
                reviewed = true;
                closing = false;
                close();
            });
        } else {
            closing = true;
            desk.outlet.append(tally.result(left, unseen, denied));
        }
    }

    private void open() {
        opened = true;
        boolean always = deployment.options().getCommand() == Command.RUN && unseen == null;
        if (always
                && deployment
                        .hooks(OpenDeployment.START)
                        .filter(hooks -> hooks.finished().isEmpty())
                        .isPresent()) {
            awaitingStart.add(opening::finish);
            trigger(OpenDeployment.START);
        } else {
            opening.finish();
        }
        close();
    }

    /** The selected models, and those between and above them, through which changes and failures pass. */
    private List<AdmittedModel> relevant() {
        List<AdmittedModel> models = new ArrayList<>(deployment.models());
        Set<RelationName> needed = new HashSet<>();
        for (int index = models.size() - 1; index >= 0; index--) {
            AdmittedModel model = models.get(index);
            if (model.getSelected() || needed.contains(model.getRelation())) {
                needed.add(model.getRelation());
                needed.addAll(model.getAfter());
            }
        }
        models.removeIf(model -> !needed.contains(model.getRelation()));
        return models;
    }

    private void add(AdmittedModel model) {
        Node node = new Node(desk::later);
        node.after(opening);
        model.getAfter()
                .forEach(parent -> Optional.ofNullable(nodes.get(parent)).ifPresent(node::after));
        nodes.put(model.getRelation(), node);
        precedence.add(node, model);
        Optional<Work> work = deployment.work(model.getRelation());
        if (work.isPresent()) {
            ModelRun run = new ModelRun(desk, this, work.get(), node);
            runs.put(model.getRelation(), run);
            node.whenReady(run::advance);
        } else {
            node.whenReady(() -> passThrough(model, node));
        }
    }

    private void addHooks(String moment, Work work) {
        Node node = new Node(desk::later);
        hookNodes.put(moment, node);
        runs.put(work.model().getRelation(), new ModelRun(desk, this, work, node));
        if (work.round() > 0) {
            trigger(moment);
        }
    }

    /** True when this call set the hooks off. */
    private boolean trigger(String moment) {
        Node node = hookNodes.remove(moment);
        Optional<Work> work = deployment
                .hooks(moment)
                .filter(hooks -> node != null && hooks.finished().isEmpty());
        work.ifPresent(hooks -> requireNonNull(node)
                .whenReady(requireNonNull(runs.get(hooks.model().getRelation()))::advance));
        return work.isPresent();
    }

    private boolean hooksUnderWay() {
        return Stream.of(OpenDeployment.START, OpenDeployment.END)
                .filter(moment -> !hookNodes.containsKey(moment))
                .flatMap(moment -> deployment.hooks(moment).stream())
                .anyMatch(work -> work.finished().isEmpty());
    }

    private void passThrough(AdmittedModel model, Node node) {
        try {
            if (unseen == null) {
                upstream.passThrough(model, facts(name -> false));
            }
            node.finish();
        } catch (Unknown unknown) {
            inspect(
                    unknown.relations(),
                    error -> error.ifPresentOrElse(
                            reason -> {
                                upstream.obstruct(model, model.getName() + " could not be inspected: " + reason);
                                node.finish();
                            },
                            () -> passThrough(model, node)));
        }
    }

    private Optional<String> error(Observed observed) {
        denied |= observed.getDenied();
        return Optional.ofNullable(observed.getError());
    }
}
