package dev.lockstep.databricks.plan;

import static dev.lockstep.databricks.sql.Sql.SQL;
import static java.util.stream.Collectors.toSet;

import dev.lockstep.databricks.sql.Actions;
import dev.lockstep.databricks.traits.Constraint;
import dev.lockstep.databricks.traits.Target;
import dev.lockstep.events.Lane;
import dev.lockstep.events.Probe;
import dev.lockstep.events.Recovery;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.Step;
import java.util.Map;
import java.util.Set;

/**
 * Adds a key under a name that is free in its schema. A renamed table keeps the names of its keys, so the usual name
 * may be taken. That is rare and asking counts against the metastore's rate limit, so a first plan does not ask.
 */
final class UnnamedKey {
    private UnnamedKey() {}

    static Step add(Job job, Target table, Constraint key) {
        boolean presumes = job.task().round() == 0;
        String usual = key.nameOn(table.name());
        Set<String> taken = presumes ? Set.of() : taken(job, table.name(), usual);
        String name = usual;
        for (int number = 2; taken.contains(name); number++) {
            name = usual + "_" + number;
        }
        Map<String, String> arguments = presumes ? Map.of(Actions.PRESUMED_NAME, "true") : Map.of();
        return new Step(key.addAs(name, table), table.name(), Lane.DDL, Recovery.REPLAN, true, "", arguments, null);
    }

    /** The table's own key of that name is dropped before this one is added. */
    private static Set<String> taken(Job job, RelationName table, String usual) {
        String sql = ("SELECT constraint_name FROM system.information_schema.table_constraints WHERE table_catalog = %s"
                        + " AND table_schema = %s AND table_name <> %s AND startswith(constraint_name, %s)")
                .formatted(
                        SQL.literal(table.getCatalog()),
                        SQL.literal(table.getSchemaName()),
                        SQL.literal(table.getName()),
                        SQL.literal(usual));
        return job.catalog().ask(new Probe(Actions.SHOW, sql, Map.of())).getRows().stream()
                .map(row -> row.get(0))
                .collect(toSet());
    }
}
