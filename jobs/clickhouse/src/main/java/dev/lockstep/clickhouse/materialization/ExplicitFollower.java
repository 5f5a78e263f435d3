package dev.lockstep.clickhouse.materialization;

import dev.lockstep.clickhouse.catalog.Details;
import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.clickhouse.catchup.Feed;
import dev.lockstep.clickhouse.catchup.Load;
import dev.lockstep.clickhouse.model.Views;
import dev.lockstep.clickhouse.model.Views.Branch;
import dev.lockstep.clickhouse.plan.Attachments;
import dev.lockstep.clickhouse.plan.Comparison;
import dev.lockstep.clickhouse.plan.Draft;
import dev.lockstep.clickhouse.plan.Subject;
import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.core.model.Names;
import dev.lockstep.core.warehouse.Catalog;
import dev.lockstep.events.Mark;
import dev.lockstep.events.RelationName;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Brings a model with an explicit target into another's catch-up, or the leader's own other branches. */
record ExplicitFollower(SharedCatchUp shared, Subject follower, Views views) {
    void join() {
        if (!shared.chained(views) || !(buildTarget() || refillTarget())) {
            attach();
        }
    }

    /** Connects its new views to a table that keeps its rows. */
    private void attach() {
        Draft draft = follower.draft();
        Attaching attaching = shared.attaching();
        Optional<Stored> table = draft.stored(views.target());
        if (table.isEmpty()
                || shared.belowAView()
                // The leader's tests judge all that is staged for its target.
                || !(attaching.has(views.target())
                        ? leads() || shared.leader().tests().isEmpty()
                        : settled(table.get()))
                || !(leads() || isNew())) {
            return;
        }
        for (Branch branch : views.branches()) {
            Subject view = follower.at(branch.view());
            if (!attaching.connects(branch.view())
                    && shared.fits(view, views.only(branch))
                    && planner(branch).onlyCatchesUp(table.get())) {
                Load load = attaching.add(
                        feeding(branch),
                        branch,
                        mark(branch),
                        table.get(),
                        table.get().mark());
                shared.share(load, follower.spec().settings(), List.of(view));
                draft.note("it shares its catch-up with " + Names.of(branch.view()));
            }
        }
    }

    /** Builds a target that its own model is about to build, with the new views that can fill it here. */
    private boolean buildTarget() {
        Optional<Subject> found = tableModel(views.target()).filter(this::due);
        if (found.isEmpty()) {
            return false;
        }
        Subject table = found.get();
        String query = shared.reading(table, table.spec().sql());
        Optional<Map<RelationName, String>> risks = SharedCatchUp.vet(table, query);
        if (risks.isEmpty() || !canRefill(table)) {
            return false;
        }
        Map<RelationName, Feed> added = new LinkedHashMap<>();
        Map<String, String> settings = new TreeMap<>(table.spec().settings());
        List<Subject> judges = new ArrayList<>(List.of(table));
        for (ExplicitFollower filler : fillers()) {
            Map<RelationName, Feed> feeds = filler.newFeeds(columns(table, query));
            if (!feeds.isEmpty()) {
                added.putAll(feeds);
                settings.putAll(filler.follower.spec().settings());
                judges.add(filler.follower);
            }
        }
        if (added.isEmpty() && follower.draft().writers(table.name()).isEmpty()) {
            return false;
        }
        shared.share(new TablePlanner(table).following(shared.built(), added), settings, judges);
        shared.builds(table.name(), query, risks.get());
        return true;
    }

    /** Rebuilds the target as it is, as the model's own plan would on finding its source rebuilt. */
    private boolean refillTarget() {
        Draft draft = follower.draft();
        Optional<Stored> table = draft.stored(views.target()).filter(found -> found.is(Stored.TABLE));
        if (table.isEmpty()
                || !shared.fits(follower, views)
                || !views.branches().stream().allMatch(branch -> planner(branch).onlyRefills(table.get()))
                || !canRefill(follower)
                || tableModel(views.target()).filter(this::hasItsParents).isEmpty()) {
            return false;
        }
        Load load = new ExplicitTarget(follower, table.get()).refill(shared.built());
        shared.share(load, follower.spec().settings(), List.of(follower));
        shared.builds(views.target(), "SELECT * FROM " + Sql.relation(views.target()), Map.of());
        return true;
    }

    /** Whether the table's model has yet to have its turn, and would then build it with no hold. */
    private boolean due(Subject table) {
        return !shared.belowAView()
                && shared.built().stream().anyMatch(table::waitsFor)
                && !table.hasPreHooks()
                && hasItsParents(table)
                && new TablePlanner(table).dueAfter(shared.built());
    }

    private boolean hasItsParents(Subject table) {
        return table.task().model().getParents().stream()
                .allMatch(parent -> shared.built().contains(parent) || shared.ready(parent));
    }

    /** Whether all the views that write to the target already can fill it here. */
    private boolean canRefill(Subject subject) {
        Draft draft = follower.draft();
        List<Stored> writers = draft.writers(views.target());
        return !shared.busy(views.target())
                && !shared.attaching().has(views.target())
                && !shared.attaching().cascades()
                && writers.stream().allMatch(view -> view.source().isPresent())
                && new Refill(subject, views.target(), writers, shared.built())
                        .sources().stream().allMatch(shared::cuts)
                && fillers().stream()
                        .allMatch(filler -> filler.isNew() || shared.joinsReady(filler.follower, filler.views));
    }

    /** The selected models whose views write to the target. */
    private List<ExplicitFollower> fillers() {
        return follower.draft().catalog().children(views.target()).stream()
                .flatMap(model -> Views.of(model)
                        .filter(own -> own.explicit() && own.target().equals(views.target()))
                        .map(own -> new ExplicitFollower(shared, follower.other(model), own))
                        .stream())
                .toList();
    }

    /** By identity, the views of a new model that can fill a table with these columns here. */
    private Map<RelationName, Feed> newFeeds(Set<String> columns) {
        Map<RelationName, Feed> feeds = new LinkedHashMap<>();
        for (Branch branch : isNew() ? views.branches() : List.<Branch>of()) {
            Subject view = follower.at(branch.view());
            String query = shared.reading(view, branch.query());
            if (view.existing().isEmpty()
                    && shared.fits(view, views.only(branch))
                    && SharedCatchUp.vet(view, query).isPresent()
                    && columns.containsAll(columns(view, query))) {
                feeds.put(branch.identity(), feeding(branch).feed(branch, mark(branch), true));
            }
        }
        return feeds;
    }

    private static Set<String> columns(Subject subject, String query) {
        return new Comparison(subject).columns(query).orElse(Map.of()).keySet();
    }

    /** Whether a table can take a view now: nothing is under way on it, its model would not rebuild it, and no view waits to read it. */
    private boolean settled(Stored table) {
        Draft draft = follower.draft();
        Catalog catalog = draft.catalog();
        return (catalog.model(table.name()).isEmpty()
                        || tableModel(table.name())
                                .filter(model -> new TablePlanner(model).stays(table))
                                .isPresent())
                && table.is(Stored.TABLE)
                && !table.pending()
                && !shared.attaching().cascades()
                && !shared.busy(table.name())
                && draft.readers(table.name()).isEmpty()
                && catalog.children(table.name()).stream()
                        .flatMap(child -> Views.of(child).stream())
                        .noneMatch(reader -> reader.sources().contains(table.name()));
    }

    private Optional<Subject> tableModel(RelationName table) {
        return follower.draft()
                .catalog()
                .model(table)
                .filter(model -> model.getMaterialized().equals(Stored.TABLE) && model.getRefusal() == null)
                .map(follower::other);
    }

    private boolean leads() {
        return follower.task().equals(shared.leader().task());
    }

    private boolean isNew() {
        return follower.existing().isEmpty()
                && Attachments.companions(follower.draft(), follower.name()).isEmpty();
    }

    private Feeding feeding(Branch branch) {
        return new Feeding(follower.at(branch.view()), views.only(branch));
    }

    private Mark mark(Branch branch) {
        Mark mark = Feeding.from(
                follower, feeding(branch).mark(branch), views.only(branch).sources(), shared.built());
        return Details.with(mark, Details.BUILT, leads() || !branch.view().equals(follower.name()) ? "" : "first");
    }

    /** Judges a branch by what its source will become, which need not exist yet. */
    private ExplicitTargetPlanner planner(Branch branch) {
        Subject view = follower.at(branch.view());
        Branch judged = shared.chained(views.only(branch))
                ? new Branch(branch.view(), branch.identity(), shared.reading(view, branch.query()), Optional.empty())
                : branch;
        return new ExplicitTargetPlanner(view, views.only(judged));
    }
}
