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
import dev.lockstep.clickhouse.model.Views.Branch;
import dev.lockstep.clickhouse.plan.Comparison;
import dev.lockstep.clickhouse.plan.Draft;
import dev.lockstep.clickhouse.plan.Receipts;
import dev.lockstep.clickhouse.plan.Subject;
import dev.lockstep.core.model.Config;
import dev.lockstep.core.model.Names;
import dev.lockstep.core.warehouse.Catalog;
import dev.lockstep.events.Mark;
import dev.lockstep.events.RelationName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Rebuilds a table that views of other models write to, so that each of those that is to fill it does so once.
 *
 * @param built the tables that the same plan makes anew
 */
record Refill(Subject subject, RelationName table, List<Stored> writers, Set<RelationName> built) {
    static final String REPOPULATE = "repopulate_from_mvs_on_full_refresh";

    /**
     * @param added by identity, the views that are new
     * @param comment turns the table's mark into its comment
     */
    Load load(
            Optional<Shape> shape,
            List<String> rows,
            List<RelationName> dropped,
            Map<RelationName, Feed> added,
            Mark mark,
            Function<Mark, String> comment) {
        List<Target.Comment> marks = new ArrayList<>();
        List<Stored> remade = writers.stream().filter(this::remade).toList();
        List<Stored> staying =
                writers.stream().filter(view -> !remade.contains(view)).toList();
        List<Feed> feeds = new Refill(subject, table, staying, built).feeds(marks);
        Optional<Stored> receipt =
                subject.draft().stored(table).flatMap(old -> new Receipts(subject.draft(), old).beside());
        List<RelationName> retired = Stream.of(
                        dropped.stream(),
                        receipt.stream().map(Stored::name),
                        remade.stream().map(Stored::name),
                        feeds.stream().filter(Feed::created).map(Feed::view))
                .flatMap(names -> names)
                .toList();
        feeds.addAll(added.values());
        String run = Backfill.run(subject.task());
        Mark done = Details.with(
                Details.with(Details.with(mark, Details.RUN, run), Details.ORIGIN, ""),
                Details.FED,
                Details.ofRelations(Stream.concat(staying.stream().map(Stored::identity), added.keySet().stream())
                        .toList()));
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
                comment.apply(checked ? Details.with(Details.pending(done), Details.BUILT, "") : done));
    }

    /** The tables whose history the writers would give. */
    List<RelationName> sources() {
        return writers.stream()
                .filter(view -> !remade(view) && fills(view))
                .flatMap(view -> source(view).stream())
                .toList();
    }

    /** The writers. {@code marks} gets the new comments of those that catch up. */
    List<Feed> feeds(List<Target.Comment> marks) {
        Draft draft = subject.draft();
        List<Feed> feeds = new ArrayList<>();
        for (Stored view : writers) {
            boolean fills = fills(view);
            if (view.query().contains("'[HIDDEN]'") && fills) {
                throw subject.spec()
                        .invalid("the view " + view + " has a password in its query, so it cannot refill the table");
            }
            if (!fills) {
                draft.note("the view " + view + " also writes to " + Names.of(table)
                        + ". It stays, and its earlier rows do not");
            }
            Optional<Mark> mark = caughtUp(view);
            boolean ours = mark.filter(
                            own -> own.getProject().equals(subject.task().project()))
                    .isPresent();
            boolean moved = !source(view).equals(view.source());
            if (moved) {
                deployed(view).ifPresent(feeding -> feeding.refuse(List.of()));
            }
            // A running refresh would swap its own table in afterwards, and a filter on epochs fits only one source.
            if (ours && (view.replaces() || moved)) {
                Mark again = Details.with(mark.orElseThrow(), Details.RUN, Backfill.run(subject.task()));
                feeds.add(new Feed(
                        view.name(),
                        query(view),
                        source(view).orElse(null),
                        view.replaces() ? "REFRESH " + view.schedule() : "",
                        "",
                        Definitions.comment(view.description(), again),
                        fills));
                continue;
            }
            feeds.add(Feed.kept(view, fills).running(query(view)));
            draft.alters(view.name());
            if (fills && mark.isPresent() && !view.owner().equals(table)) {
                marks.add(new Target.Comment(view.name(), Definitions.comment(view.description(), mark.get())));
            }
        }
        return feeds;
    }

    /** A view that is yet to be adopted gets its mark here, or nothing would show that it has caught up. */
    private Optional<Mark> caughtUp(Stored view) {
        return view.mark()
                .or(() -> deployed(view)
                        .filter(feeding -> view.source().isPresent())
                        .map(feeding -> feeding.mark(feeding.views().branches().get(0))))
                .map(mark -> Feeding.from(
                        subject,
                        Mark.newBuilder(mark).setDone(true).build(),
                        source(view).stream().toList(),
                        built));
    }

    /** Turning {@link #REPOPULATE} off gives up rows only where a full refresh of the table itself is asked for. */
    private boolean fills(Stored view) {
        Optional<Boolean> repopulate = subject.draft()
                .catalog()
                .model(table)
                .map(Config::of)
                .filter(config -> config.raw(REPOPULATE).isPresent())
                .map(config -> config.flag(REPOPULATE, false));
        boolean selectedOnly = repopulate.isPresent() && subject.name().equals(table) && subject.fullRefresh();
        boolean asked = repopulate.orElse(false)
                || ((selected(view) || !selectedOnly)
                        && wanted(view).filter(Views::fills).isPresent());
        return asked && Feeding.hasHistory(subject.draft(), source(view));
    }

    private Optional<RelationName> source(Stored view) {
        return branch(view).map(Branch::source).orElse(view.source());
    }

    private String query(Stored view) {
        return branch(view)
                .map(Branch::query)
                .filter(query -> !new Comparison(subject).same("%s", query, view.query()))
                .orElse(view.query());
    }

    private Optional<Branch> branch(Stored view) {
        return wanted(view)
                .filter(views -> selected(view))
                .map(views -> views.branches().get(0));
    }

    /** The view as this deployment is to make it, if its model is selected. */
    private Optional<Feeding> deployed(Stored view) {
        Catalog catalog = subject.draft().catalog();
        return wanted(view)
                .filter(views -> selected(view))
                .flatMap(views -> catalog.model(view.name())
                        .or(() -> catalog.model(view.owner()))
                        .map(model -> model.equals(subject.task().model()) ? subject : subject.other(model))
                        .map(owner -> new Feeding(owner.at(view.name()), views)));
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
}
