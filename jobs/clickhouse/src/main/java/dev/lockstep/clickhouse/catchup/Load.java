package dev.lockstep.clickhouse.catchup;

import dev.lockstep.clickhouse.model.Shape;
import dev.lockstep.clickhouse.plan.Draft;
import dev.lockstep.events.RelationName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * How a target's stage is made.
 *
 * @param shape empty to copy the table's own
 * @param query what gives a new shape its columns
 * @param rows queries for rows besides those of the feeds
 * @param comment the stage's, which a swap makes the table's
 */
public record Load(Target target, Optional<Shape> shape, String query, List<String> rows, String comment) {
    /** Rows for a table that keeps its own. */
    public static Load adding(Target target, List<String> rows) {
        return new Load(target, Optional.empty(), "", rows, "");
    }

    RelationName name() {
        return target.name();
    }

    boolean oneStatement(List<String> queries) {
        return shape.filter(Shape::plain).isPresent()
                && queries.size() == 1
                && rows.size() + target.feeds().size() == 1;
    }

    void plan(Draft draft, RelationName stage, List<String> queries, String run) {

        if (shape.isEmpty()) {
            target.fillLike(draft, stage, queries, target.replaced() ? comment : Target.filled(stage, run), false);
            return;
        }

        List<String> sql = new ArrayList<>();
        if (oneStatement(queries)) {
            sql.add(shape.get().create(stage, comment) + " AS\n" + queries.get(0));
        } else {
            sql.addAll(shape.get().createEmpty(stage, comment, query));
            sql.addAll(target.inserts(stage, queries));
        }
        target.fill(draft, stage, sql, false);
    }
}
