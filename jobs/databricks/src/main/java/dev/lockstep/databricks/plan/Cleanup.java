package dev.lockstep.databricks.plan;

import dev.lockstep.core.model.Marks;
import dev.lockstep.core.warehouse.Catalog;
import dev.lockstep.databricks.catalog.Existing;
import dev.lockstep.databricks.catalog.Memory;
import dev.lockstep.databricks.catalog.Memory.State;
import dev.lockstep.databricks.catalog.Staging;
import dev.lockstep.databricks.sql.Actions;
import dev.lockstep.events.ObservedRelation;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Plan;
import dev.lockstep.events.Probe;
import dev.lockstep.events.Recovery;
import dev.lockstep.events.RelationName;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Clears away what a failed, cancelled or interrupted plan has left. */
final class Cleanup {
    private Cleanup() {}

    static Plan abandon(Job job) {
        Optional<Existing> built = staging(job.catalog(), job.name()).stream()
                .filter(stage -> stage.name().equals(job.stage()))
                .findFirst();
        if (job.existing().isEmpty() && job.done(Creation.VACATED) && built.isPresent()) {
            // The old relation is gone, so the way back to order is forward.
            job.draft().ddl(job.stage(), Creation.rename(built.get().target(), job), Recovery.REPLAN, null);
        } else {
            dropStaging(job.draft(), job.catalog());
            job.existing().ifPresent(existing -> closeMark(job, existing));
        }
        return job.draft().plan(Outcome.ALTERED, "the change was given up");
    }

    /** Dropping another owner's staging also makes its late publish fail. */
    static void dropStaging(Draft draft, Catalog catalog) {
        for (Existing stage : staging(catalog, draft.relation())) {
            draft.change("staging", stage.name().getName(), stage.kind(), null);
            draft.ddl(stage.name(), stage.target().drop());
        }
    }

    /** The marks of staging tables that were to take the model's name. */
    static List<Memory> replacements(Job job) {
        return staging(job.catalog(), job.name()).stream()
                .filter(stage -> Marks.own(stage.observed()).isEmpty())
                .flatMap(stage -> Optional.ofNullable(stage.observed().getMark()).stream())
                .map(Memory::of)
                .toList();
    }

    static boolean isStaging(ObservedRelation relation) {
        return Staging.is(relation.getName(), relation.getMark());
    }

    private static List<Existing> staging(Catalog catalog, RelationName model) {
        return catalog.linkedTo(model).stream()
                .filter(linked -> isStaging(linked)
                        && Optional.ofNullable(linked.getMark())
                                .filter(mark -> mark.getModel().equals(model))
                                .isPresent())
                .map(Existing::of)
                .toList();
    }

    /** If the mark that opened this task's write is still the table's latest commit, the old rows are as they were. */
    private static void closeMark(Job job, Existing existing) {
        Memory mark = job.markOf(existing);
        if (existing.target().view()
                || mark.state() != State.WRITING
                || !job.done(Job.OPENED)
                || job.done(Job.PUBLISHED)
                || Delivery.fenced(job)
                || job.reshaped(existing)) {
            return;
        }
        Probe last = new Probe(
                Actions.LAST_OPERATION, "DESCRIBE HISTORY " + existing.target().sql() + " LIMIT 1", Map.of());
        if (job.catalog().ask(last).getRows().equals(List.of(List.of("SET TBLPROPERTIES")))) {
            boolean owes = !mark.restore().isEmpty() || !mark.incoming().isEmpty();
            job.draft().mark(existing.target(), mark.sending("", 0).in(owes ? State.ALTERED : State.DONE));
        }
    }
}
