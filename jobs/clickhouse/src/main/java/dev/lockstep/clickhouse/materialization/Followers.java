package dev.lockstep.clickhouse.materialization;

import dev.lockstep.clickhouse.catalog.Details;
import dev.lockstep.clickhouse.catalog.Staging;
import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.clickhouse.catchup.Backfill;
import dev.lockstep.clickhouse.catchup.Load;
import dev.lockstep.clickhouse.model.Spec;
import dev.lockstep.clickhouse.model.Views;
import dev.lockstep.clickhouse.plan.Attachments;
import dev.lockstep.clickhouse.plan.Comparison;
import dev.lockstep.clickhouse.plan.Draft;
import dev.lockstep.clickhouse.plan.Subject;
import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.model.Hooks;
import dev.lockstep.core.model.Names;
import dev.lockstep.core.warehouse.Task;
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
record Followers(Subject leader, Backfill backfill) {
    /** Returns those that it has brought in. */
    List<Subject> join() {
        List<Subject> followers = new ArrayList<>();
        List<RelationName> live = backfill.liveSources();
        if (live.isEmpty()) {
            return followers;
        }
        Draft draft = leader.draft();
        Map<RelationName, String> queries =
                new LinkedHashMap<>(Map.of(leader.name(), leader.spec().sql()));
        Set<RelationName> built = queries.keySet();
        Deque<RelationName> open = new ArrayDeque<>(live);
        open.add(leader.name());
        while (!open.isEmpty()) {
            for (ModelDefinition child : draft.catalog().children(open.pop())) {
                Optional<Views> views = Views.of(child);
                if (views.isEmpty() || built.contains(child.getRelation())) {
                    continue;
                }
                Task task = leader.task();
                Subject follower = new Subject(
                        new Task(
                                child,
                                task.project(),
                                task.options(),
                                task.build(),
                                "",
                                task.claim(),
                                task.round(),
                                Set.of(),
                                task.provisional(),
                                false),
                        new Spec(child),
                        draft);
                String query = follower.spec().sql();
                for (RelationName source : views.get().sources()) {
                    if (built.contains(source)) {
                        query = follower.spec().select(query).reading(source, "(" + queries.get(source) + ")");
                    }
                }
                if (fits(follower, views.get(), built) && due(follower, views.get(), built) && sound(follower, query)) {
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
        return !views.explicit()
                && views.schedule().isEmpty()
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
                                || leader.task().model().getParents().contains(parent)
                                || leader.draft().catalog().model(parent).isEmpty());
    }

    /** Whether its own plan would build it anew, with no hold. */
    private boolean due(Subject follower, Views views, Set<RelationName> built) {
        Draft draft = leader.draft();
        if (draft.linked(follower.name()).stream()
                .anyMatch(linked -> Staging.owner(linked.name()).isPresent())) {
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
