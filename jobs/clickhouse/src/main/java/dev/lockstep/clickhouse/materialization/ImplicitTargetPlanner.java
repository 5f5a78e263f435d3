package dev.lockstep.clickhouse.materialization;

import dev.lockstep.clickhouse.catalog.Definitions;
import dev.lockstep.clickhouse.catalog.Details;
import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.clickhouse.model.Shape;
import dev.lockstep.clickhouse.model.Spec;
import dev.lockstep.clickhouse.model.Views;
import dev.lockstep.clickhouse.model.Views.Branch;
import dev.lockstep.clickhouse.plan.Attachments;
import dev.lockstep.clickhouse.plan.Comparison;
import dev.lockstep.clickhouse.plan.Draft;
import dev.lockstep.clickhouse.plan.Receipts;
import dev.lockstep.clickhouse.plan.Reshaping;
import dev.lockstep.clickhouse.plan.SchemaChange;
import dev.lockstep.clickhouse.plan.Subject;
import dev.lockstep.core.model.Names;
import dev.lockstep.core.warehouse.Task;
import dev.lockstep.events.Mark;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Plan;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.Severity;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A materialized_view model whose relation is the table, with a view for each branch beside it. */
final class ImplicitTargetPlanner {
    private final Subject subject;
    private final Draft draft;
    private final Views views;
    private final Feeding feeding;
    private final OwnTarget target;
    private final Pairing pairing;

    ImplicitTargetPlanner(Subject subject, Views views) {
        this.subject = subject;
        this.draft = subject.draft();
        this.views = views;
        this.feeding = new Feeding(subject, views);
        this.target = new OwnTarget(subject, views);
        this.pairing = new Pairing(feeding, subject.existing().isPresent() ? target.own() : List.of());
    }

    Plan plan() {
        draft.companions(views.names());
        Optional<Stored> existing = subject.existing();
        if (existing.isEmpty()) {
            feeding.refuse(target.others());
            return target.build("");
        }
        Stored table = existing.get();
        pairing.adopt(strays());
        List<Stored> others = new ArrayList<>(target.others());
        others.removeAll(pairing.present().values());
        feeding.refuse(others);
        boolean ours = table.mark().isPresent()
                ? table.detail(Details.AS).equals(Stored.MATERIALIZED_VIEW)
                : !pairing.present().isEmpty() || !pairing.spare().isEmpty();
        if (!table.is(Stored.TABLE) || !ours) {
            draft.change("materialization", "", Replacement.materialization(table), Stored.MATERIALIZED_VIEW);
            new Attachments(subject).holdIfRowsAreLost(table);
            return target.build("materialization changed");
        }
        if (!table.detail(Details.BUILT).isEmpty()
                && table.mark().orElseThrow().getDefinition().equals(target.definition())
                && feeding.rebuiltSource(table).isEmpty()) {
            return subject.finished(table, subject.keptMark(table, target.definition()));
        }
        Reshaping reshaping = new Reshaping(subject, Shape.of(subject.spec()), table);
        String reason = rebuild(table, reshaping);
        if (!reason.isEmpty()) {
            return target.build(reason);
        }
        others.stream()
                .filter(view -> view.observed().getMark() == null)
                .forEach(view -> draft.note(
                        "the view " + view + " also writes to it. If it is left from a former branch, drop it"));
        return alter(table, reshaping);
    }

    /** Views that dbt may have made for a former name of a branch. */
    private List<Stored> strays() {
        return target.others().stream()
                .filter(view -> view.observed().getMark() == null
                        && view.name().getSchemaName().equals(subject.name().getSchemaName())
                        && view.name().getName().startsWith(subject.name().getName() + "_")
                        && draft.catalog().model(view.name()).isEmpty())
                .toList();
    }

    /** Whether the table has rows from a view of a missing branch's name, which is gone and not renamed. */
    private boolean fedBefore(Stored table, RelationName view) {
        return Details.relations(table.detail(Details.FED)).contains(view)
                && !pairing.before().contains(view);
    }

    /** Why the table must be built anew, or nothing. Holds that where rows may be lost. */
    private String rebuild(Stored table, Reshaping reshaping) {
        List<Stored> own = Stream.concat(pairing.present().values().stream(), pairing.spare().stream())
                .toList();
        Optional<Stored> otherKind =
                own.stream().filter(view -> !Feeding.sameKind(views, view)).findFirst();
        otherKind.ifPresent(feeding::holdKindChange);
        if (otherKind.isPresent() || subject.fullRefresh() || table.pending()) {
            return otherKind.isPresent()
                    ? draft.summary()
                    : table.pending() ? "its last build was not finished" : "a full refresh was asked for";
        }
        String reason = "";
        boolean held = !views.replaces();
        Optional<RelationName> doubtful = Stream.concat(
                        pairing.missing().stream()
                                .filter(branch -> Feeding.hasHistory(draft, branch.source()))
                                .map(Branch::view)
                                .filter(view -> fedBefore(table, view)),
                        own.stream().filter(Stored::pending).map(Stored::name))
                .filter(view -> views.schedule().isEmpty() && views.catchup())
                .findFirst();
        Optional<RelationName> source = feeding.rebuiltSource(table);
        if (!reshaping.structural().isEmpty()) {
            reshaping.structural().forEach(draft::change);
            reason = Comparison.inWords(reshaping.structural()) + ", which takes a new table";
        } else if (doubtful.isPresent()) {
            reason = "it has some of the rows of the view " + Names.of(doubtful.get())
                    + " and may lack others, so only a rebuild is exact";
        } else if (source.isPresent()) {
            reason = "its source " + Names.of(source.get()) + " was rebuilt";
            held = !target.others().isEmpty()
                    || !pairing.spare().isEmpty()
                    || new Attachments(subject)
                            .losesRows(table, List.copyOf(pairing.present().values()));
        }
        if (!reason.isEmpty() && held) {
            draft.hold(
                    reason + ". A rebuild keeps only the rows that its sources still have; deploy with --full-refresh");
        }
        return reason;
    }

    private Plan alter(Stored table, Reshaping reshaping) {
        Spec spec = subject.spec();
        Task task = subject.task();
        Optional<RelationName> refresher = draft.refresher(table.name());
        Mark mark = Reshaping.declaring(subject.keptMark(table, target.definition()), Shape.of(spec));
        Optional<SchemaChange> columns = Optional.empty();
        if (!subject.verified(table, target.definition()) || subject.columnsMayDiffer(table)) {
            Comparison comparison = new Comparison(subject);
            comparison.enforceContract(spec.sql());
            columns = Optional.of(new SchemaChange(
                    subject, table, "on_schema_change", spec.sql(), comparison.columnChanges(table, spec.sql())));
        }
        columns.ifPresent(change -> change.widen(refresher));
        reshaping.alter(refresher);
        boolean renewed = columns.filter(SchemaChange::changes).isPresent();
        if (pairing.renames() && table.mark().isPresent()) {
            // After a crash among the renames, a name that has passed to a new branch must not count as filled.
            new Receipts(draft, table).record(pairing.after(), pairing.before());
        }
        pairing.arrange();
        for (Map.Entry<Branch, Stored> pair : pairing.present().entrySet()) {
            renewed |= align(pair.getKey(), pair.getValue(), table, renewed);
        }
        mark = Details.fed(mark, pairing.after(), pairing.before());
        columns.ifPresent(change -> change.narrow(refresher));
        if (draft.hasSteps() || !pairing.missing().isEmpty()) {
            mark = Feeding.from(
                    draft,
                    Mark.newBuilder(mark).setDefinition(target.definition()).build(),
                    views.sources());
        }
        if (renewed || !pairing.missing().isEmpty()) {
            mark = Mark.newBuilder(Details.renewed(mark, table, task.build()))
                    .setParents(task.parents())
                    .build();
        }
        if (pairing.missing().isEmpty()) {
            subject.annotate(table, mark, refresher);
            return views.replaces()
                            && renewed
                            && draft.summary().isEmpty()
                            && table.mark().isPresent()
                    ? draft.plan(Outcome.REFRESHED, "a parent has changed", mark.getBuild())
                    : subject.kept(table, mark);
        }
        Branch branch = pairing.missing().get(0);
        draft.change("view", branch.view().getName(), null, branch.query());
        draft.costs(Severity.ADDITIVE);
        if (views.replaces() && views.fills()) {
            feeding.start(branch);
        } else if (fedBefore(table, branch.view())) {
            feeding.connect(branch);
        } else {
            if (views.fills() && Feeding.hasHistory(draft, branch.source())) {
                // A branch that was removed earlier may be this one, under another name.
                new Receipts(draft, table)
                        .gone().stream()
                                .filter(name -> !views.names().contains(name))
                                .findFirst()
                                .ifPresent(feeding::holdSecondBackfill);
            }
            feeding.attach(branch, table, Optional.of(mark));
        }
        // One branch at a time, and then the table's comments.
        return Plan.newBuilder(draft.plan(Outcome.ALTERED, draft.summary(), mark.getBuild()))
                .setContinues(true)
                .build();
    }

    /** Returns whether the table's rows are replaced. */
    private boolean align(Branch branch, Stored view, Stored table, boolean reshaped) {
        Mark kept = view.mark()
                .filter(mark -> mark.getDone() && view.name().equals(branch.view()))
                .orElse(feeding.mark(branch));
        Mark mark = feeding.align(branch, view, kept);
        boolean refreshes = views.replaces()
                && views.fills()
                && (reshaped || view.pending() || subject.stale(table) || !feeding.sameQuery(branch, view));
        if (refreshes) {
            feeding.refresh(branch);
        } else if (view.pending() && views.appends()) {
            feeding.await(branch);
        }
        if ((views.replaces() && !feeding.sameQuery(branch, view))
                || !view.mark().equals(Optional.of(kept))) {
            draft.ddl(branch.view(), Draft.commenting(branch.view(), Definitions.comment(view.description(), mark)));
        }
        return refreshes;
    }
}
