package dev.lockstep.clickhouse.materialization;

import dev.lockstep.clickhouse.catalog.Details;
import dev.lockstep.clickhouse.catalog.Question;
import dev.lockstep.clickhouse.catalog.Staging;
import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.clickhouse.catchup.Backfill;
import dev.lockstep.clickhouse.model.Views;
import dev.lockstep.clickhouse.model.Views.Branch;
import dev.lockstep.clickhouse.plan.Attachments;
import dev.lockstep.clickhouse.plan.Comparison;
import dev.lockstep.clickhouse.plan.Draft;
import dev.lockstep.clickhouse.plan.Receipts;
import dev.lockstep.clickhouse.plan.SchemaChange;
import dev.lockstep.clickhouse.plan.Subject;
import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.model.Names;
import dev.lockstep.events.Answer;
import dev.lockstep.events.Change;
import dev.lockstep.events.Mark;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Plan;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.Severity;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** One view with an explicit target. Its target is another model's, and may have other writers. */
final class ExplicitTargetPlanner {
    private static final String FED_BEFORE =
            "its target has rows from an earlier view of this name, so only catchup: false or a rebuild is exact";

    private final Subject subject;
    private final Draft draft;
    private final Views views;
    private final Branch branch;
    private final Feeding feeding;

    ExplicitTargetPlanner(Subject subject, Views views) {
        this.subject = subject;
        this.draft = subject.draft();
        this.views = views;
        this.branch = views.branches().get(0);
        this.feeding = new Feeding(subject, views);
    }

    Plan plan() {
        List<Stored> others = new ArrayList<>(others());
        if (subject.existing().isEmpty()) {
            renamed().ifPresent(others::remove);
        }
        others.removeAll(Attachments.companions(draft, subject.name()));
        feeding.refuse(others);
        Optional<Stored> target = draft.stored(views.target()).filter(table -> table.is(Stored.TABLE));
        if (target.isEmpty()) {
            if (!subject.task().provisional()) {
                throw subject.spec().invalid("its target " + Names.of(views.target()) + " is not a table that exists");
            }
            feeding.connect(branch);
            return subject.made("its target is not built yet");
        }
        Stored table = target.get();
        Optional<Stored> existing = subject.existing();
        if (existing.isEmpty()) {
            return create(table);
        }
        Stored view = existing.get();
        if (!suits(views, view)) {

            return remove(view, table);
        }
        Optional<RelationName> source = feeding.rebuiltSource(view);
        if (source.isPresent()
                || table.pending()
                || (view.pending() && branch.source().isPresent())) {
            return rebuild(
                    table,
                    view,
                    source.map(name -> "its source " + Names.of(name) + " was rebuilt")
                            .orElse("its target may lack rows from when the view was connected"));
        }
        return view.detail(Details.BUILT).isEmpty() || !feeding.sameQuery(branch, view)
                ? alter(view, table)
                : subject.finished(view, subject.keptMark(view, ""));
    }

    /** Whether the relation can become one of these views in place. */
    static boolean suits(Views views, Stored view) {
        return view.is(Stored.MATERIALIZED_VIEW)
                && view.target().equals(Optional.of(views.target()))
                && Feeding.sameKind(views, view);
    }

    private boolean backfills() {
        return views.schedule().isEmpty() && views.catchup() && Feeding.hasHistory(draft, branch.source());
    }

    /** A table that has been emptied, and has passed nothing on, has no rows to double. */
    private boolean hasRows(Stored table) {
        Answer any = draft.catalog()
                .ask(Question.ROWS.about("SELECT 1 FROM " + Sql.relation(table.name()) + " LIMIT 1", Map.of()));
        return any.getError() != null
                || !any.getRows().isEmpty()
                || !draft.readers(table.name()).isEmpty();
    }

    /** Whether its own plan would be nothing but a catch-up, so that another model's can do that for it. */
    boolean onlyCatchesUp(Stored table) {
        return sound(table)
                && subject.existing().isEmpty()
                && former().isEmpty()
                && new Receipts(draft, table).gone().isEmpty();
    }

    /** Likewise, whether on finding its source rebuilt it would rebuild the table, with no hold. */
    boolean onlyRefills(Stored table) {
        return subject.existing()
                        .filter(view -> suits(views, view)
                                && !view.pending()
                                && view.identity().equals(branch.identity()))
                        .isPresent()
                && target(table).rebuildable(draft.writers(table.name()))
                && sound(table);
    }

    private boolean sound(Stored table) {
        try {
            feeding.refuse(others());
            requireFit(table);
            return true;
        } catch (BadInput refused) {
            return false;
        }
    }

    private ExplicitTarget target(Stored table) {
        return new ExplicitTarget(subject, table);
    }

    private List<Stored> others() {
        return draft.writers(views.target()).stream()
                .filter(view -> !view.name().equals(subject.name()))
                .toList();
    }

    private Plan create(Stored table) {
        requireFit(table);
        boolean fed = new Receipts(draft, table).views().contains(branch.identity()) && hasRows(table);
        Optional<Stored> renamed = renamed();
        if (renamed.isPresent()) {
            return rename(renamed.get(), table);
        }
        boolean backfills = backfills();
        if (backfills && !fed) {
            holdIfFedBefore(table);
        }
        if (fed && backfills) {
            // The view comes first, pending, and the next round rebuilds the target from all of its views.
            target(table)
                    .holdRebuild(
                            FED_BEFORE, !subject.fullRefresh() || !target(table).rebuildable(others()));

            draft.ddl(
                    branch.view(),
                    "CREATE "
                            + feeding.feed(
                                            branch,
                                            Details.with(
                                                    Details.pending(feeding.mark(branch)),
                                                    Details.APPROVED,
                                                    subject.task().build()),
                                            false)
                                    .definition(branch.view(), table.name(), branch.query(), true));
            return Plan.newBuilder(subject.made("")).setContinues(true).build();
        }
        if (views.replaces() && !target(table).isTableModel()) {
            draft.hold("each refresh would replace all rows of " + table + ", which is not a table model");
        }
        subject.annotateAround(
                () -> {
                    if (views.replaces() && views.fills()) {
                        subject.test("(" + branch.query() + ")", branch.query());
                        feeding.start(branch);
                    } else if (fed) {
                        feeding.connect(branch);
                    } else {
                        feeding.attach(branch, table, table.mark());
                    }
                },
                Optional.empty());
        return subject.made("");
    }

    /** This project's views on the target whose models are gone. */
    private List<Stored> former() {
        return others().stream()
                .filter(view -> view.mark()
                                .filter(mark ->
                                        mark.getProject().equals(subject.task().project()))
                                .isPresent()
                        && isGone(view.owner())
                        && !view.owner().equals(views.target()))
                .toList();
    }

    private Optional<Stored> renamed() {
        return former().stream()
                .filter(view -> Feeding.sameKind(views, view) && feeding.sameQuery(branch, view))
                .findFirst();
    }

    private boolean isGone(RelationName model) {
        return subject.task().options().getWholeProject()
                && draft.catalog().model(model).isEmpty();
    }

    /** The next round gives the view its mark, as it would to one that it adopts. */
    private Plan rename(Stored view, Stored table) {
        draft.change("name of view", "", view.toString(), Names.of(subject.name()));
        new Receipts(draft, table).record(List.of(branch.identity()), List.of(view.identity()));
        draft.rename(view.name(), subject.name());

        return Plan.newBuilder(draft.plan(
                        Outcome.ALTERED, draft.summary(), subject.task().build()))
                .setContinues(true)
                .build();
    }

    /** A view that was renamed and edited at once, or pruned first, cannot be told from a new one. */
    private void holdIfFedBefore(Stored table) {
        Stream.concat(
                        former().stream()
                                .filter(view -> view.source().equals(branch.source()))
                                .map(Stored::name),
                        new Receipts(draft, table)
                                .gone().stream()
                                        .filter(name -> isGone(name)
                                                && !target(table).identities().contains(name)))
                .findFirst()
                .ifPresent(feeding::holdSecondBackfill);
    }

    /** The view cannot be changed in place, so it goes, and the next round creates it. */
    private Plan remove(Stored old, Stored table) {
        requireFit(table);
        Attachments attachments = new Attachments(subject);
        if (!old.is(Stored.MATERIALIZED_VIEW)) {
            draft.change("materialization", "", Replacement.materialization(old), "view to " + table);
            attachments.holdIfRowsAreLost(old);
            attachments.vacate().forEach(draft::drop);
        } else if (old.target().equals(Optional.of(table.name()))) {
            feeding.holdKindChange(old);
            if (backfills()) {
                // Asked now, while the view is still there.
                target(table).holdRebuild(FED_BEFORE, !target(table).rebuildable(others()));
            }
            List<Stored> branches = Attachments.companions(draft, subject.name());
            new Receipts(draft, table)
                    .record(
                            target(table).identities(),
                            Stream.concat(Stream.of(old), branches.stream())
                                    .map(Stored::identity)
                                    .toList());
            branches.forEach(draft::drop);
        } else {
            String before = old.target().map(Names::of).orElse("a table of its own");
            draft.change("target", "", before, table.toString());
            if (!subject.fullRefresh()) {
                draft.hold("its target goes from %s to %s; deploy with --full-refresh".formatted(before, table));
            }
        }
        draft.drop(old);
        return Plan.newBuilder(subject.made(draft.summary())).setContinues(true).build();
    }

    private Plan rebuild(Stored table, Stored view, String reason) {
        boolean rebuildable = target(table).rebuildable(draft.writers(table.name()));
        boolean approved = view.detail(Details.APPROVED).equals(subject.task().build())
                || (subject.fullRefresh() && rebuildable)
                || table.pending();
        target(table).holdRebuild(reason, !approved && (view.pending() || !rebuildable));
        if (!feeding.sameQuery(branch, view)) {
            requireFit(table);
        }
        SharedCatchUp shared =
                new SharedCatchUp(subject, new Backfill(subject, target(table).refill(Set.of())), new Attaching(draft));
        shared.builds(table.name(), "SELECT * FROM " + Sql.relation(table.name()), Map.of());
        new Followers(shared).below();
        shared.plan(() -> subject.test(Sql.relation(draft.staging(Staging.STAGE, table.name())), branch.query()));
        draft.costs(Severity.REBUILD);
        return Plan.newBuilder(
                        draft.plan(Outcome.REBUILT, reason, subject.task().build()))
                .setContinues(true)
                .build();
    }

    private Plan alter(Stored view, Stored table) {
        boolean edited = !feeding.sameQuery(branch, view);
        if (edited) {
            requireFit(table);
        }
        Receipts receipts = new Receipts(draft, table);
        if (!views.replaces() && !receipts.views().contains(branch.identity())) {
            // A view that is adopted has written rows too, which must outlast it.
            receipts.record(List.of(branch.identity()), List.of());
        }
        Mark kept = view.mark().isPresent()
                ? Feeding.from(draft, subject.keptMark(view, ""), views.sources())
                : feeding.mark(branch);
        Mark mark = Mark.newBuilder(Details.with(
                        Details.with(feeding.align(branch, view, kept), Details.FIRST, ""), Details.BUILT, ""))
                .setDone(true)
                .build();
        boolean refreshes = views.replaces() && views.fills() && (edited || view.pending() || subject.stale(view));
        if (refreshes) {
            feeding.refresh(branch);
            mark = Mark.newBuilder(mark)
                    .setBuild(subject.task().build())
                    .setParents(subject.task().parents())
                    .build();
        } else if (subject.fullRefresh() && !subject.task().upstreamChanged()) {
            draft.note("the rows that it has written stay; deploy " + table + " with --full-refresh to rebuild them");
        }
        subject.annotate(view, mark, Optional.empty());
        return refreshes && draft.summary().isEmpty() && view.mark().isPresent()
                ? draft.plan(Outcome.REFRESHED, "a parent has changed", mark.getBuild())
                : subject.kept(view, mark);
    }

    /** MODIFY QUERY accepts columns that the target lacks, and drops their values. */
    private void requireFit(Stored table) {
        Comparison comparison = new Comparison(subject);
        comparison.enforceContract(branch.query());
        List<Change> changes = comparison.columnChanges(table, branch.query());
        List<String> lacking = changes.stream()
                .filter(change -> change.getBefore() == null)
                .map(Change::getSubject)
                .toList();
        if (!lacking.isEmpty() && !subject.task().provisional()) {
            throw subject.spec()
                    .invalid(
                            "its target %s has no column %s; add it to that model, with mv_on_schema_change: append_new_columns"
                                    .formatted(table, String.join(", ", lacking)));
        }
        SchemaChange.requireConvertible(subject, branch.query(), changes);
    }
}
