package dev.lockstep.core.schedule;

import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.model.Limits;
import dev.lockstep.core.model.Names;
import dev.lockstep.core.planning.Lineage;
import dev.lockstep.core.planning.Planning;
import dev.lockstep.core.planning.Unknown;
import dev.lockstep.core.state.Work;
import dev.lockstep.events.Answered;
import dev.lockstep.events.Changeset;
import dev.lockstep.events.Command;
import dev.lockstep.events.DeploymentOptions;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.ModelFinished;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Plan;
import dev.lockstep.events.Planned;
import dev.lockstep.events.Purpose;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.Situation;
import dev.lockstep.events.Step;
import dev.lockstep.events.StepEnded;
import dev.lockstep.events.StepStarted;
import dev.lockstep.state.Desired;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Drives one model's work under the current claim. {@link #advance} looks at the fold and sets off the next thing to
 * do, then waits for a record, a fact, a lock or a slot. Each advance voids the waits of the one before.
 */
final class ModelRun {
    private static final int MOST_ROUNDS = 20;

    private final Desk desk;
    private final DeploymentRun run;
    private final Work work;
    private final Node node;
    private final RelationName relation;
    private final LiveFacts facts;
    private final StepRun steps;
    private final Footprint footprint;
    private final int firstRound;
    private @Nullable String planningFailure;
    private int turn;

    /** True while a record of this model is on its way through the log or the executor. */
    private boolean busy;

    ModelRun(Desk desk, DeploymentRun run, Work work, Node node) {
        this.desk = desk;
        this.run = run;
        this.work = work;
        this.node = node;
        relation = work.model().getRelation();
        footprint = new Footprint(desk, run.deployment(), work);
        facts = run.facts(footprint::mustAwait);
        steps = new StepRun(desk, run.deployment(), work);
        firstRound = work.round();
    }

    /** Takes back what an earlier owner's changeset had, before anything else can. */
    void takeOver() {
        if (work.finished().isEmpty()) {
            footprint.retake();
        }
        if (work.running()) {
            busy = true;
            steps.settle();
        }
    }

    void accept(Object record) {
        if (record instanceof Answered answered && facts.answered(answered)) {
            advance();
        } else if (record instanceof StepStarted && interrupted()) {
            steps.withhold();
        } else if (record instanceof StepStarted) {
            steps.execute();
        } else if (record instanceof StepEnded ended) {
            footprint.stepEnded(ended);
            busy = false;
            replan();
            steps.ended();
        } else if (record instanceof ModelFinished) {
            busy = false;
            advance();
        }
    }

    void cancel() {
        if (interrupted()) {
            steps.stop();
            footprint.changed();
        }
        replan();
    }

    void advance() {
        if (busy) {
            return;
        }
        turn++;
        if (work.finished().isPresent()) {
            footprint.release();
            run.finished(work, node);
        } else if (cancelled() && work.round() == 0) {
            stop();
        } else if (work.hasStep() && work.claim().equals(desk.claim()) && !interrupted() && !footprint.expired()) {
            steps.next(current(), () -> busy = true);
        } else if (node.ready()) {
            decide();
        }
    }

    private void replan() {
        facts.forget();
        advance();
    }

    private void decide() {
        try {
            Optional<ModelFinished> obstructed = work.round() == 0 ? run.obstruction(work) : Optional.empty();
            int rounds = work.round() - firstRound;
            if (obstructed.isPresent()) {
                finish(obstructed.get());
            } else if (work.complete()) {
                conclude(work.planned().orElseThrow());
            } else if (rounds >= (abandons() ? 2 : 1) * MOST_ROUNDS) {
                fail("it was planned " + rounds + " times without coming to an end; is something else changing it?");
            } else {
                act(plan());
            }
        } catch (Unknown unknown) {
            findOut(unknown);
        } catch (BadInput e) {
            if (run.hasStarted(work, true, once(this::replan))) {
                fail(String.valueOf(e.getMessage()));
            }
        } catch (RuntimeException | StackOverflowError e) {
            fail("the planner broke down, which is a fault in Lockstep: " + e);
        }
    }

    private Planned plan() {
        Optional<ModelDefinition> model = facts.model(relation);
        Optional<Desired> desired = desk.state.desires().get(relation);
        DeploymentOptions options = run.deployment().options();
        boolean spent = options.getCommand() == Command.RUN
                && !options.getFullRefresh()
                && model.map(ModelDefinition::getFrozenAt)
                        .flatMap(frozen -> desired.map(Desired::getWritten).filter(written -> !frozen.isAfter(written)))
                        .isPresent();
        Situation situation = new Situation(
                model.map(definition -> run.upstream().parents(definition, facts))
                        .orElse(""),
                model.filter(run.upstream()::changed).isPresent(),
                desk.sightings.exists(Names.schemaOf(relation)),
                spent,
                desired.map(Desired::getSound).orElse(false));
        return Planning.next(
                desk.planner,
                run.deployment(),
                work,
                facts,
                new Planning.Circumstances(
                        model.orElse(null),
                        desk.claim(),
                        situation,
                        failure().orElse(null),
                        desk.previews(),
                        provisional()),
                abandons() ? Purpose.ABANDON : Purpose.DEPLOY);
    }

    private void act(Planned planned) {
        Changeset changeset = planned.getChangeset();
        Plan plan = changeset.getPlan();
        boolean writes = plan.getSteps().stream().anyMatch(Step::getWrites);
        if (Work.waitsForApproval(planned)) {
            List<String> notes = run.deployment().approved(relation).isEmpty()
                    ? List.of()
                    : List.of("the approval has lapsed, because the relation or its plan has changed since");
            desk.outlet.append(planned);
            finish(Results.unrun(planned, Outcome.HELD, "", notes));
        } else if (plan.getSteps().isEmpty()) {
            conclude(planned);
        } else if (!run.hasStarted(work, writes, once(this::replan))) {
            footprint.release();
        } else if (desk.previews()) {
            desk.sightings.made(Names.schemaOf(relation), Long.MAX_VALUE);
            List<String> notes =
                    provisional() && writes ? List.of("provisional: its parents are not built yet") : List.of();
            finish(Results.unrun(planned, plan.getOutcome(), lineage(changeset), notes));
        } else if (footprint.take(planned, once(this::replan))) {
            steps.begin(planned, current(), () -> busy = true, once(this::replan), this::fail);
        }
    }

    private void findOut(Unknown unknown) {
        Optional<RelationName> inFlux =
                unknown.relations().stream().filter(footprint::mustAwait).findFirst();
        if (inFlux.isPresent()) {
            desk.locks.await(inFlux.get(), once(this::replan));
        } else if (!unknown.probes().isEmpty()) {
            facts.ask(run.deployment().id(), relation, unknown.probes());
        } else {
            BooleanSupplier current = current();
            run.inspect(unknown.relations(), error -> {
                if (current.getAsBoolean()) {
                    error.ifPresentOrElse(this::fail, this::advance);
                }
            });
        }
    }

    private void conclude(Planned last) {
        if (last.getPurpose() == Purpose.ABANDON) {
            stop();
        } else {
            Changeset changeset = last.getChangeset();
            finish(Results.done(work, changeset.getPlan(), lineage(changeset), footprint.verify(changeset)));
        }
    }

    private void fail(String message) {
        boolean again = abandons();
        planningFailure = failure().orElse(Limits.message(message));
        if (again || work.round() == 0) {
            stop();
        } else {
            footprint.changed();
            replan();
        }
    }

    private void stop() {
        footprint.review();
        finish(
                cancelled()
                        ? Results.stopped(work, Outcome.SKIPPED, DeploymentRun.CANCELLED)
                        : Results.stopped(work, Outcome.FAILED, failure().orElseThrow()));
    }

    private void finish(ModelFinished finished) {
        busy = true;
        desk.outlet.append(finished);
    }

    private String lineage(Changeset changeset) {
        return facts.model(relation)
                .map(model -> Lineage.of(
                        model,
                        changeset.getPlan().getBuild(),
                        changeset.getSituation().getParents()))
                .orElse("");
    }

    private Optional<String> failure() {
        return work.failure().or(() -> Optional.ofNullable(planningFailure));
    }

    private boolean cancelled() {
        return run.deployment().request().getCancelled();
    }

    private boolean abandons() {
        return cancelled() || failure().isPresent();
    }

    /** Whether a cancel has overtaken the latest changeset. One that removes leftovers runs to its end. */
    private boolean interrupted() {
        return cancelled()
                && work.planned()
                        .filter(planned -> planned.getPurpose() == Purpose.DEPLOY)
                        .isPresent();
    }

    private boolean provisional() {
        return run.upstream().pending(work.model());
    }

    private BooleanSupplier current() {
        int now = turn;
        return () -> turn == now && !busy;
    }

    private Runnable once(Runnable action) {
        BooleanSupplier current = current();
        return () -> {
            if (current.getAsBoolean()) {
                action.run();
            }
        };
    }
}
