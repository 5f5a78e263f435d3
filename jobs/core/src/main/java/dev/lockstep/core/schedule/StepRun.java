package dev.lockstep.core.schedule;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.state.OpenDeployment;
import dev.lockstep.core.state.Work;
import dev.lockstep.dispatch.Execute;
import dev.lockstep.dispatch.Settle;
import dev.lockstep.dispatch.Stop;
import dev.lockstep.events.Basis;
import dev.lockstep.events.Changeset;
import dev.lockstep.events.Lane;
import dev.lockstep.events.Observed;
import dev.lockstep.events.Plan;
import dev.lockstep.events.Planned;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.Step;
import dev.lockstep.events.StepEnded;
import dev.lockstep.events.StepOutcome;
import dev.lockstep.events.StepRef;
import dev.lockstep.events.StepStarted;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes the steps of one model's changesets through their lanes and the log: a slot, {@code StepStarted}, its reading
 * back, and only then the order to execute.
 */
final class StepRun {
    /**
     * The argument by which a planner says that a step only adds or updates rows, and that the warehouse refuses it if
     * the relation no longer fits.
     */
    private static final String GUARDED = "guarded";

    private final Desk desk;
    private final OpenDeployment deployment;
    private final Work work;
    private Lanes.@Nullable Slots slot;
    private boolean executing;

    StepRun(Desk desk, OpenDeployment deployment, Work work) {
        this.desk = desk;
        this.deployment = deployment;
        this.work = work;
    }

    /** Has the statement of an earlier owner stopped or awaited. Its lane stays busy meanwhile. */
    void settle() {
        slot = desk.lanes.of(work.step());
        slot.occupy();
        desk.outlet.send(work.step().getRelation(), new Settle(work.ref(), work.step(), work.claim(), work.handle()));
    }

    /** Waits for a slot for the changeset's next step, and starts it unless {@code wanted} has turned false. */
    void next(BooleanSupplier wanted, Runnable logged) {
        Lanes.Slots slots = desk.lanes.of(work.step());
        request(slots, List.of(), wanted, () -> {
            slot = slots;
            logged.run();
            desk.outlet.append(new StepStarted(work.ref()));
        });
    }

    /**
     * Waits for a slot for a new changeset's first step. The changeset is logged only then, and only if what it was
     * planned from still holds; otherwise {@code stale} is called, or {@code unseen} if the warehouse will not say.
     */
    void begin(Planned planned, BooleanSupplier wanted, Runnable logged, Runnable stale, Consumer<String> unseen) {
        Changeset changeset = planned.getChangeset();
        List<RelationName> basis = guarded(changeset.getPlan())
                ? List.of()
                : changeset.getBasis().stream().map(Basis::getRelation).toList();
        Step first = changeset.getPlan().getSteps().get(0);
        Lanes.Slots slots = desk.lanes.of(first);
        Runnable start = () -> {
            if (wanted.getAsBoolean()
                    && changeset.getBasis().stream().allMatch(desk.state.observations()::agreesWith)) {
                slot = slots;
                slots.begun(desk.sightings.now());
                logged.run();
                desk.outlet.append(planned);
                desk.outlet.append(new StepStarted(
                        new StepRef(changeset.getDeployment(), changeset.getRelation(), changeset.getId(), 0, 1)));
            } else {
                slots.release();
                stale.run();
            }
        };
        Consumer<Observed> inspected = observed -> {
            if (observed.getError() == null || !wanted.getAsBoolean()) {
                start.run();
            } else {
                slots.release();
                unseen.accept(observed.getError());
            }
        };
        request(slots, basis, wanted, () -> {
            if (recent(basis)) {
                desk.later(start);
            } else {
                // Now, before the other free slots take them out of the line.
                List<RelationName> upcoming =
                        slots.upcoming(desk.sightings.now()).toList();
                // An inspection of nothing sends no statement, and waits for one that may cover the basis.
                desk.sightings.inspect(List.of(), List.of(), waited -> {
                    if (recent(basis)) {
                        start.run();
                    } else {
                        List<RelationName> scope = Stream.of(basis.stream(), upcoming.stream(), unmade())
                                .flatMap(names -> names)
                                .toList();
                        desk.sightings.inspect(List.of(), scope, inspected);
                    }
                });
            }
        });
    }

    /** The start has been read back. */
    void execute() {
        executing = true;
        desk.outlet.send(work.step().getRelation(), new Execute(work.ref(), work.step(), work.retries()));
    }

    /** The start has been read back, and so has a cancellation. */
    void withhold() {
        desk.outlet.append(new StepEnded(work.ref(), StepOutcome.REPLAN, "cancelled", null, List.of(), 0L));
    }

    void stop() {
        if (executing) {
            desk.outlet.send(work.step().getRelation(), new Stop(work.ref()));
        }
    }

    void ended() {
        executing = false;
        requireNonNull(slot).release();
        slot = null;
    }

    /** To look for these too costs little, and spares each new model an inspection of its own when its turn comes. */
    private Stream<RelationName> unmade() {
        return deployment.works().stream()
                .filter(other -> other.round() == 0 && other.finished().isEmpty())
                .map(other -> other.model().getRelation())
                .filter(relation -> desk.state.observations().get(relation).isEmpty());
    }

    private boolean recent(List<RelationName> basis) {
        return basis.stream().allMatch(desk.sightings::recent);
    }

    /**
     * Whether the plan is a routine batch that its own statement guards. It is not inspected again however long it has
     * waited, which would cost more statements than the batch does. A change that the job has seen still stops it.
     */
    private static boolean guarded(Plan plan) {
        return plan.getHold() == null
                && plan.getChanges().isEmpty()
                && plan.getSteps().stream().noneMatch(step -> step.getLane() == Lane.DDL)
                && plan.getSteps().stream()
                        .filter(Step::getWrites)
                        .limit(1)
                        .anyMatch(step -> step.getArguments().containsKey(GUARDED));
    }

    private void request(Lanes.Slots slots, List<RelationName> basis, BooleanSupplier wanted, Runnable granted) {
        slots.request(
                new Lanes.Ticket(basis, () -> {
                    if (!wanted.getAsBoolean()) {
                        return false;
                    }
                    granted.run();
                    return true;
                }),
                work.round() > 0);
    }
}
