package dev.lockstep.clickhouse.materialization;

import dev.lockstep.clickhouse.catalog.Definitions;
import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.clickhouse.catchup.Load;
import dev.lockstep.clickhouse.model.Spec;
import dev.lockstep.clickhouse.model.Views;
import dev.lockstep.clickhouse.model.Views.Branch;
import dev.lockstep.clickhouse.plan.Attachments;
import dev.lockstep.clickhouse.plan.Receipts;
import dev.lockstep.clickhouse.plan.Subject;
import dev.lockstep.events.Mark;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.RelationName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The table that a model's views write to: whether a rebuild would give all of its rows again, and that rebuild's load. */
record ExplicitTarget(Subject subject, Stored table) {
    /** Under which the table's receipts know the branches of the model. */
    List<RelationName> identities() {
        return Views.of(subject.task().model()).orElseThrow().branches().stream()
                .map(Branch::identity)
                .toList();
    }

    boolean isTableModel() {
        return model().isPresent();
    }

    /** Whether all of the table's rows come from this model and from {@code writers}, whose models can give them again. */
    boolean rebuildable(List<Stored> writers) {
        return isTableModel()
                && identities().containsAll(new Receipts(subject.draft(), table).gone())
                && writers.stream()
                        .allMatch(writer -> !new Attachments(subject).forgets(writer)
                                && Feeding.wanted(subject.draft(), writer)
                                        .flatMap(all -> all.only(writer.identity()))
                                        .filter(Views::fills)
                                        .isPresent());
    }

    void holdRebuild(String reason, boolean held) {
        if (held) {
            subject.draft()
                    .hold("%s. A rebuild of %s keeps only the rows that the sources of its views still have"
                            .formatted(reason, table));
        }
    }

    /** The table as it is, filled again by all of its views. The same plan makes {@code built} anew. */
    Load refill(Set<RelationName> built) {
        List<String> rows = model().map(model -> List.of(new Spec(model).sql())).orElse(List.of());
        Mark mark = table.mark()
                .map(own -> Mark.newBuilder(own).setDone(true).build())
                .orElse(new Mark(
                        table.name(),
                        subject.task().model().getRelation(),
                        subject.task().project(),
                        "",
                        subject.task().build(),
                        "",
                        true,
                        Map.of()));
        return new Refill(subject, table.name(), subject.draft().writers(table.name()), built)
                .load(
                        Optional.empty(),
                        rows,
                        List.of(),
                        Map.of(),
                        mark,
                        done -> Definitions.comment(table.description(), done));
    }

    private Optional<ModelDefinition> model() {
        return subject.draft()
                .catalog()
                .model(table.name())
                .filter(model -> model.getMaterialized().equals(Stored.TABLE));
    }
}
