package dev.lockstep.core.schedule;

import dev.lockstep.core.model.Names;
import dev.lockstep.core.planning.Lineage;
import dev.lockstep.core.planning.Plans;
import dev.lockstep.core.state.OpenDeployment;
import dev.lockstep.core.state.Work;
import dev.lockstep.events.Changeset;
import dev.lockstep.events.Lane;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Plan;
import dev.lockstep.events.Planned;
import dev.lockstep.events.Purpose;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.SchemaName;
import dev.lockstep.events.Step;
import dev.lockstep.events.StepEnded;
import dev.lockstep.events.StepOutcome;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The relations that one model's changesets use: their locks, and what its steps do to the log's view of them. */
final class Footprint {
    private final Desk desk;
    private final OpenDeployment deployment;
    private final Work work;
    private final SchemaName schema;

    Footprint(Desk desk, OpenDeployment deployment, Work work) {
        this.desk = desk;
        this.deployment = deployment;
        this.work = work;
        schema = Names.schemaOf(work.model().getRelation());
    }

    /**
     * Takes a changeset's locks, and keeps them until the model has finished. If another has one of them, it lets go of
     * all, so that nobody waits in a circle, and calls back when that one is free.
     */
    boolean take(Planned planned, Runnable whenFree) {
        Set<Object> exclusive = new LinkedHashSet<>(Plans.written(planned.getChangeset()));
        if (createsSchema(planned)) {
            exclusive.add(schema);
        }
        Optional<Object> blocked = desk.locks.take(this, exclusive, read(planned.getChangeset()));
        blocked.ifPresent(key -> {
            release();
            desk.locks.await(key, whenFree);
        });
        return blocked.isEmpty();
    }

    void retake() {
        latest().ifPresent(changeset -> desk.locks.take(this, Plans.written(changeset), read(changeset)));
    }

    void release() {
        desk.locks.releaseAll(this);
    }

    /** Whether the latest changeset has yet to send anything, as in an outage, and its basis is too old by now. */
    boolean expired() {
        return work.ref().getIndex() == 0
                && work.unreached()
                && latest().stream()
                        .flatMap(changeset -> changeset.getBasis().stream())
                        .anyMatch(basis -> !desk.sightings.recent(basis.getRelation()));
    }

    /** Whether another changeset is halfway through changing the relation. One that has locks must not wait for it. */
    boolean mustAwait(RelationName relation) {
        return desk.locks.changedByOther(this, relation) && !desk.locks.holdsAny(this);
    }

    void stepEnded(StepEnded ended) {
        Planned planned = work.planned().orElseThrow();
        Plan plan = planned.getChangeset().getPlan();
        Step step = plan.getSteps().get(ended.getStep().getIndex());
        boolean done = ended.getOutcome() == StepOutcome.DONE;
        if (createsSchema(planned) && ended.getStep().getIndex() == 0) {
            if (done) {
                desk.sightings.made(schema, desk.state.offset());
            }
            desk.locks.release(this, schema);
        }
        boolean rowsOnly = !step.getWrites() || (step.getLane() == Lane.DATA && keepsMark(planned.getChangeset()));
        if (!done || !rowsOnly || plan.getContinues()) {
            changed();
        }
    }

    /** Has the latest changeset's relations inspected again before anything is planned from them. */
    void changed() {
        latest().ifPresent(changeset -> {
            Set<RelationName> written = Plans.written(changeset);
            // Staging and helper views link to what was written, and change with it.
            List<RelationName> helpers = written.stream()
                    .flatMap(relation -> desk.state.observations().linkedTo(relation).stream())
                    .filter(linker -> deployment.model(linker).isEmpty())
                    .toList();
            desk.sightings.changed(helpers, List.of());
            desk.sightings.changed(written, read(changeset));
        });
    }

    /** For a model that has succeeded: whether the log already shows it as it is. If not, it is inspected soon. */
    boolean verify(Changeset last) {
        if (last.getPlan().getSteps().isEmpty() || (!work.changedCatalog() && keepsMark(last))) {
            return last.getBasis().stream().allMatch(desk.state.observations()::agreesWith);
        }
        review();
        // After a long statement, what is found may include someone else's change, so the next plan compares in full.
        if (deployment.model(last.getRelation()).isPresent() && work.sinceDdl().compareTo(Sightings.SHELF_LIFE) < 0) {
            desk.sightings.review(Results.owned(work, last.getPlan()), true);
        }
        return false;
    }

    /** Has the log catch up with whatever the changesets did. */
    void review() {
        if (deployment.model(work.model().getRelation()).isPresent()) {
            latest().ifPresent(changeset -> desk.sightings.review(Plans.written(changeset), false));
        }
    }

    private boolean keepsMark(Changeset changeset) {
        Plan plan = changeset.getPlan();
        return (plan.getOutcome() == Outcome.REFRESHED || plan.getOutcome() == Outcome.UNCHANGED)
                && plan.getBuild()
                        .equals(Lineage.build(
                                desk.state.observations().get(changeset.getRelation()), deployment.project()));
    }

    private Optional<Changeset> latest() {
        return work.planned().map(Planned::getChangeset);
    }

    private Set<RelationName> read(Changeset changeset) {
        Set<RelationName> read = new LinkedHashSet<>(work.model().getAfter());
        read.addAll(changeset.getPlan().getReads());
        return read;
    }

    private static boolean createsSchema(Planned planned) {
        return planned.getPurpose() == Purpose.DEPLOY
                && !planned.getChangeset().getSituation().getSchemaExists();
    }
}
