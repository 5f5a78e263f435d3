package dev.lockstep.core.warehouse;

import dev.lockstep.core.model.BadInput;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.Plan;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.SchemaName;
import dev.lockstep.events.Step;
import java.util.List;
import java.util.Map;

/**
 * Decides what a warehouse must do. Every method is pure: no clock, no randomness, no I/O, no memory.
 *
 * <p>Recovery is planning. After a crash the new owner settles the step that was running, inspects, and plans the model
 * again, as does a pipeline with an empty log. So a planner must make sense of each state that its own steps pass
 * through, and clear away or take over the staging of other claims before it publishes anything.
 */
public interface Planner {
    /** Changes whenever the same input may give another plan. */
    String version();

    /**
     * Checks all that can be checked without the warehouse, before anything is deployed.
     *
     * @return the relations that should be ready before this model, besides its parents. One that closes a cycle is ignored
     * @throws BadInput naming the model and what is wrong
     */
    List<RelationName> validate(ModelDefinition model);

    /** More relations that each model should wait for, where that takes several models to see. Cycles are ignored. */
    default Map<RelationName, List<RelationName>> order(List<ModelDefinition> selected) {
        return Map.of();
    }

    /**
     * Plans one model. A plan with no steps and no hold writes nothing.
     *
     * @throws BadInput to fail the model with that message
     */
    Plan plan(Task task, Catalog catalog);

    /**
     * The arguments that give a step the session which the model's pre-hooks and config set up. The core asks for them
     * for each hook and each later test, with the hooks that come before it as the pre-hooks.
     *
     * @throws BadInput for a hook whose effect on its session cannot be carried over
     */
    default Map<String, String> session(ModelDefinition model) {
        return Map.of();
    }

    /** After a failure or a cancel: plans the removal of staging, and whatever else leaves the warehouse in order. */
    Plan abandon(Task task, Catalog catalog);

    /** Plans the removal of a relation whose model is gone, with its companions. */
    Plan drop(RelationName relation, Catalog catalog);

    /** The core puts this ahead of the first plan that needs a missing schema. {@code relation} is that plan's. */
    Step createSchema(SchemaName schema, RelationName relation);
}
