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
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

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
        Feeding feeding = new Feeding(subject, views);
        Pairing pairing = new Pairing(feeding, own);
        if (pairing.renames()) {
            new Receipts(subject.draft(), table).record(pairing.after(), pairing.before());
        }
        pairing.arrange();
        pairing.present().forEach((branch, view) -> {
            if (!view.name().equals(branch.view()) || !view.identity().equals(branch.identity())) {
                remark(view, branch, feeding);
            }
        });
    }

    private void remark(Stored view, Branch branch, Feeding feeding) {
        Draft draft = subject.draft();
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
