package dev.lockstep.clickhouse.materialization;

import dev.lockstep.clickhouse.catalog.Definitions;
import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.clickhouse.model.Views;
import dev.lockstep.clickhouse.model.Views.Branch;
import dev.lockstep.clickhouse.plan.Attachments;
import dev.lockstep.clickhouse.plan.Draft;
import dev.lockstep.clickhouse.plan.Receipts;
import dev.lockstep.clickhouse.plan.Subject;
import dev.lockstep.events.Mark;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Plan;
import dev.lockstep.events.RelationName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiPredicate;

/** Gives each branch of a model with an explicit target its view, and has them planned one at a time. */
record ExplicitBranches(Subject subject, Views views) {
    Plan plan() {
        Draft draft = subject.draft();
        draft.companions(views.names());
        Branch first = views.branches().get(0);
        Optional<Stored> existing = subject.existing();
        List<Stored> own = new ArrayList<>(existing.stream().toList());
        own.addAll(Attachments.companions(draft, subject.name()));
        boolean single = views.branches().size() == 1
                && own.stream().allMatch(view -> view.identity().equals(subject.name()));
        if (single
                || existing.filter(view -> !ExplicitTargetPlanner.suits(views, view))
                        .isPresent()) {
            return plan(first);
        }
        draft.stored(views.target()).ifPresent(table -> arrange(own, table));
        if (draft.hasSteps()) {
            return continuing(
                    draft.plan(Outcome.ALTERED, draft.summary(), subject.task().build()));
        }
        for (Branch branch : views.branches().subList(1, views.branches().size())) {
            requireFree(branch, own);
            if (draft.stored(branch.view()).isEmpty()) {
                draft.change("view", branch.view().getName(), null, branch.query());
            }
            Plan plan = plan(branch);
            if (draft.hasSteps() || plan.getHold() != null) {
                return continuing(plan);
            }
        }
        return plan(first);
    }

    private Plan plan(Branch branch) {
        return new ExplicitTargetPlanner(subject.at(branch.view()), views.only(branch)).plan();
    }

    private Plan continuing(Plan plan) {
        Plan.Builder next = Plan.newBuilder(plan).setContinues(true);
        if (subject.existing().isPresent() && plan.getOutcome() == Outcome.CREATED) {
            next.setOutcome(Outcome.ALTERED).setReason(subject.draft().summary());
        }
        return next.build();
    }

    private void requireFree(Branch branch, List<Stored> own) {
        Draft draft = subject.draft();
        boolean taken = draft.stored(branch.view())
                .filter(view -> !own.contains(view) && !ExplicitTargetPlanner.suits(views, view))
                .isPresent();
        if (taken || draft.catalog().model(branch.view()).isPresent()) {
            throw subject.spec().nameTaken(branch.view());
        }
    }

    /** Drops the views that no branch has, and renames the others for their branches. */
    private void arrange(List<Stored> own, Stored table) {
        Draft draft = subject.draft();
        Map<Stored, Branch> paired = new HashMap<>();
        List<Branch> missing = new ArrayList<>(views.branches());
        Feeding feeding = new Feeding(subject, views);
        pair(own, missing, paired, (view, branch) -> view.identity().equals(branch.identity()));
        pair(own, missing, paired, (view, branch) -> feeding.sameQuery(branch, view));
        List<RelationName> added = new ArrayList<>();
        List<RelationName> removed = new ArrayList<>();
        paired.forEach((view, branch) -> {
            if (!view.identity().equals(branch.identity())) {
                added.add(branch.identity());
                removed.add(view.identity());
            }
        });
        if (!added.isEmpty()) {
            new Receipts(draft, table).record(added, removed);
        }
        own.stream().filter(view -> !paired.containsKey(view)).forEach(view -> feeding.dropBranch(view, missing));
        // The view with the model's name comes first, and so makes way.
        for (Stored view : own) {
            Branch branch = paired.get(view);
            if (branch != null
                    && !(view.name().equals(branch.view()) && view.identity().equals(branch.identity()))) {
                rename(view, branch, feeding);
            }
        }
    }

    private static void pair(
            List<Stored> own, List<Branch> missing, Map<Stored, Branch> paired, BiPredicate<Stored, Branch> same) {
        for (Stored view : own) {
            missing.stream()
                    .filter(branch -> !paired.containsKey(view) && same.test(view, branch))
                    .findFirst()
                    .ifPresent(branch -> {
                        paired.put(view, branch);
                        missing.remove(branch);
                    });
        }
    }

    private void rename(Stored view, Branch branch, Feeding feeding) {
        Draft draft = subject.draft();
        draft.change(
                "name of view", "", view.identity().getName(), branch.identity().getName());
        if (!view.name().equals(branch.view())) {
            draft.rename(view.name(), branch.view());
        }
        Mark mark = Mark.newBuilder(
                        Objects.requireNonNullElseGet(view.observed().getMark(), () -> feeding.mark(branch)))
                .setRelation(branch.view())
                .setModel(subject.name())
                .build();
        draft.ddl(
                branch.view(),
                Draft.commenting(branch.view(), Definitions.comment(view.description(), Feeding.naming(mark, branch))));
    }
}
