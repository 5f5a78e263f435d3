package dev.lockstep.core.warehouse;

import dev.lockstep.events.DeploymentOptions;
import dev.lockstep.events.ModelDefinition;
import java.util.Set;

/**
 * One model's part in a deployment.
 *
 * @param build the id for contents made by this task. It stays the same across owners, so a mark that has it shows
 *     that this very task got that far. A plan that leaves children valid keeps the mark's build instead
 * @param parents the hash of the parents' builds now, looking through views. A mark with another one is stale
 * @param claim the owner's claim, eight hex digits, for the names of staging relations
 * @param round how many changesets this task has had before
 * @param milestones those of this task's steps that are known to be done
 * @param provisional true in a preview when something upstream is not built yet, so that probes may fail or be out of
 *     date. The planner then gives its best guess, not an error
 * @param upstreamChanged whether this deployment has given a parent, or something above a parent view, new contents. An
 *     unmarked relation is then stale, however right its shape
 */
public record Task(
        ModelDefinition model,
        String project,
        DeploymentOptions options,
        String build,
        String parents,
        String claim,
        int round,
        Set<String> milestones,
        boolean provisional,
        boolean upstreamChanged) {
    /** Whether one of the model's pre-hooks has run, which may have written to its relation. */
    public boolean hooked() {
        return milestones.stream().anyMatch(milestone -> milestone.startsWith("pre-hook"));
    }
}
