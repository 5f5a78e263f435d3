package dev.lockstep.clickhouse.materialization;

import dev.lockstep.clickhouse.catalog.Action;
import dev.lockstep.clickhouse.catalog.Definitions;
import dev.lockstep.clickhouse.catalog.Details;
import dev.lockstep.clickhouse.catalog.Release;
import dev.lockstep.clickhouse.catalog.Staging;
import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.clickhouse.catchup.Backfill;
import dev.lockstep.clickhouse.catchup.Feed;
import dev.lockstep.clickhouse.catchup.Target;
import dev.lockstep.clickhouse.model.Schedule;
import dev.lockstep.clickhouse.model.Shape;
import dev.lockstep.clickhouse.model.Spec;
import dev.lockstep.clickhouse.model.Views;
import dev.lockstep.clickhouse.model.Views.Branch;
import dev.lockstep.clickhouse.plan.Comparison;
import dev.lockstep.clickhouse.plan.Draft;
import dev.lockstep.clickhouse.plan.Receipts;
import dev.lockstep.clickhouse.plan.Subject;
import dev.lockstep.clickhouse.sql.Engine;
import dev.lockstep.clickhouse.sql.Spelling;
import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.core.model.Hashes;
import dev.lockstep.core.model.Names;
import dev.lockstep.events.Lane;
import dev.lockstep.events.Mark;
import dev.lockstep.events.RelationName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What views with an implicit and an explicit target have in common. */
record Feeding(Subject subject, Views views) {
    static boolean sameKind(Views views, Stored view) {
        return views.appends() == view.appends() && views.replaces() == view.replaces() && !view.firesPartly();
    }

    /** What the deployment asks of the model that a view belongs to, if that is a view with an explicit target. */
    static Optional<Views> wanted(Draft draft, Stored view) {
        return draft.catalog()
                .model(view.name())
                .or(() -> draft.catalog().model(view.owner()))
                .flatMap(Views::of)
                .filter(Views::explicit);
    }

    static boolean hasHistory(Draft draft, Optional<RelationName> source) {
        return source.flatMap(draft::stored)
                .map(table -> table.engine().keepsRows())
                .orElse(true);
    }

    /** Records which contents of the sources the views have caught up with. */
    static Mark from(Draft draft, Mark mark, List<RelationName> sources) {
        Mark result = mark;
        for (RelationName source : sources) {
            result = Details.with(
                    result,
                    Details.FROM + Names.of(source),
                    draft.stored(source).map(Details::origin).orElse(""));
        }
        return result;
    }

    /** The same, where this plan makes the sources among {@code built} anew. */
    static Mark from(Subject subject, Mark mark, List<RelationName> sources, Set<RelationName> built) {
        Mark result = from(subject.draft(), mark, sources);
        for (RelationName source : sources) {
            if (built.contains(source)) {
                result = Details.with(result, Details.FROM + Names.of(source), Backfill.run(subject.task()));
            }
        }
        return result;
    }

    static Target replacing(
            RelationName name, Shape shape, List<RelationName> retired, List<Feed> feeds, List<Target.Comment> marks) {
        return Target.of(
                name,
                true,
                Engine.of(shape.engine()),
                key -> shape.parts().getOrDefault(key, ""),
                retired,
                feeds,
                marks);
    }

    String definition(Branch branch) {
        return Hashes.of(
                Spelling.of(branch.query()),
                views.schedule().map(every -> Spelling.of(every.clause())).orElse(List.of()));
    }

    /** A view's mark. With an explicit target, the view is the model's relation. */
    Mark mark(Branch branch) {
        Mark mark = views.explicit()
                ? from(draft(), naming(subject.newMark(definition(branch)), branch), views.sources())
                : new Mark(
                        branch.view(),
                        subject.name(),
                        subject.task().project(),
                        definition(branch),
                        "",
                        "",
                        true,
                        Map.of());
        return Details.with(mark, Details.RUN, Backfill.run(subject.task()));
    }

    static Mark naming(Mark mark, Branch branch) {
        return Details.with(
                mark,
                Details.BRANCH,
                branch.identity().equals(mark.getModel()) ? "" : Details.ofRelations(List.of(branch.identity())));
    }

    String comment(Mark mark) {
        return views.explicit() ? subject.comment(mark) : Definitions.comment("", mark);
    }

    Feed feed(Branch branch, Mark mark, boolean fills) {
        return new Feed(
                branch.view(),
                branch.query(),
                branch.source().orElse(null),
                views.schedule().map(Schedule::clause).orElse(""),
                "",
                comment(mark),
                fills && hasHistory(draft(), branch.source()));
    }

    /** A source that has been rebuilt since the views caught up, or nothing. Its new rows fired no view. */
    Optional<RelationName> rebuiltSource(Stored model) {
        return views.sources().stream()
                .filter(source -> views.catchup() && hasHistory(draft(), Optional.of(source)))
                .filter(source -> {
                    String seen = model.detail(Details.FROM + Names.of(source));
                    Optional<Stored> table = draft().stored(source);
                    String now = table.map(Details::origin).orElse("");
                    boolean justBuilt = subject.task().upstreamChanged()
                            && table.filter(found -> !found.detail(Details.RUN).isEmpty())
                                    .isPresent();
                    return seen.isEmpty() ? justBuilt && model.mark().isEmpty() : !now.isEmpty() && !seen.equals(now);
                })
                .findFirst();
    }

    /** Refuses what ClickHouse accepts and then gets wrong. {@code others} write to the target too. */
    void refuse(List<Stored> others) {
        Spec spec = subject.spec();
        for (Stored other : others) {
            if (views.replaces() || other.replaces()) {
                throw spec.invalid(
                        "the view %s also writes to %s, and a refresh without APPEND wipes every other writer's rows; give it a table of its own, or set append"
                                .formatted(other, Names.of(views.target())));
            }
        }
        if (views.schedule().isPresent()
                && views.names().stream()
                        .anyMatch(name -> draft().stored(name)
                                .filter(view -> !view.schedule().isEmpty())
                                .isEmpty())) {
            subject.require(Release.REFRESHABLE, "a refreshable view");
        }
        if (subject.task().provisional()) {
            return;
        }
        for (RelationName name : views.sources()) {
            Stored source = draft().stored(name)
                    .orElseThrow(() -> spec.invalid("its source " + Names.of(name) + " does not exist"));
            if (!source.is(Stored.TABLE)) {
                throw spec.invalid(
                        "its source %s is a %s, which takes no inserts, so the view would never fire; read a table, or make the view refreshable"
                                .formatted(source, source.kind().replace('_', ' ')));
            }
            if (!source.attribute(Stored.REFRESHED_BY).isEmpty()) {
                throw spec.invalid("a refresh replaces the rows of its source " + source
                        + " without an insert, so the view would never fire; make it refreshable too");
            }
        }
        for (RelationName name : views.schedule().map(Schedule::dependsOn).orElse(List.of())) {
            if (draft().stored(name).filter(view -> !view.schedule().isEmpty()).isEmpty()) {
                throw spec.invalid(
                        "it depends on %s, which is not a refreshable view in system.view_refreshes, so it would never refresh; name the view, as in database.model_mv"
                                .formatted(Names.of(name)));
            }
        }
    }

    /** Whether the view has the branch's query. */
    boolean sameQuery(Branch branch, Stored view) {
        return subject.verified(view, definition(branch))
                || new Comparison(subject).sameQuery(branch.query(), view, definition(branch));
    }

    /**
     * Changes a view in place, in which no insert is lost. {@code mark} is its mark if nothing differs.
     *
     * @return the mark that it has afterwards
     */
    Mark align(Branch branch, Stored view, Mark mark) {
        Draft draft = draft();
        boolean query = !sameQuery(branch, view);
        Optional<Schedule> schedule = views.schedule()
                .filter(every -> !subject.verified(view, definition(branch))
                        && !new Comparison(subject)
                                .same("ALTER TABLE t MODIFY REFRESH %s", every.timing(), Schedule.timingOf(view)));
        Mark changed = Mark.newBuilder(mark).setDefinition(definition(branch)).build();
        String alter = "ALTER TABLE " + Sql.relation(branch.view()) + " MODIFY COMMENT ";
        schedule.ifPresent(every -> {
            draft.change("schedule", "", Schedule.timingOf(view), every.timing());
            if (every.append()) {
                subject.require(Release.TESTED, "a new schedule for a view with append, short of --full-refresh,");
                // MODIFY REFRESH would find a slot of the new schedule overdue, and append at once.
                String sql = "CREATE OR REPLACE "
                        + feed(branch, changed, false).definition(branch.view(), views.target(), branch.query(), true);
                draft.script(branch.view(), List.of(sql), Map.of(Action.REFRESHER, Sql.relation(branch.view())));

            } else {
                draft.ddl(
                        branch.view(),
                        alter + Sql.literal(comment(query ? mark : changed)) + ", MODIFY REFRESH " + every.timing());
            }
        });
        if (query) {
            draft.change(
                    "query",
                    views.branches().size() > 1 ? "of " + branch.view().getName() : "",
                    view.query(),
                    branch.query());
            if (!views.replaces()) {
                draft.note("the rows that it has stay as the former query made them; --full-refresh rebuilds them");
            }
        }
        if (query && !(views.appends() && schedule.isPresent())) {
            Mark meanwhile = views.replaces() ? Details.pending(changed) : changed;
            draft.ddl(branch.view(), alter + Sql.literal(comment(meanwhile)) + ", MODIFY QUERY\n" + branch.query());
        }
        return query || schedule.isPresent() ? changed : mark;
    }

    /** Has a view without APPEND replace its target's rows, and waits for that. */
    void refresh(Branch branch) {
        subject.test("(" + branch.query() + ")", branch.query());
        String view = Sql.relation(branch.view());
        draft().step(
                        Lane.DATA,
                        Action.REFRESH,
                        views.target(),
                        List.of("SYSTEM REFRESH VIEW " + view),
                        Map.of(Action.TABLE, view));
    }

    /** Creates a view that fills its target by its own first refresh. */
    void start(Branch branch) {
        Mark pending = Details.with(
                Details.pending(mark(branch)), Details.FIRST, subject.task().build());
        draft().ddl(
                        branch.view(),
                        "CREATE "
                                + feed(branch, pending, false)
                                        .definition(branch.view(), views.target(), branch.query(), false));
        await(branch);
        draft().ddl(branch.view(), Draft.commenting(branch.view(), comment(mark(branch))));
    }

    void await(Branch branch) {
        String view = Sql.relation(branch.view());
        draft().alters(views.target());
        draft().check(Action.REFRESH, views.target(), "SYSTEM WAIT VIEW " + view, Map.of(Action.TABLE, view));
    }

    /** Creates a view with no catch-up. */
    void connect(Branch branch) {
        draft().alters(views.target());
        draft().ddl(
                        branch.view(),
                        "CREATE "
                                + feed(branch, mark(branch), false)
                                        .definition(branch.view(), views.target(), branch.query(), true));
    }

    /** Connects a new view to a table that keeps its rows, and adds the view's history. {@code mark} is the table's. */
    void attach(Branch branch, Stored table, Optional<Mark> mark) {
        if (!views.fills() || !hasHistory(draft(), branch.source())) {

            connect(branch);
            new Receipts(draft(), table).record(List.of(branch.identity()), List.of());
            return;
        }
        Attaching attaching = new Attaching(draft());
        Backfill backfill = new Backfill(subject, attaching.add(this, branch, mark(branch), table, mark));
        SharedCatchUp shared = new SharedCatchUp(subject, backfill, attaching);
        if (views.explicit()) {
            new Followers(shared).beside();
        }

        String stage = Sql.relation(draft().staging(Staging.STAGE, table.name()));
        String rows = views.explicit()
                ? stage
                : "(SELECT * FROM " + Sql.relation(table.name()) + " UNION ALL SELECT * FROM " + stage + ")";
        shared.plan(() -> subject.test(rows, subject.spec().sql()));
    }

    /** Drops the view of a branch that has left the model. One of the {@code missing} may be the same branch, edited. */
    void dropBranch(Stored view, List<Branch> missing) {
        if (views.catchup()
                && view.source().isPresent()
                && hasHistory(draft(), view.source())
                && missing.stream().anyMatch(branch -> branch.source().equals(view.source()))) {
            holdSecondBackfill(view.name());
        }
        draft().change("view", view.identity().getName(), view.query(), null);
        draft().note("the rows that " + view + " wrote stay; --full-refresh rebuilds the table without them");
        draft().drop(view);
    }

    void holdSecondBackfill(RelationName former) {
        draft().hold(
                        "%s has rows from the former view %s, which the new view's backfill would double if it takes that one's place; approve it, set catchup: false, or deploy the table with --full-refresh"
                                .formatted(Names.of(views.target()), Names.of(former)));
    }

    /** In words, for a hold. */
    static String kind(boolean appends, boolean replaces) {
        return appends ? "refreshable with APPEND" : replaces ? "refreshable without APPEND" : "regular";
    }

    void holdKindChange(Stored view) {
        String before = view.firesPartly()
                ? "firing for the first branch of its UNION alone"
                : kind(view.appends(), view.replaces());
        String after = kind(views.appends(), views.replaces());
        draft().change("kind of view", "", before, after);
        if (!subject.fullRefresh()) {
            draft().hold("the view goes from %s to %s, which ClickHouse cannot do in place; deploy with --full-refresh"
                    .formatted(before, after));
        }
    }

    private Draft draft() {
        return subject.draft();
    }
}
