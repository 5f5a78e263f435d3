package dev.lockstep.clickhouse.materialization;

import dev.lockstep.clickhouse.catalog.Definitions;
import dev.lockstep.clickhouse.catalog.Details;
import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.clickhouse.catchup.Backfill;
import dev.lockstep.clickhouse.catchup.Feed;
import dev.lockstep.clickhouse.catchup.Load;
import dev.lockstep.clickhouse.catchup.Target;
import dev.lockstep.clickhouse.model.Shape;
import dev.lockstep.clickhouse.model.Views;
import dev.lockstep.clickhouse.plan.Comparison;
import dev.lockstep.clickhouse.plan.Draft;
import dev.lockstep.clickhouse.plan.Receipts;
import dev.lockstep.clickhouse.plan.Subject;
import dev.lockstep.core.model.Config;
import dev.lockstep.core.model.Names;
import dev.lockstep.events.Mark;
import dev.lockstep.events.RelationName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Rebuilds a table that views of other models write to, so that each of those that is to fill it does so once. */
record Refill(Subject subject, RelationName table, List<Stored> writers) {
    static final String REPOPULATE = "repopulate_from_mvs_on_full_refresh";

    /** {@code comment} turns the table's mark into its comment. */
    Load load(
            Optional<Shape> shape,
            List<String> rows,
            List<RelationName> dropped,
            Mark mark,
            Function<Mark, String> comment) {
        List<Target.Comment> marks = new ArrayList<>();
        List<Stored> remade = writers.stream().filter(this::remade).toList();
        List<Stored> staying =
                writers.stream().filter(view -> !remade.contains(view)).toList();
        List<Feed> feeds = new Refill(subject, table, staying).feeds(marks);
        Optional<Stored> receipt =
                subject.draft().stored(table).flatMap(old -> new Receipts(subject.draft(), old).beside());

        List<RelationName> retired = Stream.of(
                        dropped.stream(),
                        receipt.stream().map(Stored::name),
                        remade.stream().map(Stored::name),
                        feeds.stream().filter(Feed::created).map(Feed::view))
                .flatMap(names -> names)
                .toList();
        String run = Backfill.run(subject.task());
        Mark done = Details.with(
                Details.with(Details.with(mark, Details.RUN, run), Details.ORIGIN, ""),
                Details.FED,
                Details.ofRelations(staying.stream().map(Stored::identity).toList()));
        boolean checked = feeds.stream().anyMatch(Feed::fills)
                || staying.stream().anyMatch(view -> view.replaces() && !retired.contains(view.name()));
        if (checked) {
            marks.add(new Target.Comment(table, comment.apply(done)));
        }
        Target target = shape.map(wanted -> Feeding.replacing(table, wanted, retired, feeds, marks))
                .orElseGet(() -> {
                    Stored old = subject.draft().stored(table).orElseThrow();
                    return Target.of(table, true, old.engine(), old::attribute, retired, feeds, marks);
                });
        return new Load(
                target,
                shape,
                rows.isEmpty() ? "" : rows.get(0),
                rows,
                comment.apply(checked ? Details.pending(done) : done));
    }

    private boolean selected(Stored view) {
        List<RelationName> names = List.of(view.name(), view.owner());
        return names.contains(subject.task().model().getRelation())
                || subject.draft().catalog().children(table).stream()
                        .anyMatch(child -> names.contains(child.getRelation()));
    }

    /** The branch that the view is, if its model still asks for such a view on this table. */
    private Optional<Views> wanted(Stored view) {
        return Feeding.wanted(subject.draft(), view)
                .flatMap(views -> views.only(view.identity()))
                .filter(views -> views.target().equals(table) && Feeding.sameKind(views, view));
    }

    /** A view that this full refresh is about to make anew goes now, and what replaces it fills the table itself. */
    private boolean remade(Stored view) {
        return subject.task().options().getFullRefresh()
                && selected(view)
                && Feeding.wanted(subject.draft(), view)
                        .filter(views -> views.target().equals(table))
                        .isPresent()
                && wanted(view).isEmpty();
    }

    /** The writers. {@code marks} gets the new comments of those that catch up. */
    List<Feed> feeds(List<Target.Comment> marks) {
        Draft draft = subject.draft();
        Optional<Boolean> repopulate = draft.catalog()
                .model(table)
                .map(Config::of)
                .filter(config -> config.raw(REPOPULATE).isPresent())
                .map(config -> config.flag(REPOPULATE, false));
        List<Feed> feeds = new ArrayList<>();
        for (Stored view : writers) {
            Optional<Views> model = wanted(view);

            boolean selected = selected(view);
            boolean asked = repopulate.orElse(false)
                    || ((selected || repopulate.isEmpty())
                            && model.filter(Views::fills).isPresent());
            boolean fills = asked && Feeding.hasHistory(draft, view.source());
            if (view.query().contains("'[HIDDEN]'") && fills) {
                throw subject.spec()
                        .invalid("the view " + view + " has a password in its query, so it cannot refill the table");
            }
            Feed feed = Feed.kept(view, fills);
            String wanted = model.filter(views -> selected
                            && views.sources().equals(view.source().stream().toList()))
                    .map(views -> views.branches().get(0).query())
                    .filter(query -> !new Comparison(subject).same("%s", query, view.query()))
                    .orElse(view.query());
            if (view.replaces()
                    && view.mark()
                            .filter(mark ->
                                    mark.getProject().equals(subject.task().project()))
                            .isPresent()) {
                // A refresh that is running would swap its own table in afterwards, so the view is made anew.
                Mark again = Details.with(view.mark().get(), Details.RUN, Backfill.run(subject.task()));
                feeds.add(new Feed(
                        view.name(),
                        view.query(),
                        null,
                        "REFRESH " + view.schedule(),
                        "",
                        Definitions.comment(view.description(), again),
                        fills));
                continue;
            }
            feeds.add(feed.running(wanted));
            draft.alters(view.name());
            if (!fills) {
                draft.note("the view " + view + " also writes to " + Names.of(table)
                        + ". It stays, and its earlier rows do not");
            } else if (view.mark().isPresent() && !view.owner().equals(table)) {
                Mark caughtUp = Feeding.from(
                        draft,
                        Mark.newBuilder(view.mark().get()).setDone(true).build(),
                        view.source().stream().toList());
                marks.add(new Target.Comment(view.name(), Definitions.comment(view.description(), caughtUp)));
            }
        }
        return feeds;
    }
}
