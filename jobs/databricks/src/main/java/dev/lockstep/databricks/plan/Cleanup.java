package dev.lockstep.databricks.plan;

import dev.lockstep.core.warehouse.Catalog;
import dev.lockstep.databricks.catalog.Existing;
import dev.lockstep.databricks.catalog.Memory;
import dev.lockstep.databricks.catalog.Memory.State;
import dev.lockstep.databricks.catalog.Staging;
import dev.lockstep.databricks.sql.Actions;
import dev.lockstep.databricks.traits.ForeignKey;
import dev.lockstep.databricks.traits.Key;
import dev.lockstep.databricks.traits.Tag;
import dev.lockstep.databricks.traits.Traits;
import dev.lockstep.events.ObservedRelation;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Plan;
import dev.lockstep.events.Probe;
import dev.lockstep.events.RelationName;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Clears away what a failed, cancelled or interrupted plan has left. */
final class Cleanup {
    private Cleanup() {}

    static Plan abandon(Job job) {
        // Once the old relation is gone, the way back to order is forward.
        if (!(job.done(Creation.VACATED) && promote(job))) {
            dropStaging(job.draft(), job.catalog());
            job.existing().ifPresent(existing -> mend(job, existing));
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

    /**
     * Gives the model's free name to staging that was ready for it, if there is any. After a drop, that staging is all
     * that is left of what the old relation carried.
     */
    static boolean promote(Job job) {
        Optional<Existing> ready = staging(job.catalog(), job.name()).stream()
                .filter(stage -> job.existing().isEmpty())
                .filter(stage -> Optional.ofNullable(stage.observed().getMark())
                        .filter(mark -> mark.getProject().equals(job.task().project()))
                        .filter(mark -> Memory.of(mark).state() != State.WRITING)
                        .isPresent())
                .findFirst();
        ready.ifPresent(stage -> Creation.rename(job, stage.target(), null));
        return ready.isPresent();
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

    /** New rows get the constraints and keys that their statement shed. Old rows get back the tags that made way. */
    private static void mend(Job job, Existing existing) {
        Memory mark = job.markOf(existing);
        if (mark.state() == State.BUILT && job.published()) {
            Upkeep.alter(job, existing, mark.contents());
            return;
        }
        Traits.only(Tag.class, mark.restore()).stream()
                .filter(tag -> existing.inSlotOf(tag).isEmpty()
                        && existing.target().columns().containsKey(tag.column()))
                .forEach(tag -> job.draft().ddl(job.name(), tag.add(existing.target())));
        closeMark(job, existing);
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
            // The mark already has the options that keys were to get, and is trusted about them only when it is done.
            boolean keyed =
                    existing.traits().stream().anyMatch(trait -> trait instanceof Key || trait instanceof ForeignKey);
            boolean owes =
                    keyed || !mark.restore().isEmpty() || !mark.incoming().isEmpty();
            job.draft().mark(existing.target(), mark.sending("", 0).in(owes ? State.ALTERED : State.DONE));
        }
    }
}
