package dev.lockstep.core.planning;

import dev.lockstep.core.model.Hooks;
import dev.lockstep.core.sql.RowTest;
import dev.lockstep.core.warehouse.Planner;
import dev.lockstep.events.AdmittedModel;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.Step;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The steps around a model's own: its hooks and its later tests. dbt runs a model in one session, so each step gets what
 * the hooks before it have set up.
 *
 * @param incremental whether to take the hooks of an incremental run
 * @param done the milestones of the steps to leave out
 */
record Surrounding(Planner planner, ModelDefinition model, boolean incremental, Set<String> done) {
    /** The hooks of {@code on-run-start} or {@code on-run-end}, whose session reaches no model. */
    static List<Step> ofProject(Planner planner, AdmittedModel moment, List<String> hooks, Set<String> done) {
        ModelDefinition owner = ModelDefinition.newBuilder()
                .setName(moment.getName())
                .setRelation(moment.getRelation())
                .setMaterialized("")
                .setSql("")
                .setPreHooks(hooks)
                .build();
        Surrounding project = new Surrounding(planner, owner, false, done);
        project.check();
        return project.hooks(moment.getName() + " hook", List.of(), hooks);
    }

    /** Throws for a hook that cannot be honoured, so that the model fails before anything has run. */
    void check() {
        Map<String, String> unused = session(Hooks.pre(model, incremental), Hooks.post(model, incremental));
    }

    List<Step> preHooks() {
        return hooks("pre-hook", List.of(), Hooks.pre(model, incremental));
    }

    List<Step> postHooks() {
        return hooks("post-hook", Hooks.pre(model, incremental), Hooks.post(model, incremental));
    }

    /** They get the model's own session, as the tests before publishing do. */
    List<Step> tests() {
        List<Step> tests = RowTest.afterwards(model, done);
        Map<String, String> session =
                tests.isEmpty() ? Map.of() : planner.session(incremental ? Hooks.advancing(model) : model);
        return tests.stream().map(test -> Plans.withArguments(test, session)).toList();
    }

    private List<Step> hooks(String kind, List<String> ahead, List<String> hooks) {
        return Hooks.steps(model.getRelation(), kind, hooks, done, earlier -> session(ahead, earlier));
    }

    /** Without the config, as {@code sql_header} and {@code query_settings} belong to the model's query alone. */
    private Map<String, String> session(List<String> first, List<String> then) {
        List<String> hooks = Stream.concat(first.stream(), then.stream()).toList();
        return hooks.isEmpty()
                ? Map.of()
                : planner.session(ModelDefinition.newBuilder(model)
                        .setPreHooks(hooks)
                        .setConfig(Map.of())
                        .build());
    }
}
