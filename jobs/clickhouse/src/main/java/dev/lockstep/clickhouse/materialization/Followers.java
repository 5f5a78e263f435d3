package dev.lockstep.clickhouse.materialization;

import dev.lockstep.clickhouse.catalog.Details;
import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.clickhouse.catchup.Load;
import dev.lockstep.clickhouse.model.Spec;
import dev.lockstep.clickhouse.model.Views;
import dev.lockstep.clickhouse.plan.Attachments;
import dev.lockstep.clickhouse.plan.Subject;
import dev.lockstep.core.model.Names;
import dev.lockstep.core.warehouse.Catalog;
import dev.lockstep.events.Mark;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.RelationName;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Brings other models of the deployment into a catch-up: those that read the same live sources, so that each source is
 * altered once, and those further down a chain, whose sources would otherwise be live too.
 */
record Followers(SharedCatchUp shared) {
    /** Those that read the leader's live sources, and the chains below them and below the leader. */
    void beside() {
        if (!shared.live().isEmpty()) {
            walk(Stream.concat(shared.live().stream(), shared.built().stream()).toList());
        }
    }

    /** Only the chain below the leader's table. */
    void below() {
        walk(List.copyOf(shared.built()));
    }

    private void walk(List<RelationName> start) {
        Subject leader = shared.leader();
        Deque<RelationName> open = new ArrayDeque<>(start);
        while (!open.isEmpty()) {
            RelationName source = open.pop();
            for (ModelDefinition child : leader.draft().catalog().children(source)) {
                Optional<Views> views = Views.of(child)
                        .filter(found -> found.sources().contains(source)
                                && !shared.built().contains(found.target()));
                if (views.isEmpty()) {
                    continue;
                }
                Subject follower = child.equals(leader.task().model())
                        ? new Subject(leader.task(), new Spec(child), leader.draft())
                        : leader.other(child);
                if (views.get().explicit()) {
                    new ExplicitFollower(shared, follower, views.get()).join();
                } else {
                    join(follower, views.get());
                }
                if (shared.built().contains(views.get().target())) {
                    leader.draft()
                            .note("it shares its catch-up with "
                                    + Names.of(views.get().target()));
                    open.add(views.get().target());
                }
            }
        }
    }

    private void join(Subject follower, Views views) {
        if (shared.attaching().cascades()
                || !shared.fits(follower, views)
                || (!shared.chained(views) && awaitsMore(follower, shared.leader()))
                || !due(follower, views)) {
            return;
        }
        String query = shared.reading(follower, follower.spec().sql());
        SharedCatchUp.vet(follower, query).ifPresent(risks -> {
            shared.share(load(follower, views), follower.spec().settings(), List.of(follower));
            shared.builds(follower.name(), query, risks);
        });
    }

    /** Whether the chain below {@code root} joins something that root waits for, and {@code other} does not. */
    private static boolean awaitsMore(Subject root, Subject other) {
        Catalog catalog = root.draft().catalog();
        Set<RelationName> seen = new HashSet<>();
        Set<RelationName> needed = new HashSet<>();
        Deque<RelationName> open = new ArrayDeque<>(List.of(root.name()));
        while (!open.isEmpty()) {
            RelationName table = open.pop();
            for (ModelDefinition child : catalog.children(table)) {
                Views.of(child).filter(views -> views.sources().contains(table)).ifPresent(views -> {
                    needed.addAll(child.getParents());
                    catalog.model(views.target()).ifPresent(target -> needed.addAll(target.getParents()));
                    if (seen.add(views.target())) {
                        open.add(views.target());
                    }
                });
            }
        }
        return needed.stream()
                .anyMatch(parent ->
                        catalog.model(parent).isPresent() && root.waitsFor(parent) && !other.waitsFor(parent));
    }

    /** Whether its own plan would build it anew, with no hold. */
    private boolean due(Subject follower, Views views) {
        Subject leader = shared.leader();
        if (shared.busy(follower.name())) {
            return false;
        }
        OwnTarget target = new OwnTarget(follower, views);
        Optional<Stored> table = follower.existing();
        if (table.isEmpty()) {
            return !shared.belowAView()
                    && views.names().stream()
                            .allMatch(view -> leader.draft().stored(view).isEmpty());
        }
        boolean stale = shared.chained(views)
                && (follower.fullRefresh()
                        || (target.own().stream().allMatch(view -> views.names().contains(view.name()))
                                && !new Attachments(follower).losesRows(table.get(), target.own())));
        // A sibling that could not have taken the leader along may have had its turn already.
        boolean again = follower.fullRefresh()
                && table.get().detail(Details.BUILT).isEmpty()
                && leader.tests().isEmpty()
                && !leader.spec().contracted()
                && !leader.hasPreHooks()
                && Set.copyOf(leader.task().model().getParents())
                        .equals(Set.copyOf(follower.task().model().getParents()))
                && leader.task().round() == 0
                && !awaitsMore(leader, follower);
        return table.get()
                        .mark()
                        .filter(mark -> mark.getProject().equals(leader.task().project()))
                        .isPresent()
                && Replacement.materialization(table.get()).equals(Stored.MATERIALIZED_VIEW)
                && table.get().is(Stored.TABLE)
                && target.others().isEmpty()
                && (stale || again);
    }

    private Load load(Subject follower, Views views) {
        OwnTarget target = new OwnTarget(follower, views);
        Mark mark = Feeding.from(follower, target.mark(), views.sources(), shared.built());
        return target.load(
                shared.belowAView()
                        ? mark
                        : Details.with(
                                Details.pending(mark),
                                Details.BUILT,
                                follower.existing().isPresent() ? "again" : "first"),
                true);
    }
}
