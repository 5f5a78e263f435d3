package dev.lockstep.clickhouse.materialization;

import dev.lockstep.clickhouse.catalog.Action;
import dev.lockstep.clickhouse.catalog.Details;
import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.clickhouse.catchup.Backfill;
import dev.lockstep.clickhouse.catchup.Feed;
import dev.lockstep.clickhouse.catchup.Load;
import dev.lockstep.clickhouse.model.Shape;
import dev.lockstep.clickhouse.plan.Attachments;
import dev.lockstep.clickhouse.plan.Breakage;
import dev.lockstep.clickhouse.plan.Comparison;
import dev.lockstep.clickhouse.plan.Draft;
import dev.lockstep.clickhouse.plan.Receipts;
import dev.lockstep.clickhouse.plan.Reshaping;
import dev.lockstep.clickhouse.plan.SchemaChange;
import dev.lockstep.clickhouse.plan.Subject;
import dev.lockstep.clickhouse.sql.Engine;
import dev.lockstep.clickhouse.sql.Spelling;
import dev.lockstep.core.model.Hashes;
import dev.lockstep.core.planning.Moments;
import dev.lockstep.core.warehouse.Task;
import dev.lockstep.events.Command;
import dev.lockstep.events.Lane;
import dev.lockstep.events.Mark;
import dev.lockstep.events.Plan;
import dev.lockstep.events.RelationName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A table is built aside and swapped in, unless views write to it: then it keeps its rows until a full refresh. */
final class TablePlanner {
    private final Subject subject;
    private final Draft draft;
    private final Shape shape;
    private final String query;
    private final String definition;

    TablePlanner(Subject subject) {
        this.subject = subject;
        this.draft = subject.draft();
        this.shape = Shape.of(subject.spec());
        this.query = subject.spec().sql();
        Map<String, String> settings = new HashMap<>(subject.spec().settings());
        settings.replaceAll((name, value) -> steady(value));
        this.definition = Hashes.of(Stored.TABLE, Spelling.of(steady(query)), shape.spelling(), settings);
    }

    Shape shape() {
        return shape;
    }

    /** A hash of the query alone. */
    String query() {
        return Hashes.of(Spelling.of(steady(query)));
    }

    private String steady(String text) {
        return Moments.steady(subject.task().model(), text);
    }

    String definition() {
        return definition;
    }

    Plan plan() {
        Optional<Stored> existing = subject.existing();
        if (existing.isEmpty()
                || !Replacement.materialization(existing.get()).equals(Stored.TABLE)
                || !new Attachments(subject).own().isEmpty()) {
            return replace();
        }
        Stored table = existing.get();
        if (!table.detail(Details.BUILT).isEmpty() && matches(table)) {
            return subject.finished(table, subject.keptMark(table, definition));
        }
        if (subject.fullRefresh() || table.pending()) {
            return build(table.pending() ? "its last build was not finished" : "a full refresh was asked for");
        }
        if (hasRowsFromViews(table)) {
            return protect(table);
        }
        String reason = reason(table);
        if (!reason.isEmpty()) {
            return build(reason);
        }
        Mark mark = Reshaping.declaring(subject.keptMark(table, definition), shape);
        subject.annotate(table, mark, Optional.empty());
        return subject.kept(table, mark);
    }

    /** Whether this deployment is sure to keep the table's rows and columns, whenever its turn is. */
    boolean stays(Stored table) {
        Task task = subject.task();
        return !task.options().getFullRefresh()
                && matches(table)
                && (!draft.writers(table.name()).isEmpty()
                        || (task.options().getCommand() == Command.APPLY
                                && task.model().getParents().stream()
                                        .allMatch(parent ->
                                                draft.catalog().model(parent).isEmpty())));
    }

    /** Whether its own plan is sure to build it, with no hold, once these tables are made anew. */
    boolean dueAfter(Set<RelationName> built) {
        if (!Engine.of(shape.engine()).keepsRows()) {
            return false;
        }
        return subject.existing()
                .map(table -> Replacement.materialization(table).equals(Stored.TABLE)
                        && table.mark()
                                .filter(mark ->
                                        mark.getProject().equals(subject.task().project()))
                                .isPresent()
                        && (subject.fullRefresh()
                                || (!hasRowsFromViews(table)
                                        && (subject.task().options().getCommand() == Command.RUN
                                                || !matches(table)
                                                || subject.task().model().getParents().stream()
                                                        .anyMatch(built::contains)))))
                .orElse(true);
    }

    private boolean matches(Stored table) {
        return table.mark().map(Mark::getDefinition).equals(Optional.of(definition));
    }

    private boolean hasRowsFromViews(Stored table) {
        return !draft.writers(table.name()).isEmpty()
                || !new Receipts(draft, table).views().isEmpty();
    }

    /** Builds the table where there is none, or a relation of another materialization. */
    Plan replace() {
        subject.existing().ifPresent(old -> {
            draft.change(
                    "materialization",
                    "",
                    Replacement.materialization(old),
                    subject.task().model().getMaterialized());
            new Attachments(subject).holdIfRowsAreLost(old);
        });
        return build("materialization changed");
    }

    private String reason(Stored table) {
        if (table.mark()
                .filter(mark -> !mark.getDefinition().equals(definition))
                .isPresent()) {
            new Reshaping(subject, shape, table).all().forEach(draft::change);
            new Comparison(subject).columnChanges(table, query).forEach(draft::change);
            if (draft.summary().isEmpty()) {
                // The server does not keep a table's query.
                draft.change("query", "", "", query);
            }
            return draft.summary();
        }
        if (subject.stale(table)) {
            return "a parent has changed";
        }
        if (subject.task().options().getCommand() == Command.RUN && !subject.built()) {
            return "a run rebuilds tables";
        }
        boolean verified = subject.verified(table, definition);
        // A post-hook may have made the difference, and would make it again.
        boolean hooked = !subject.task().model().getPostHooks().isEmpty();
        if (!verified) {
            Reshaping reshaping = new Reshaping(subject, shape, table);
            (hooked ? reshaping.structural() : reshaping.all()).forEach(draft::change);
            if (!hooked
                    && !shape.parts().containsKey("ttl")
                    && !table.attribute("ttl").isEmpty()) {
                draft.change("ttl", "", table.attribute("ttl"), null);
            }
        }
        if (!verified || subject.columnsMayDiffer(table)) {
            new Comparison(subject)
                    .columnChanges(table, query).stream()
                            .filter(change -> !hooked || change.getBefore() == null)
                            .forEach(draft::change);
        }
        return draft.summary();
    }

    private Plan protect(Stored table) {
        Mark mark = Reshaping.declaring(subject.keptMark(table, definition), shape);
        Optional<RelationName> refresher = draft.refresher(table.name());
        if (!subject.verified(table, definition) || subject.columnsMayDiffer(table)) {
            Reshaping reshaping = new Reshaping(subject, shape, table);
            if (!reshaping.structural().isEmpty()) {
                return holdRebuild(reshaping, "it has rows from views");
            }
            SchemaChange columns = schemaChange(table, "mv_on_schema_change");
            columns.widen(refresher);
            reshaping.alter(refresher);
            columns.narrow(refresher);
            if (draft.hasSteps()) {
                mark = Mark.newBuilder(
                                columns.changes()
                                        ? Details.renewed(
                                                mark, table, subject.task().build())
                                        : mark)
                        .setDefinition(definition)
                        .build();
            }
        }
        if (!mark.getDefinition().equals(definition) || subject.task().options().getCommand() == Command.RUN) {
            draft.note("it has rows from views, so it keeps them; --full-refresh rebuilds it");
        }
        subject.annotate(table, mark, refresher);
        return subject.kept(table, mark);
    }

    SchemaChange schemaChange(Stored table, String key) {
        Comparison comparison = new Comparison(subject);
        comparison.enforceContract(query);
        return new SchemaChange(subject, table, key, query, comparison.columnChanges(table, query));
    }

    Plan holdRebuild(Reshaping reshaping, String because) {
        reshaping.structural().forEach(draft::change);
        draft.hold("%s, which takes a new table, and %s; deploy with --full-refresh to rebuild it"
                .formatted(Comparison.inWords(reshaping.structural()), because));
        return build(draft.summary());
    }

    Plan build(String reason) {
        new Comparison(subject).enforceContract(query);
        Optional<Stored> old = subject.existing();
        Mark mark = mark();
        if (old.isEmpty() && shape.plain() && subject.tests().isEmpty()) {
            // The server shows such a table only once it is filled, and refuses a former owner's late statement.
            String sql = shape.create(subject.name(), subject.comment(mark)) + " AS\n" + query;
            subject.annotateAround(
                    () -> draft.step(Lane.DATA, Action.SCRIPT, subject.name(), List.of(sql), Map.of()),
                    Optional.empty());
            return subject.made(reason);
        }
        Map<RelationName, String> risks = old.filter(table -> !subject.verified(table, definition)
                        || subject.spec().select(query).expands())
                .map(table -> new Breakage(subject, table, query).risks())
                .orElse(Map.of());
        Load load = load(mark, Set.of(), Map.of());
        subject.annotateAround(
                () -> {
                    SharedCatchUp shared =
                            new SharedCatchUp(subject, new Backfill(subject, load), new Attaching(draft));
                    shared.builds(subject.name(), query, risks);
                    if (!shared.live().isEmpty()) {
                        new Followers(shared).below();
                    }
                    shared.plan(subject::testStage);
                },
                draft.refresher(subject.name()).filter(view -> !own().contains(view)));
        return subject.made(reason);
    }

    /** Its build within another model's catch-up, which makes {@code built} anew. */
    Load following(Set<RelationName> built, Map<RelationName, Feed> added) {
        return load(
                Details.with(mark(), Details.BUILT, subject.existing().isPresent() ? "again" : "first"), built, added);
    }

    private Load load(Mark mark, Set<RelationName> built, Map<RelationName, Feed> added) {
        return new Refill(subject, subject.name(), new Attachments(subject).others(), built)
                .load(Optional.of(shape), List.of(query), own(), added, mark, subject::comment);
    }

    private List<RelationName> own() {
        return new Attachments(subject).own().stream().map(Stored::name).toList();
    }

    private Mark mark() {
        return Details.with(
                Reshaping.declaring(subject.newMark(definition), shape),
                Details.QUERY,
                subject.spec().is(Stored.TABLE) ? "" : query());
    }
}
