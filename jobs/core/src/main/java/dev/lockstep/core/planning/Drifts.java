package dev.lockstep.core.planning;

import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.model.Config;
import dev.lockstep.core.model.Limits;
import dev.lockstep.core.model.Marks;
import dev.lockstep.core.state.Desires;
import dev.lockstep.core.state.Work;
import dev.lockstep.core.warehouse.Planner;
import dev.lockstep.core.warehouse.Task;
import dev.lockstep.events.DeploymentOptions;
import dev.lockstep.events.Drift;
import dev.lockstep.events.Mark;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.ObservedRelation;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Plan;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.Severity;
import dev.lockstep.state.Desired;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Judges whether a relation still matches the model that it was last made from. */
public final class Drifts {
    /** The attribute in which a warehouse reports that a relation's own background work, such as a refresh, fails. */
    public static final String FAILING = "failing";

    /** A plan that leaves a table's columns unlike its query's has a note that names this setting. */
    private static final String TOLERANCE = "on_schema_change";

    private Drifts() {}

    /** Throws {@link Unknown} for a fact that is missing. */
    public static Drift of(
            Planner planner, Desired desired, ModelDefinition model, List<RelationName> owned, Facts facts) {
        Lookup lookup = new Lookup(facts);
        Optional<ObservedRelation> observed = lookup.relation(model.getRelation());
        Optional<String> failing = owned.stream()
                .flatMap(name -> lookup.relation(name).stream())
                .flatMap(relation -> Stream.ofNullable(relation.getAttributes().get(FAILING)))
                .findFirst();
        Drift.Builder drift = Drift.newBuilder().setModel(model.getName()).setRelation(model.getRelation());
        if (failing.isPresent()) {
            return drift.setReason("it has begun to fail: " + failing.get()).build();
        }
        try {
            Plan plan = owned.stream().allMatch(lookup::untouched)
                    ? Plans.of(Outcome.UNCHANGED, "", List.of())
                    : planner.plan(task(desired, Moments.asStored(model, lookup).orElse(model), observed), lookup);
            Optional<String> tolerated = plan.getNotes().stream()
                    .filter(note -> note.contains(TOLERANCE))
                    .findFirst();
            if (plan.getChanges().isEmpty() && tolerated.isPresent()) {
                return drift.setReason("its columns differ from its query's; " + tolerated.get())
                        .build();
            }
            if (plan.getOutcome() == Outcome.UNCHANGED) {
                return drift.setDrifted(false)
                        .setReason("it matches its model again")
                        .build();
            }
            boolean harmless = plan.getHold() == null && plan.getSeverity() != Severity.DESTRUCTIVE;
            return drift.setReason(observed.isEmpty() ? "the relation is gone" : differs(plan.getReason()))
                    .setChanges(plan.getChanges())
                    .setRepairing(harmless && repairs(model) && Desires.settled(desired))
                    .build();
        } catch (BadInput e) {
            return drift.setReason(Limits.message(String.valueOf(e.getMessage())))
                    .build();
        }
    }

    /** A plan's reason leads back to the model, so alone it would read as the opposite of what was done by hand. */
    public static String differs(String planned) {
        return "it differs from its model; to match again: " + planned;
    }

    /** Reads {@code on_drift}. */
    public static boolean repairs(ModelDefinition model) {
        if (!model.getConfig().containsKey("on_drift")) {
            return false;
        }
        Config config = Config.of(model);
        String choice = config.text("on_drift").orElse("report");
        if (!choice.equals("report") && !choice.equals("repair")) {
            throw config.invalid("on_drift", "must be report or repair");
        }
        return choice.equals("repair");
    }

    /** A parent that Lockstep has rebuilt since is no outside change, so the mark's own parents are taken as current. */
    private static Task task(Desired desired, ModelDefinition model, Optional<ObservedRelation> observed) {
        return new Task(
                model,
                desired.getProject(),
                DeploymentOptions.newBuilder().setTest(false).build(),
                Work.build("drift", model.getRelation()),
                observed.flatMap(Marks::own).map(Mark::getParents).orElse(""),
                "00000000",
                0,
                Set.of(),
                false,
                false);
    }
}
