package dev.lockstep.clickhouse.materialization;

import dev.lockstep.clickhouse.catalog.Staging;
import dev.lockstep.clickhouse.catchup.Backfill;
import dev.lockstep.clickhouse.catchup.Load;
import dev.lockstep.clickhouse.model.Views;
import dev.lockstep.clickhouse.plan.Breakage;
import dev.lockstep.clickhouse.plan.Comparison;
import dev.lockstep.clickhouse.plan.Draft;
import dev.lockstep.clickhouse.plan.Subject;
import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.core.model.BadInput;
import dev.lockstep.events.RelationName;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** One model's catch-up, with the other models that it builds. Their own plans then find them built. */
final class SharedCatchUp {
    private final Subject leader;
    private final Backfill backfill;
    private final Attaching attaching;

    /** For each table that it makes anew, a query with that table's columns which the server can describe already. */
    private final Map<RelationName, String> queries = new LinkedHashMap<>();

    private final Map<RelationName, String> risks = new LinkedHashMap<>();
    private final List<Runnable> tests = new ArrayList<>();

    SharedCatchUp(Subject leader, Backfill backfill, Attaching attaching) {
        this.leader = leader;
        this.backfill = backfill;
        this.attaching = attaching;
    }

    Subject leader() {
        return leader;
    }

    Attaching attaching() {
        return attaching;
    }

    List<RelationName> live() {
        return backfill.liveSources();
    }

    Set<RelationName> built() {
        return queries.keySet();
    }

    /** Notes a table that it makes anew, with the {@link Breakage#risks} of that. */
    void builds(RelationName table, String query, Map<RelationName, String> risked) {
        queries.put(table, query);
        risks.putAll(risked);
    }

    /** Takes in another model's rows. {@code judges} are those whose tests they must pass. */
    void share(Load load, Map<String, String> settings, List<Subject> judges) {
        Draft draft = leader.draft();
        backfill.share(load, settings);
        String stage = Sql.relation(draft.staging(Staging.STAGE, load.target().name()));
        judges.forEach(judge -> tests.add(() -> judge.test(stage, judge.spec().sql())));
    }

    /** {@code own} plans the leader's tests. */
    void plan(Runnable own) {
        risks.forEach((view, why) -> {
            if (!backfill.handles(view)) {
                leader.draft().hold(why);
            }
        });
        backfill.plan(() -> {
            own.run();
            tests.forEach(Runnable::run);
        });
    }

    /** The query on what the tables of this catch-up will become. */
    String reading(Subject follower, String query) {
        String text = query;
        for (Map.Entry<RelationName, String> table : queries.entrySet()) {
            text = follower.spec().select(text).reading(table.getKey(), "(" + table.getValue() + ")");
        }
        return text;
    }

    /** A view that rebuilds its explicit target has its turn after the chain below, which must then be left complete. */
    boolean belowAView() {
        return Views.of(leader.task().model())
                .filter(views -> views.explicit() && built().contains(views.target()))
                .isPresent();
    }

    boolean chained(Views views) {
        return views.sources().stream().anyMatch(built()::contains);
    }

    /** Whether it can tell the source's history from its live rows. */
    boolean cuts(RelationName source) {
        return built().contains(source) || live().contains(source);
    }

    /** Whether the relation will not change later in the deployment. */
    boolean ready(RelationName parent) {
        return !built().contains(parent)
                && (leader.draft().catalog().model(parent).isEmpty() || leader.waitsFor(parent));
    }

    /** Whether what the model's views join is ready. */
    boolean joinsReady(Subject follower, Views views) {
        return follower.task().model().getParents().stream()
                .allMatch(parent ->
                        views.sources().contains(parent) || views.target().equals(parent) || ready(parent));
    }

    /** Whether the views can catch up here. One that has a source of its own should also fail alone. */
    boolean fits(Subject follower, Views views) {
        return views.schedule().isEmpty()
                && views.catchup()
                && follower.task().model().getRefusal() == null
                && !follower.hasPreHooks()
                && (chained(views)
                        || (follower.tests().isEmpty()
                                && !follower.spec().contracted()
                                && follower.spec()
                                        .settings()
                                        .equals(leader.spec().settings())))
                && views.sources().stream().allMatch(this::cuts)
                && views.branches().stream()
                        .allMatch(branch -> follower.spec()
                                        .select(branch.query())
                                        .mentions(branch.source().orElseThrow())
                                == 1)
                && joinsReady(follower, views);
    }

    /** Whether other work on the table is under way. */
    boolean busy(RelationName table) {
        return leader.draft().linked(table).stream()
                .anyMatch(
                        linked -> Staging.owner(linked.name()).isPresent() && !Staging.RECEIPT.matches(linked.name()));
    }

    /**
     * The {@link Breakage#risks} of giving the follower the columns of {@code query}. Empty for a model that its own plan
     * would refuse, which must fail alone.
     */
    static Optional<Map<RelationName, String>> vet(Subject follower, String query) {
        Comparison comparison = new Comparison(follower);
        if (comparison.describe(query).getError() != null) {
            return Optional.empty();
        }
        try {
            comparison.enforceContract(query);
            return Optional.of(follower.existing()
                    .map(old -> new Breakage(follower, old, query).risks())
                    .orElse(Map.of()));
        } catch (BadInput refused) {
            return Optional.empty();
        }
    }
}
