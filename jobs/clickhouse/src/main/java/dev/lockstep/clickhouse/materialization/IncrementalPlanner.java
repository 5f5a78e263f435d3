package dev.lockstep.clickhouse.materialization;

import dev.lockstep.clickhouse.catalog.Details;
import dev.lockstep.clickhouse.catalog.Staging;
import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.clickhouse.catchup.Backfill;
import dev.lockstep.clickhouse.catchup.Load;
import dev.lockstep.clickhouse.catchup.Merge;
import dev.lockstep.clickhouse.catchup.Target;
import dev.lockstep.clickhouse.model.Increment;
import dev.lockstep.clickhouse.model.Spec;
import dev.lockstep.clickhouse.plan.Attachments;
import dev.lockstep.clickhouse.plan.Comparison;
import dev.lockstep.clickhouse.plan.Draft;
import dev.lockstep.clickhouse.plan.Reshaping;
import dev.lockstep.clickhouse.plan.SchemaChange;
import dev.lockstep.clickhouse.plan.Subject;
import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.core.model.Hooks;
import dev.lockstep.events.Answer;
import dev.lockstep.events.Command;
import dev.lockstep.events.Mark;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Plan;
import dev.lockstep.events.Severity;
import java.util.List;
import java.util.Optional;

/** New rows are staged. They are then moved in, or swapped in with the old rows that stay, so no reader sees a gap. */
record IncrementalPlanner(Subject subject) {
    private static final String EDITED = "query changed";

    Plan plan() {
        Draft draft = subject.draft();
        TablePlanner tables = new TablePlanner(subject);
        Optional<Stored> existing = subject.existing()
                .filter(old ->
                        old.is(Stored.TABLE) && new Attachments(subject).own().isEmpty());
        if (existing.isEmpty()) {
            return tables.replace();
        }
        Stored table = existing.get();
        if (subject.fullRefresh() || table.pending()) {
            return tables.build(table.pending() ? "its last build was not finished" : "a full refresh was asked for");
        }
        String definition = tables.definition();
        boolean dataRun = subject.task().model().getDataRun() && table.mark().isPresent();
        Mark mark = subject.keptMark(table, definition);
        boolean edited = !dataRun && !mark.getDefinition().equals(definition);
        if (dataRun && !mark.getDefinition().equals(definition)) {
            draft.note(
                    "its definition differs from the deployed one, by this run's variables or by an edit. A data run keeps the deployed one; `apply` deploys an edit");
        }
        String reason = subject.built() ? "" : reason(table, edited);
        if (!dataRun && (!subject.verified(table, definition) || subject.columnsMayDiffer(table))) {
            if (!reason.isEmpty() && Increment.of(subject.spec()).strategy() != Increment.Strategy.APPEND) {
                // Both answers will be needed, and come in one trip.
                draft.catalog()
                        .ask(List.of(
                                new Comparison(subject)
                                        .describing(subject.spec().sql()),
                                Merge.signing(table.name())));
            }
            Reshaping reshaping = new Reshaping(subject, tables.shape(), table);
            if (!reshaping.structural().isEmpty()) {
                return tables.holdRebuild(
                        reshaping, "an incremental table may hold rows that its query no longer gives");
            }
            SchemaChange columns = tables.schemaChange(table, "on_schema_change");
            columns.widen(Optional.empty());
            reshaping.alter(Optional.empty());
            columns.narrow(Optional.empty());
            // A change of shape alone is no reason to run the query, which may append what is there already.
            if (edited && reason.equals(EDITED) && table.detail(Details.QUERY).equals(tables.query())) {
                reason = "";
            }
            mark = Reshaping.declaring(
                    Mark.newBuilder(mark).setDefinition(definition).build(), tables.shape());
            mark = Details.with(mark, Details.QUERY, tables.query());
        }
        if (reason.isEmpty() || !new Watermark(subject, table).mayRun()) {
            subject.annotate(table, mark, Optional.empty());
            return subject.kept(table, mark);
        }
        if (edited) {
            draft.note("the rows that it has stay as the former query made them; --full-refresh rebuilds them");
        }
        String changes = draft.summary();
        if (!dataRun) {
            // Until the rows are in, the mark says that they are due.
            Mark due = Mark.newBuilder(mark).setBuild("").setParents("").build();
            subject.annotate(
                    table, table.mark().isPresent() ? subject.keptMark(table, definition) : due, Optional.empty());
        }
        advance(
                table,
                Mark.newBuilder(dataRun ? table.mark().orElseThrow() : mark)
                        .setParents(subject.task().parents())
                        .build());
        draft.costs(Severity.ADDITIVE);
        // Under apply, ALTERED would skip the hooks that belong to a batch.
        boolean altered = !changes.isEmpty() && subject.task().options().getCommand() == Command.RUN;
        return draft.plan(
                altered ? Outcome.ALTERED : Outcome.REFRESHED,
                changes.isEmpty() ? reason : changes,
                subject.task().build());
    }

    private String reason(Stored table, boolean edited) {
        if (subject.task().options().getCommand() == Command.RUN) {
            return "a run advances it";
        }
        return subject.stale(table) ? "a parent has changed" : edited ? EDITED : "";
    }

    private void advance(Stored table, Mark mark) {
        Spec spec = subject.spec();
        Draft draft = subject.draft();
        String incremental = spec.model().getIncrementalSql();
        if (incremental == null) {
            throw spec.invalid(
                    "its table exists, and the manifest lacks the query for that case; run `lockstep compile`, and deploy what it saves");
        }
        draft.use(new Spec(Hooks.advancing(spec.model())).settings());
        String query = spec.statement(incremental);
        Increment increment = Increment.of(spec);
        String name = Sql.relation(table.name());
        String stage = Sql.relation(draft.staging(Staging.STAGE, table.name()));
        String shown = "SELECT * FROM " + name + " UNION ALL SELECT * FROM (" + query + ")";
        Mark done = Details.renewed(mark, table, subject.task().build());
        if (increment.strategy() == Increment.Strategy.APPEND) {
            Target target =
                    Target.adding(table, List.of(), List.of(new Target.Comment(table.name(), subject.comment(done))));
            new Backfill(subject, Load.adding(target, List.of(query)))
                    .plan(() ->
                            subject.test("(SELECT * FROM " + name + " UNION ALL SELECT * FROM " + stage + ")", shown));
            return;
        }
        Mark swapped = Details.with(Details.with(done, Details.ORIGIN, ""), Details.RUN, Backfill.run(subject.task()));
        Answer signed = draft.catalog().ask(Merge.signing(table.name()));
        if (signed.getError() != null && !subject.task().provisional()) {
            throw spec.invalid("others' inserts into it cannot be watched for: " + signed.getError());
        }
        String signature = signed.getError() == null ? signed.getRows().get(0).get(0) : "unknown";

        String kept = increment.key().isEmpty()
                ? query
                : "SELECT * FROM %s WHERE NOT %s UNION ALL SELECT * FROM (%s)"
                        .formatted(name, increment.replaced("(" + query + ")"), query);
        Target target =
                Target.of(table.name(), true, table.engine(), table::attribute, List.of(), List.of(), List.of());
        new Backfill(subject, Load.adding(target, List.of(query)))
                .planMerge(
                        new Merge(
                                table,
                                increment,
                                signature,
                                subject.comment(Details.copying(swapped, table, signature))),
                        () -> subject.test(stage, kept));
    }
}
