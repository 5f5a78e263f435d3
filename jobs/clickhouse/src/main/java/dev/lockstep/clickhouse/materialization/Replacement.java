package dev.lockstep.clickhouse.materialization;

import dev.lockstep.clickhouse.catalog.Details;
import dev.lockstep.clickhouse.catalog.Staging;
import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.clickhouse.plan.Attachments;
import dev.lockstep.clickhouse.plan.Breakage;
import dev.lockstep.clickhouse.plan.Draft;
import dev.lockstep.clickhouse.plan.Subject;
import dev.lockstep.events.RelationName;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Puts a view or a dictionary in the place of whatever has its name. */
record Replacement(Subject subject) {
    /** {@code definition} gives what follows CREATE OR REPLACE, for a name. */
    void define(String kind, String query, Function<RelationName, String> definition) {
        Draft draft = subject.draft();
        RelationName name = subject.name();
        Optional<Stored> old = subject.existing();
        if (old.isPresent() && !query.isEmpty()) {
            new Breakage(subject, old.get(), query).prevent();
        }
        subject.annotateAround(
                () -> {
                    if (old.isEmpty() && kind.equals(Stored.VIEW)) {
                        // Without OR REPLACE, a former owner's late statement fails.
                        draft.ddl(name, "CREATE " + definition.apply(name));
                    } else if (old.isEmpty() || old.get().is(kind)) {
                        draft.ddl(name, "CREATE OR REPLACE " + definition.apply(name));
                    } else {
                        swap(old.get(), kind, definition);
                    }
                },
                Optional.empty());
    }

    private void swap(Stored old, String kind, Function<RelationName, String> definition) {
        Draft draft = subject.draft();
        Attachments attachments = new Attachments(subject);
        RelationName stage = draft.staging(Staging.STAGE, old.name());
        draft.change("materialization", "", materialization(old), kind);
        attachments.holdIfRowsAreLost(old);
        List<Stored> views = attachments.vacate();
        draft.ddl(stage, "CREATE OR REPLACE " + definition.apply(stage));
        views.forEach(draft::drop);
        draft.ddl(old.name(), draft.swapping(old.name(), true), Draft.dropping(stage, old.kind()));
    }

    static String materialization(Stored relation) {
        return relation.detail(Details.AS).isEmpty() ? relation.kind() : relation.detail(Details.AS);
    }
}
