package dev.lockstep.core.planning;

import dev.lockstep.events.Changeset;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Plan;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.Step;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Makes and reworks plans. */
public final class Plans {
    /** The note for an incremental that does not advance because its SQL is frozen. */
    public static final String FROZEN = "its SQL holds a query result, so only `run` advances it, and only if nothing"
            + " has written to it since the compile; compile again and run";

    private Plans() {}

    public static Plan of(Outcome outcome, String reason, List<Step> steps) {
        return Plan.newBuilder()
                .setOutcome(outcome)
                .setReason(reason)
                .setSteps(steps)
                .build();
    }

    /** The plan with more steps at either end. */
    public static Plan around(List<Step> before, Plan plan, List<Step> after) {
        if (before.isEmpty() && after.isEmpty()) {
            return plan;
        }
        List<Step> steps = new ArrayList<>(before);
        steps.addAll(plan.getSteps());
        steps.addAll(after);
        return Plan.newBuilder(plan).setSteps(steps).build();
    }

    /** Only these steps, after which the model is planned again. */
    static Plan first(List<Step> steps, Plan plan) {
        return Plan.newBuilder(plan).setSteps(steps).setContinues(true).build();
    }

    static Step withArguments(Step step, Map<String, String> more) {
        Map<String, String> arguments = new TreeMap<>(more);
        arguments.putAll(step.getArguments());
        return Step.newBuilder(step).setArguments(arguments).build();
    }

    static Plan noting(Plan plan, String note) {
        Set<String> notes = new LinkedHashSet<>(plan.getNotes());
        notes.add(note);
        return Plan.newBuilder(plan).setNotes(List.copyOf(notes)).build();
    }

    /** The relations that no other changeset may use while this one runs. */
    public static Set<RelationName> written(Changeset changeset) {
        Set<RelationName> written = new LinkedHashSet<>(List.of(changeset.getRelation()));
        written.addAll(changeset.getPlan().getCompanions());
        written.addAll(changeset.getPlan().getAlters());
        return written;
    }
}
