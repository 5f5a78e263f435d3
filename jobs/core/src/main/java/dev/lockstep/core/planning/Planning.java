package dev.lockstep.core.planning;

import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.model.Dependencies;
import dev.lockstep.core.model.Marks;
import dev.lockstep.core.model.Names;
import dev.lockstep.core.state.OpenDeployment;
import dev.lockstep.core.state.Work;
import dev.lockstep.core.warehouse.Planner;
import dev.lockstep.core.warehouse.Task;
import dev.lockstep.events.Changeset;
import dev.lockstep.events.Command;
import dev.lockstep.events.DeploymentOptions;
import dev.lockstep.events.Mark;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.ObservedRelation;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Plan;
import dev.lockstep.events.Planned;
import dev.lockstep.events.Purpose;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.Situation;
import dev.lockstep.events.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Makes a model's next changeset: the warehouse planner's plan, with what is the same on every warehouse around it
 * (ownership, approval, hooks and later tests). It is pure, and a replay calls it again with the recorded facts.
 */
public final class Planning {
    private final Planner planner;
    private final OpenDeployment deployment;
    private final Work work;
    private final Lookup lookup;
    private final Circumstances circumstances;
    private boolean released;

    /**
     * What a plan depends on besides the deployment, the work so far and the catalog.
     *
     * @param model null for the dropping of a relation, and for a project's hooks
     * @param preview true to put hooks and the model's own steps in one plan, since none of them will run
     */
    public record Circumstances(
            @Nullable ModelDefinition model,
            String claim,
            Situation situation,
            @Nullable String failure,
            boolean preview,
            boolean provisional) {}

    private Planning(
            Planner planner, OpenDeployment deployment, Work work, Lookup lookup, Circumstances circumstances) {
        this.planner = planner;
        this.deployment = deployment;
        this.work = work;
        this.lookup = lookup;
        this.circumstances = circumstances;
    }

    /**
     * Throws {@link Unknown} for a fact that is missing, and {@link BadInput} for a model that fails.
     *
     * @param purpose {@code ABANDON} after a failure or a cancel
     */
    public static Planned next(
            Planner planner,
            OpenDeployment deployment,
            Work work,
            Facts facts,
            Circumstances circumstances,
            Purpose purpose) {
        return new Planning(planner, deployment, work, new Lookup(facts), circumstances).planned(purpose);
    }

    private Planned planned(Purpose purpose) {
        RelationName relation = work.model().getRelation();
        ModelDefinition model = circumstances.model();
        Plan plan;
        if (model != null) {
            plan = purpose == Purpose.ABANDON ? planner.abandon(task(model), lookup) : deploy(model);
        } else if (purpose == Purpose.ABANDON) {
            plan = Plans.of(Outcome.UNCHANGED, "nothing was staged", List.of());
        } else {
            plan = work.drops() ? drop(relation) : projectHooks();
        }
        plan = Portions.next(plan, work.milestones(), circumstances.preview());
        if (!plan.getSteps().isEmpty() && !circumstances.situation().getSchemaExists() && purpose == Purpose.DEPLOY) {
            plan = Plans.around(List.of(planner.createSchema(Names.schemaOf(relation), relation)), plan, List.of());
        }
        return new Planned(changeset(plan), purpose, released, circumstances.failure());
    }

    private Changeset changeset(Plan plan) {
        return new Changeset(
                work.nextChangeset(),
                deployment.id(),
                work.model().getName(),
                work.model().getRelation(),
                work.model().getDefinition(),
                planner.version(),
                circumstances.situation(),
                lookup.basis(),
                plan);
    }

    private Plan drop(RelationName relation) {
        if (checkOwner(relation)
                && lookup.relation(relation).flatMap(Marks::own).isEmpty()) {
            return Plans.of(Outcome.UNCHANGED, "it no longer has this project's mark, so it is left alone", List.of());
        }
        return planner.drop(relation, lookup);
    }

    private Plan projectHooks() {
        String moment = work.model().getName();
        DeploymentOptions options = deployment.options();
        List<String> hooks = moment.equals(OpenDeployment.START) ? options.getOnRunStart() : options.getOnRunEnd();
        return Plans.of(
                Outcome.REFRESHED,
                "the project's hooks",
                Surrounding.ofProject(planner, work.model(), hooks, work.milestones()));
    }

    private Plan deploy(ModelDefinition model) {
        if (model.getRefusal() != null) {
            throw new BadInput(model.getRefusal());
        }
        boolean exists = checkOwner(model.getRelation());
        Task task = task(model);
        Plan plan;
        try {
            plan = withFormerMoments(task).orElseGet(() -> planner.plan(task, lookup));
        } catch (BadInput e) {
            // A pre-hook may make what the query reads.
            List<Step> hooks = around(model, false).preHooks();
            if (exists || hooks.isEmpty() || !lookup.refused()) {
                throw e;
            }
            around(model, false).check();
            return Plans.first(hooks, Plans.of(Outcome.CREATED, "the relation does not exist", List.of()));
        }
        if (circumstances.situation().getSpent()) {
            plan = Plans.noting(plan, Plans.FROZEN);
        }
        if (plan.getHold() != null && !release(plan)) {
            return plan;
        }
        return decorate(plan, task);
    }

    /** Present when a view differs only in when it was compiled. A run gives it the new values, as dbt does. */
    private Optional<Plan> withFormerMoments(Task task) {
        if (task.options().getCommand() == Command.RUN || task.options().getFullRefresh()) {
            return Optional.empty();
        }
        return Moments.asStored(task.model(), lookup)
                .map(former -> planner.plan(task(former), lookup))
                .filter(plan -> plan.getOutcome() == Outcome.UNCHANGED || plan.getOutcome() == Outcome.ADOPTED);
    }

    private boolean release(Plan plan) {
        released = !plan.getSteps().isEmpty()
                && (work.released().filter(hold -> hold.equals(plan.getHold())).isPresent()
                        || deployment
                                .approved(work.model().getRelation())
                                .filter(Work.terms(changeset(plan))::equals)
                                .isPresent());
        return released;
    }

    private Plan decorate(Plan plan, Task task) {
        Outcome outcome = work.headline().orElse(plan).getOutcome();
        boolean runs = runs(task, outcome, plan);
        Surrounding around = around(task.model(), outcome == Outcome.REFRESHED || outcome == Outcome.ALTERED);
        if (runs) {
            around.check();
        }
        List<Step> before = runs ? around.preHooks() : List.of();
        if (!before.isEmpty() && !circumstances.preview()) {
            // Hooks can change anything, so the model is planned again once they have run.
            return Plans.first(before, plan);
        }
        List<Step> after = new ArrayList<>();
        if (!plan.getContinues() || circumstances.preview()) {
            if (runs) {
                after.addAll(around.postHooks());
            }
            if (task.options().getTest() && (runs || rowsMayDiffer(task.model()))) {
                after.addAll(around.tests());
            }
        }
        return Plans.around(before, plan, after);
    }

    private Surrounding around(ModelDefinition model, boolean incremental) {
        return new Surrounding(planner, model, incremental, work.milestones());
    }

    /** A hook that deletes rows for the model to insert again must not run when only a comment is changed. */
    private static boolean runs(Task task, Outcome outcome, Plan latest) {
        return switch (outcome) {
            case CREATED, REBUILT -> true;
            case REFRESHED -> !heldBack(task, latest);
            case ALTERED ->
                !heldBack(task, latest)
                        && (task.options().getCommand() == Command.RUN
                                || !Set.of("table", "incremental")
                                        .contains(task.model().getMaterialized()));
            case UNCHANGED, ADOPTED, DROPPED, HELD, FAILED, SKIPPED -> false;
        };
    }

    /**
     * Whether frozen SQL may not run, or the plan only clears up and has yet to ask. Once a pre-hook has run, a planner
     * takes the table's last write for the hook's, and would let the SQL run.
     */
    private static boolean heldBack(Task task, Plan plan) {
        return task.model().getFrozenAt() != null
                && (plan.getNotes().contains(Plans.FROZEN)
                        || (plan.getContinues() && plan.getOutcome() == Outcome.ALTERED));
    }

    /** Whether the later tests of a model that does not run could come out otherwise than when they last passed. */
    private boolean rowsMayDiffer(ModelDefinition model) {
        return deployment.options().getCommand() == Command.RUN
                || !circumstances.situation().getProven()
                || circumstances.situation().getUpstreamChanged()
                || Dependencies.ofTests(model).stream()
                        .filter(work.model().getAfter()::contains)
                        .flatMap(read -> deployment.work(read).flatMap(Work::finished).stream())
                        .anyMatch(read -> read.getResult().getOutcome() != Outcome.UNCHANGED);
    }

    /** Returns whether the relation exists. */
    private boolean checkOwner(RelationName relation) {
        Optional<ObservedRelation> observed = lookup.relation(relation);
        observed.flatMap(Marks::own).map(Mark::getProject).ifPresent(owner -> {
            if (!owner.equals(deployment.project())) {
                throw new BadInput(Names.of(relation) + " belongs to the project " + owner + ", and the project "
                        + deployment.project() + " claims it too; give one of them another alias or schema");
            }
        });
        return observed.isPresent();
    }

    private Task task(ModelDefinition model) {
        DeploymentOptions options = circumstances.situation().getSpent()
                ? DeploymentOptions.newBuilder(deployment.options())
                        .setCommand(Command.APPLY)
                        .build()
                : deployment.options();
        // Frozen SQL makes the same build in every deployment, so that even a new log can see from a mark that it ran.
        String build = model.getFrozenAt() == null || options.getFullRefresh()
                ? work.build()
                : Work.build(model.getFrozenAt().toString(), model.getRelation());
        return new Task(
                model,
                deployment.project(),
                options,
                build,
                circumstances.situation().getParents(),
                circumstances.claim(),
                work.round(),
                work.milestones(),
                circumstances.provisional(),
                circumstances.situation().getUpstreamChanged());
    }
}
