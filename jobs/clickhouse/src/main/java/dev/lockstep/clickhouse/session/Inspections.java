package dev.lockstep.clickhouse.session;

import static java.util.stream.Collectors.toSet;

import dev.lockstep.clickhouse.catalog.Definitions;
import dev.lockstep.clickhouse.catalog.Staging;
import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.core.model.Marks;
import dev.lockstep.core.model.Names;
import dev.lockstep.core.warehouse.Inspector.Inspection;
import dev.lockstep.core.warehouse.Inspector.Scope;
import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.events.ObservedRelation;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.SchemaName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** Reads the catalog: one query for names, one for definitions, and one for the health of refreshable views. */
final class Inspections {
    private static final String ATTACHED = """
            SELECT 'schema', name, '' FROM system.databases WHERE name IN %1$s
            UNION ALL SELECT 'relation', database, name FROM system.tables WHERE position(name, %4$s) > 0
            UNION ALL SELECT 'relation', database, name FROM system.tables WHERE engine = 'MaterializedView'
              AND (target_database IN %2$s OR (target_database IN %1$s AND target_table IN %3$s))
            UNION ALL SELECT 'relation', reader.1, reader.2 FROM (
              SELECT arrayJoin(arrayZip(dependencies_database, dependencies_table)) AS reader
              FROM system.tables WHERE database IN %1$s AND (database IN %2$s OR name IN %3$s))""";
    private static final String DEFINITIONS = """
            SELECT database, name, create_table_query, comment FROM system.tables
            WHERE %s AND NOT startsWith(name, '.') AND NOT startsWith(name, '_tmp_replace_')""";

    private final Server server;

    Inspections(Server server) {
        this.server = server;
    }

    Inspection inspect(Scope scope) throws WarehouseException {
        Set<String> whole = texts(scope.schemas(), SchemaName::getName);
        Set<String> databases = new HashSet<>(whole);
        databases.addAll(texts(scope.relations(), RelationName::getSchemaName));
        Set<SchemaName> schemas = new HashSet<>();
        Set<RelationName> named = new HashSet<>(scope.relations());
        for (List<String> row : server.rows(ATTACHED.formatted(
                Sql.literals(databases),
                Sql.literals(whole),
                Sql.literals(texts(named, RelationName::getName)),
                Sql.literal(Staging.INFIX)))) {
            if (row.get(0).equals("schema")) {
                schemas.add(new SchemaName("", row.get(1)));
            } else {
                named.add(new RelationName("", row.get(1), row.get(2)));
            }
        }
        named.removeIf(name -> whole.contains(name.getSchemaName()));

        List<List<String>> rows = new ArrayList<>();
        if (!whole.isEmpty()) {
            rows.addAll(server.rows(DEFINITIONS.formatted("database IN " + Sql.literals(whole))));
        }
        if (!named.isEmpty()) {
            rows.addAll(server.rows(DEFINITIONS.formatted("database IN %s AND name IN %s"
                    .formatted(
                            Sql.literals(texts(named, RelationName::getSchemaName)),
                            Sql.literals(texts(named, RelationName::getName))))));
        }
        // A relation that is dropped while it is listed has no statement.
        rows.removeIf(row -> row.get(2).isEmpty());
        Map<RelationName, String> failing =
                rows.stream().anyMatch(row -> row.get(2).contains(" REFRESH ")) ? failing() : Map.of();
        List<ObservedRelation> relations = new ArrayList<>();
        for (List<String> row : rows) {
            RelationName name = new RelationName("", row.get(0), row.get(1));
            ObservedRelation relation = Definitions.parse(
                    name, server.hideInSql(row.get(2)), comment(row.get(3)), failing.getOrDefault(name, ""));
            if (covers(scope, name) || relation.getLinks().stream().anyMatch(link -> covers(scope, link))) {
                relations.add(relation);
            }
        }
        return new Inspection(relations, schemas);
    }

    /** A mark holds no secret, and must stay readable. */
    private String comment(String comment) {
        int mark = comment.lastIndexOf('\n') + 1;
        return Marks.parse(comment.substring(mark)).isEmpty()
                ? server.hide(comment)
                : server.hide(comment.substring(0, mark)) + comment.substring(mark);
    }

    private Map<RelationName, String> failing() throws WarehouseException {
        Map<RelationName, String> failing = new HashMap<>();
        for (List<String> row : server.rows("SELECT database, view, status, exception FROM system.view_refreshes")) {
            String problem = switch (row.get(2)) {
                case "Disabled" -> "its refreshes are stopped";
                case "MissingDependencies" -> "a view that it depends on is missing";
                default -> row.get(3).isEmpty() ? "" : "its last refresh failed (" + Failures.name(row.get(3)) + ")";
            };
            failing.put(new RelationName("", row.get(0), row.get(1)), problem);
        }
        return failing;
    }

    private static boolean covers(Scope scope, RelationName name) {
        return scope.relations().contains(name) || scope.schemas().contains(Names.schemaOf(name));
    }

    private static <T> Set<String> texts(Collection<T> items, Function<T, String> text) {
        return items.stream().map(text).collect(toSet());
    }
}
