package dev.lockstep.clickhouse.materialization;

import dev.lockstep.clickhouse.catalog.Question;
import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.clickhouse.plan.Subject;
import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.core.planning.Plans;
import dev.lockstep.core.warehouse.Task;
import dev.lockstep.events.Answer;
import dev.lockstep.events.Command;
import dev.lockstep.events.RelationName;
import java.time.Instant;
import java.util.Map;

/** SQL that holds a query result would take in rows again that have come since. The server tells whether any have. */
record Watermark(Subject subject, Stored table) {
    /**
     * An insert leaves a part of level 0, until that is merged. A merged part alone shows no write, nor does a new
     * comment alone, but each of Lockstep's writes leaves both a part and a new mark.
     */
    private static final String LAST_WRITE = """
            SELECT toUInt32(if(%3$s, greatest(inserted, least(newest, metadata_modification_time)), metadata_modification_time))
            FROM system.tables, (
                SELECT maxIf(modification_time, level = 0) AS inserted, max(modification_time) AS newest
                FROM system.parts WHERE database = %1$s AND table = %2$s AND rows > 0) AS parts
            WHERE database = %1$s AND name = %2$s""";

    /** Whether the incremental SQL may run now. If not, the plan says why. */
    boolean mayRun() {
        Task task = subject.task();
        Instant frozenAt = task.model().getFrozenAt();
        if (frozenAt == null
                || (task.options().getCommand() == Command.RUN
                        && (task.hooked() || lastWrite() < frozenAt.getEpochSecond()))) {
            return true;
        }
        subject.draft().note(Plans.FROZEN);
        return false;
    }

    /** In whole seconds. */
    private long lastWrite() {
        RelationName name = table.name();
        String query = LAST_WRITE.formatted(
                Sql.literal(name.getSchemaName()),
                Sql.literal(name.getName()),
                table.engine().hasParts());
        Answer answer = subject.draft().catalog().ask(Question.ROWS.about(query, Map.of()));
        if (answer.getRows().isEmpty()) {
            throw subject.spec()
                    .invalid("its SQL holds a query result, and it is unknown when its table was last written: "
                            + answer.getError());
        }
        return Long.parseLong(answer.getRows().get(0).get(0));
    }
}
