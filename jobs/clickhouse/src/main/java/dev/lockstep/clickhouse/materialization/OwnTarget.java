package dev.lockstep.clickhouse.materialization;

import dev.lockstep.clickhouse.catalog.Details;
import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.clickhouse.catchup.Backfill;
import dev.lockstep.clickhouse.catchup.Feed;
import dev.lockstep.clickhouse.catchup.Load;
import dev.lockstep.clickhouse.catchup.Target;
import dev.lockstep.clickhouse.model.Shape;
import dev.lockstep.clickhouse.model.Spec;
import dev.lockstep.clickhouse.model.Views;
import dev.lockstep.clickhouse.model.Views.Branch;
import dev.lockstep.clickhouse.plan.Attachments;
import dev.lockstep.clickhouse.plan.Breakage;
import dev.lockstep.clickhouse.plan.Comparison;
import dev.lockstep.clickhouse.plan.Draft;
import dev.lockstep.clickhouse.plan.Reshaping;
import dev.lockstep.clickhouse.plan.Subject;
import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.core.model.Hashes;
import dev.lockstep.events.Mark;
import dev.lockstep.events.Plan;
import dev.lockstep.events.RelationName;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Builds anew the table of a materialized_view model with an implicit target, and its views. */
record OwnTarget(Subject subject, Views views) {
    String definition() {
        return Hashes.of(
                Stored.MATERIALIZED_VIEW,
                views.branches().stream()
                        .map(new Feeding(subject, views)::definition)
                        .toList(),
                views.names(),
                Shape.of(subject.spec()).spelling());
    }

    /** The views that are the model's: those with its mark, and unmarked ones under the names that it gives. */
    List<Stored> own() {
        Set<Stored> own = new LinkedHashSet<>(new Attachments(subject).own());
        subject.draft().writers(subject.name()).stream()
                .filter(view ->
                        view.observed().getMark() == null && views.names().contains(view.name()))
                .forEach(own::add);
        return List.copyOf(own);
    }

    List<Stored> others() {
        List<Stored> others = new ArrayList<>(subject.draft().writers(subject.name()));
        others.removeAll(own());
        return others;
    }

    Plan build(String reason) {
        Draft draft = subject.draft();
        Spec spec = subject.spec();
        Feeding feeding = new Feeding(subject, views);
        Optional<Stored> old = subject.existing();
        new Comparison(subject).enforceContract(spec.sql());
        Map<RelationName, String> risks = old.filter(table -> !subject.verified(table, definition())
                        || spec.select(spec.sql()).expands())
                .map(table -> new Breakage(subject, table, spec.sql()).risks())
                .orElse(Map.of());
        boolean ownRefresh = views.schedule().isPresent()
                && views.fills()
                && !views.catchup()
                && old.isEmpty()
                && subject.tests().isEmpty();
        Mark mark = Feeding.from(draft, mark(), views.sources());
        Optional<RelationName> refresher =
                views.replaces() ? Optional.of(views.names().get(0)) : Optional.empty();
        subject.annotateAround(
                () -> {
                    Backfill backfill = new Backfill(
                            subject, load(ownRefresh ? Details.with(mark, Details.FED, "") : mark, !ownRefresh));
                    SharedCatchUp shared = new SharedCatchUp(subject, backfill, new Attaching(draft));
                    shared.builds(subject.name(), spec.sql(), risks);
                    new Followers(shared).beside();
                    shared.plan(subject::testStage);
                    if (ownRefresh) {
                        views.branches().forEach(feeding::start);
                        draft.alter(
                                subject.name(),
                                List.of("MODIFY COMMENT " + Sql.literal(subject.comment(mark))),
                                refresher);
                    }
                },
                refresher);
        if (old.isPresent()) {
            draft.readers(subject.name()).stream()
                    .filter(reader -> reader.observed().getMark() == null)
                    .forEach(reader ->
                            draft.note("the view " + reader + " reads it, and does not see the rebuilt rows"));
        }
        return subject.made(reason);
    }

    Mark mark() {
        Mark mark = Reshaping.declaring(subject.newMark(definition()), Shape.of(subject.spec()));
        return Details.with(
                Details.with(mark, Details.RUN, Backfill.run(subject.task())),
                Details.FED,
                Details.ofRelations(
                        Stream.concat(views.names().stream(), others().stream().map(Stored::identity))
                                .toList()));
    }

    /** {@code done} is the table's mark at the end. Without {@code connected}, the table comes empty and alone. */
    Load load(Mark done, boolean connected) {
        Draft draft = subject.draft();
        Feeding feeding = new Feeding(subject, views);
        Map<RelationName, Stored> retired = new LinkedHashMap<>();
        own().forEach(view -> retired.put(view.name(), view));
        List<Feed> feeds = new ArrayList<>();
        for (Branch branch : connected ? views.branches() : List.<Branch>of()) {
            Stored view = retired.get(branch.view());
            if (view == null && draft.stored(branch.view()).isPresent()) {
                throw subject.spec().nameTaken(branch.view());
            }
            Feed feed = feeding.feed(branch, feeding.mark(branch), views.fills());
            if (view != null
                    && branch.source().isPresent()
                    && view.target().equals(Optional.of(subject.name()))
                    && !view.pending()
                    && subject.verified(view, feeding.definition(branch))
                    && !subject.spec().select(branch.query()).expands()) {
                retired.remove(branch.view());
                feed = new Feed(feed.view(), feed.query(), feed.source(), "", feed.query(), "", feed.fills());
            }
            feeds.add(feed);
        }
        List<Target.Comment> marks = new ArrayList<>();
        for (Feed feed : new Refill(subject, subject.name(), others(), Set.of()).feeds(marks)) {
            feeds.add(feed);
            if (feed.created()) {
                retired.put(feed.view(), draft.stored(feed.view()).orElseThrow());
            }
        }
        boolean checked = feeds.stream().anyMatch(feed -> feed.source() != null);
        if (checked) {
            marks.add(new Target.Comment(subject.name(), subject.comment(done)));
        }
        Mark pending = Details.with(Details.pending(done), Details.BUILT, "");
        if (subject.existing().isEmpty()) {
            pending = Details.with(pending, Details.FIRST, subject.task().build());
        }
        Shape shape = Shape.of(subject.spec());
        Target target = Feeding.replacing(subject.name(), shape, List.copyOf(retired.keySet()), feeds, marks);
        return new Load(
                target, Optional.of(shape), subject.spec().sql(), List.of(), subject.comment(checked ? pending : done));
    }
}
