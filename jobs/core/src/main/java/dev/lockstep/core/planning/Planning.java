package dev.lockstep.core.planning;

import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.model.Hooks;
import dev.lockstep.core.model.Limits;
import dev.lockstep.core.model.Marks;
import dev.lockstep.core.model.Names;
import dev.lockstep.core.sql.RowTest;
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
        if (plan.getSteps().stream().mapToLong(step -> step.getSql().length()).sum() > Limits.RECORD_BYTES / 3) {
            throw new BadInput("its statements are too long to be logged");
        }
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
                Hooks.steps(work.model().getRelation(), moment + " hook", hooks, work.milestones()));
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
            List<Step> hooks = Hooks.before(model, false, work.milestones());
            if (exists || hooks.isEmpty() || !lookup.refused()) {
                throw e;
            }
            return first(hooks, Plans.of(Outcome.CREATED, "the relation does not exist", List.of()));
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
        ModelDefinition model = task.model();
        Outcome outcome = work.headline().orElse(plan).getOutcome();
        boolean runs = runs(task, outcome);
        boolean incremental = outcome == Outcome.REFRESHED || outcome == Outcome.ALTERED;
        List<Step> before = runs ? Hooks.before(model, incremental, work.milestones()) : List.of();
        if (!before.isEmpty() && !circumstances.preview()) {
            return first(before, plan);
        }
        List<Step> after = new ArrayList<>();
        if (!plan.getContinues() || circumstances.preview()) {
            if (runs) {
                after.addAll(Hooks.after(model, incremental, work.milestones()));
            }
            if (task.options().getTest() && (runs || !circumstances.situation().getProven())) {
                after.addAll(RowTest.afterwards(model, work.milestones()));
            }
        }
        return Plans.around(before, plan, after);
    }

    /** A hook that deletes rows for the model to insert again must not run when only a comment is changed. */
    private static boolean runs(Task task, Outcome outcome) {
        return switch (outcome) {
            case CREATED, REBUILT, REFRESHED -> true;
            case ALTERED ->
                task.options().getCommand() == Command.RUN
                        || !Set.of("table", "incremental").contains(task.model().getMaterialized());
            case UNCHANGED, ADOPTED, DROPPED, HELD, FAILED, SKIPPED -> false;
        };
    }

    /** Hooks can change anything, so the model is planned again once they have run. */
    private static Plan first(List<Step> hooks, Plan plan) {
        return Plan.newBuilder(plan).setSteps(hooks).setContinues(true).build();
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
