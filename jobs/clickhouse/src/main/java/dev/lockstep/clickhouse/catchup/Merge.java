package dev.lockstep.clickhouse.catchup;

import dev.lockstep.clickhouse.catalog.Action;
import dev.lockstep.clickhouse.catalog.Question;
import dev.lockstep.clickhouse.catalog.Staging;
import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.clickhouse.model.Increment;
import dev.lockstep.clickhouse.plan.Draft;
import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.events.Lane;
import dev.lockstep.events.Probe;
import dev.lockstep.events.RelationName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Makes a table's stage out of a batch and the old rows that the batch does not replace.
 *
 * @param signature the table's, which must still hold at the swap
 * @param comment the stage's, which the swap makes the table's
 */
public record Merge(Stored table, Increment increment, String signature, String comment) {
    /** Asked before the batch is made, so that any later insert shows. */
    public static Probe signing(RelationName table) {
        return Question.SIGNATURE.about(Sql.relation(table), Map.of());
    }

    /** Whether it makes no difference that old rows reach the stage after new ones. */
    boolean orderless() {
        return table.engine().family().equals("MergeTree");
    }

    /** Fills the stage with the batch, and adds the old rows to it, in one step. */
    void around(Draft draft, String query) {
        RelationName stage = draft.staging(Staging.STAGE, table.name());
        plan(draft, stage, List.of(Target.inserting(stage, query)), "");
    }

    /** For a batch that has a table of its own. */
    void after(Draft draft, RelationName batch) {
        plan(draft, batch, List.of(), Draft.dropping(batch, Stored.TABLE));
    }

    private void plan(Draft draft, RelationName batch, List<String> filling, String then) {
        String stage = Sql.relation(draft.staging(Staging.STAGE, table.name()));
        String name = Sql.relation(table.name());
        String replaced = increment.replaced(Sql.relation(batch));
        List<String> sql = new ArrayList<>();
        sql.add("CREATE OR REPLACE TABLE %s AS %s COMMENT %s".formatted(stage, name, Sql.literal(comment)));
        sql.addAll(filling);
        sql.add("INSERT INTO %s SELECT * FROM %s WHERE NOT %s%s"
                .formatted(
                        stage,
                        name,
                        replaced.isEmpty()
                                ? "_partition_id IN (SELECT _partition_id FROM " + Sql.relation(batch) + ")"
                                : replaced,
                        filling.isEmpty() ? " UNION ALL SELECT * FROM " + Sql.relation(batch) : ""));
        draft.step(
                Lane.DATA,
                Action.MERGE,
                table.name(),
                sql,
                Map.of(
                        Action.TABLE, stage,
                        Action.FROM, name,
                        Action.BATCH, Sql.relation(batch),
                        Action.REPLACED, replaced,
                        Action.COPY, table.engine().hasParts() ? "" : "true",
                        Action.ALL_COLUMNS, "true",
                        Action.THEN, then));
    }
}
