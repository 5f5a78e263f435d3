package dev.lockstep.core.simulation;

import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.model.Config;
import dev.lockstep.core.model.Marks;
import dev.lockstep.core.model.Names;
import dev.lockstep.core.planning.Plans;
import dev.lockstep.core.testing.Models;
import dev.lockstep.core.warehouse.Catalog;
import dev.lockstep.core.warehouse.Planner;
import dev.lockstep.core.warehouse.Task;
import dev.lockstep.events.Command;
import dev.lockstep.events.Lane;
import dev.lockstep.events.Mark;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.ObservedRelation;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Plan;
import dev.lockstep.events.Probe;
import dev.lockstep.events.Recovery;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.SchemaName;
import dev.lockstep.events.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The planner of {@link ToyWarehouse}. A model's SQL is its version number. Tables and views are built aside and
 * swapped in; an incremental appends one batch per run, with a statement that is not safe to repeat.
 */
public final class ToyPlanner implements Planner {
    @Override
    public String version() {
        return "toy-2";
    }

    @Override
    public List<RelationName> validate(ModelDefinition model) {
        if (!model.getSql().matches("\\d+")) {
            throw new BadInput(Names.of(model) + ": its SQL is not a version");
        }
        return List.of();
    }

    @Override
    public Plan plan(Task task, Catalog catalog) {
        ModelDefinition model = task.model();
        RelationName relation = model.getRelation();
        Optional<ObservedRelation> observed = catalog.relation(relation);
        Optional<Mark> mark = observed.flatMap(Marks::own);
        List<Step> steps = new ArrayList<>(leftovers(relation, catalog));
        Plan.Builder plan = Plan.newBuilder()
                .setSteps(steps)
                .setBuild(mark.map(Mark::getBuild).orElse(""));
        boolean appends = model.getMaterialized().equals("incremental");
        boolean passes = appends || model.getMaterialized().equals("view");
        boolean run = task.options().getCommand() == Command.RUN;
        boolean current = mark.filter(found -> found.getDefinition().equals(model.getSql())
                                && (passes || found.getParents().equals(task.parents())))
                        .isPresent()
                && !observed.orElseThrow().getAttributes().containsKey("tampered");
        if (current
                && appends
                && run
                && !task.milestones().contains("append")
                && !mark.get().getBuild().equals(task.build())) {
            steps.add(step(
                    "append", relation, relation, Lane.DATA, Recovery.REPORT, Map.of("batch", task.build()), "append"));
            return plan.setOutcome(Outcome.REFRESHED).setReason("run").build();
        }
        if (current && (!run || passes || mark.get().getBuild().equals(task.build()))) {
            return plan.setOutcome(Outcome.UNCHANGED).setReason("unchanged").build();
        }
        if (catalog.ask(new Probe("columns", model.getSql(), Map.of())).getError() != null) {
            throw new BadInput("its query is wrong");
        }
        if (Config.of(model).flag("blocked", false)) {
            return Plan.newBuilder()
                    .setOutcome(Outcome.REBUILT)
                    .setReason("it differs")
                    .setHold("there is no safe way")
                    .build();
        }
        RelationName stage = Names.beside(relation, relation.getName() + ToyWarehouse.STAGE + task.claim());
        Mark next = new Mark(
                relation, relation, task.project(), model.getSql(), task.build(), task.parents(), true, Map.of());
        Config config = Config.of(model);
        // What it alters is not among what a deployment inspects first, so it has to be looked up.
        String saw = config.list("alters").stream()
                .flatMap(name -> catalog.relation(Models.relation(name)).stream())
                .map(found -> found.getMark().getDefinition())
                .findFirst()
                .orElse(model.getSql());
        Map<String, String> arguments =
                Map.of("mark", Marks.format(next), "fails", config.text("fails").orElse(""), "saw", saw);
        steps.add(step("stage", relation, stage, Lane.DATA, Recovery.REPEAT, arguments, null));
        steps.add(step("swap", relation, stage, Lane.DDL, Recovery.REPLAN, arguments, null));
        steps.add(step("drop", relation, stage, Lane.DDL, Recovery.REPEAT, Map.of(), null));
        boolean edited = mark.filter(found -> !found.getDefinition().equals(model.getSql()))
                .isPresent();
        return plan.setOutcome(observed.isEmpty() ? Outcome.CREATED : current ? Outcome.REFRESHED : Outcome.REBUILT)
                .setReason("version " + model.getSql())
                .setBuild(task.build())
                .setAlters(config.list("alters").stream().map(Models::relation).toList())
                .setHold(edited && config.flag("precious", false) ? "rows would be lost" : null)
                .build();
    }

    @Override
    public Plan abandon(Task task, Catalog catalog) {
        return Plans.of(Outcome.UNCHANGED, "clean up", leftovers(task.model().getRelation(), catalog));
    }

    @Override
    public Plan drop(RelationName relation, Catalog catalog) {
        List<Step> steps = new ArrayList<>(leftovers(relation, catalog));
        catalog.relation(relation)
                .ifPresent(found ->
                        steps.add(step("drop", relation, relation, Lane.DDL, Recovery.REPEAT, Map.of(), null)));
        return Plans.of(Outcome.DROPPED, "its model is gone", steps);
    }

    @Override
    public Step createSchema(SchemaName schema, RelationName relation) {
        return step("schema", relation, relation, Lane.DDL, Recovery.REPEAT, Map.of(), null);
    }

    private static List<Step> leftovers(RelationName relation, Catalog catalog) {
        return catalog.linkedTo(relation).stream()
                .map(stage -> step("drop", relation, stage.getName(), Lane.DDL, Recovery.REPEAT, Map.of(), null))
                .toList();
    }

    private static Step step(
            String action,
            RelationName model,
            RelationName subject,
            Lane lane,
            Recovery recovery,
            Map<String, String> more,
            String milestone) {
        Map<String, String> arguments = new TreeMap<>(more);
        arguments.put("subject", subject.getName());
        return new Step(action + " " + Names.of(subject), model, lane, recovery, true, action, arguments, milestone);
    }
}
