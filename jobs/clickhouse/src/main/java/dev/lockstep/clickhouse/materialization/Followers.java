package dev.lockstep.clickhouse.materialization;

import dev.lockstep.clickhouse.catalog.Details;
import dev.lockstep.clickhouse.catalog.Staging;
import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.clickhouse.catchup.Backfill;
import dev.lockstep.clickhouse.catchup.Load;
import dev.lockstep.clickhouse.model.Spec;
import dev.lockstep.clickhouse.model.Views;
import dev.lockstep.clickhouse.model.Views.Branch;
import dev.lockstep.clickhouse.plan.Attachments;
import dev.lockstep.clickhouse.plan.Comparison;
import dev.lockstep.clickhouse.plan.Draft;
import dev.lockstep.clickhouse.plan.Subject;
import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.model.Hooks;
import dev.lockstep.core.model.Names;
import dev.lockstep.core.warehouse.Catalog;
import dev.lockstep.core.warehouse.Task;
import dev.lockstep.events.Command;
import dev.lockstep.events.Mark;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.RelationName;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Brings other models of the deployment into a catch-up under live inserts: those that read the same sources, so that
 * each source is altered once, and those further down a chain, whose sources would otherwise be live too. Their own
 * plans then find them built.
 */
record Followers(Subject leader, Backfill backfill, Attaching attaching) {
    /** Returns those that it has brought in. */
    List<Subject> join() {
        List<Subject> followers = new ArrayList<>();
        List<RelationName> live = backfill.liveSources();
        if (live.isEmpty()) {
            return followers;
        }
        Draft draft = leader.draft();
        Map<RelationName, String> queries = new LinkedHashMap<>();
        Set<RelationName> built = queries.keySet();
        Deque<RelationName> open = new ArrayDeque<>(live);
        if (!Views.of(leader.task().model()).orElseThrow().explicit()) {
            queries.put(leader.name(), leader.spec().sql());
            open.add(leader.name());
        }

        while (!open.isEmpty()) {
            for (ModelDefinition child : draft.catalog().children(open.pop())) {
                Optional<Views> views = Views.of(child);
                if (views.isEmpty() || built.contains(child.getRelation())) {
                    continue;
                }
                Task task = leader.task();
                Subject follower = follower(child);
                if (views.get().explicit()) {
                    attach(
                            child.equals(task.model()) ? new Subject(task, follower.spec(), draft) : follower,
                            views.get(),
                            built);
                    continue;
                }
                String query = follower.spec().sql();
                for (RelationName source : views.get().sources()) {
                    if (built.contains(source)) {
                        query = follower.spec().select(query).reading(source, "(" + queries.get(source) + ")");
                    }
                }
                if (!attaching.cascades()
                        && fits(follower, views.get(), built)
                        && due(follower, views.get(), built)
                        && sound(follower, query)) {
                    followers.add(follower);
                    backfill.share(load(follower, views.get(), built));
                    draft.note("it shares its catch-up with " + Names.of(child.getRelation()));
                    queries.put(child.getRelation(), query);
                    open.add(child.getRelation());
                }
            }
        }
        return followers;
    }

    /** Brings in the new views of a model with an explicit target, which may be the leader's other branches. */
    private void attach(Subject follower, Views views, Set<RelationName> built) {
        Draft draft = leader.draft();
        boolean own = follower.task().equals(leader.task());
        Optional<Stored> table = draft.stored(views.target());
        if (table.isEmpty()
                || built.contains(views.target())
                // The leader's tests judge all that is staged for its target.
                || !(attaching.has(views.target()) ? own || leader.tests().isEmpty() : settled(table.get()))
                || !(own
                        || (follower.existing().isEmpty()
                                && Attachments.companions(draft, follower.name())
                                        .isEmpty()))) {
            return;
        }
        for (Branch branch : views.branches()) {
            Subject view = follower.at(branch.view());
            Views alone = views.only(branch);
            if (!attaching.connects(branch.view())
                    && fits(view, alone, Set.of())
                    && new ExplicitTargetPlanner(view, alone).onlyCatchesUp(table.get())) {
                Feeding feeding = new Feeding(view, alone);
                Mark mark = Details.with(
                        feeding.mark(branch),
                        Details.BUILT,
                        own || !view.name().equals(follower.name()) ? "" : "first");
                backfill.share(attaching.add(
                        feeding, branch, mark, table.get(), table.get().mark()));
                draft.note("it shares its catch-up with " + Names.of(branch.view()));
            }
        }
    }

    /** Whether a table can take a view now: nothing is under way on it, its model would not rebuild it, and no view waits to read it. */
    private boolean settled(Stored table) {
        Draft draft = leader.draft();
        Catalog catalog = draft.catalog();
        Task task = leader.task();
        boolean stays = catalog.model(table.name())
                .map(model -> model.getMaterialized().equals(Stored.TABLE)
                        && !task.options().getFullRefresh()
                        && table.mark()
                                .map(Mark::getDefinition)
                                .equals(Optional.of(new TablePlanner(follower(model)).definition()))
                        && (!draft.writers(table.name()).isEmpty()
                                || (task.options().getCommand() == Command.APPLY
                                        && model.getParents().stream()
                                                .allMatch(parent ->
                                                        catalog.model(parent).isEmpty()))))
                .orElse(true);
        return stays
                && table.is(Stored.TABLE)
                && !table.pending()
                && !attaching.cascades()
                && !busy(table.name())
                && draft.readers(table.name()).isEmpty()
                && catalog.children(table.name()).stream()
                        .flatMap(child -> Views.of(child).stream())
                        .noneMatch(views -> views.sources().contains(table.name()));
    }

    private boolean busy(RelationName table) {
        return leader.draft().linked(table).stream()
                .anyMatch(
                        linked -> Staging.owner(linked.name()).isPresent() && !Staging.RECEIPT.matches(linked.name()));
    }

    private Subject follower(ModelDefinition model) {
        Task task = leader.task();
        return new Subject(
                new Task(
                        model,
                        task.project(),
                        task.options(),
                        task.build(),
                        "",
                        task.claim(),
                        task.round(),
                        Set.of(),
                        task.provisional(),
                        false),
                new Spec(model),
                leader.draft());
    }

    /** A model that its own plan would refuse must fail alone. {@code query} reads what its sources will become. */
    private static boolean sound(Subject follower, String query) {
        Comparison comparison = new Comparison(follower);
        try {
            comparison.enforceContract(query);
            follower.existing().ifPresent(old -> new Attachments(follower).requireFit(old, query));
            return comparison.describe(query).getError() == null;
        } catch (BadInput refused) {
            return false;
        }
    }

    private boolean fits(Subject follower, Views views, Set<RelationName> built) {
        ModelDefinition model = follower.task().model();
        boolean chained = views.sources().stream().anyMatch(built::contains);
        return views.schedule().isEmpty()
                && views.catchup()
                && model.getRefusal() == null
                && model.getPreHooks().equals(Hooks.settings(model))
                && follower.spec().settings().equals(leader.spec().settings())
                && (chained || (follower.tests().isEmpty() && !follower.spec().contracted()))
                && views.sources().stream()
                        .allMatch(source ->
                                built.contains(source) || backfill.liveSources().contains(source))
                && views.branches().stream()
                        .allMatch(branch -> follower.spec()
                                        .select(branch.query())
                                        .mentions(branch.source().orElseThrow())
                                == 1)
                && model.getParents().stream()
                        .allMatch(parent -> views.sources().contains(parent)
                                || views.target().equals(parent)
                                || leader.task().model().getParents().contains(parent)
                                || leader.draft().catalog().model(parent).isEmpty());
    }

    /** Whether its own plan would build it anew, with no hold. */
    private boolean due(Subject follower, Views views, Set<RelationName> built) {
        Draft draft = leader.draft();
        if (busy(follower.name())) {

            return false;
        }
        OwnTarget target = new OwnTarget(follower, views);
        Optional<Stored> table = follower.existing();
        if (table.isEmpty()) {
            return views.names().stream().allMatch(view -> draft.stored(view).isEmpty());
        }
        boolean stale = views.sources().stream().anyMatch(built::contains)
                && target.own().stream().allMatch(view -> views.names().contains(view.name()))
                && !new Attachments(follower).losesRows(table.get(), target.own());
        // A sibling that could not have taken the leader along may have had its turn already.
        boolean mutual = leader.tests().isEmpty()
                && !leader.spec().contracted()
                && leader.task()
                        .model()
                        .getPreHooks()
                        .equals(Hooks.settings(leader.task().model()))
                && Set.copyOf(leader.task().model().getParents())
                        .equals(Set.copyOf(follower.task().model().getParents()))
                && leader.task().round() == 0;
        boolean again = mutual
                && follower.fullRefresh()
                && table.get().detail(Details.BUILT).isEmpty();
        return table.get()
                        .mark()
                        .filter(mark -> mark.getProject().equals(leader.task().project()))
                        .isPresent()
                && Replacement.materialization(table.get()).equals(Stored.MATERIALIZED_VIEW)
                && table.get().is(Stored.TABLE)
                && target.others().isEmpty()
                && (stale || again);
    }

    private Load load(Subject follower, Views views, Set<RelationName> built) {
        OwnTarget target = new OwnTarget(follower, views);
        Mark mark = Feeding.from(leader.draft(), Details.pending(target.mark()), views.sources());
        for (RelationName source : views.sources()) {
            if (built.contains(source)) {
                mark = Details.with(mark, Details.FROM + Names.of(source), Backfill.run(leader.task()));
            }
        }
        return target.load(
                Details.with(mark, Details.BUILT, follower.existing().isPresent() ? "again" : "first"), true);
    }
}
