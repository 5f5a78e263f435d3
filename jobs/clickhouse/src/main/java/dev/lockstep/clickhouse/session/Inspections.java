package dev.lockstep.clickhouse.session;

import static java.util.stream.Collectors.toSet;

import dev.lockstep.clickhouse.catalog.Definitions;
import dev.lockstep.clickhouse.catalog.Staging;
import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.core.model.Marks;
import dev.lockstep.core.model.Names;
import dev.lockstep.core.planning.Drifts;
import dev.lockstep.core.warehouse.Inspector.Inspection;
import dev.lockstep.core.warehouse.Inspector.Scope;
import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.events.ObservedRelation;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.SchemaName;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Reads the catalog: one query for names, one for the definitions that it does not have yet, and one for the health of
 * refreshable views. The server parses a file for each definition, which is most of an inspection's cost.
 */
final class Inspections {
    /**
     * Nothing leads from a table to the views that write to it, so all of them are listed. The server prunes by name and
     * engine, or by database, but not by a mixture of them.
     */
    private static final String LISTING = """
            SELECT name, '', engine, 0 FROM system.databases
            UNION ALL %1$s engine = 'MaterializedView' OR position(name, %2$s) > 0 OR name IN %3$s
              OR startsWith(name, %5$s)
            UNION ALL %1$s database IN %4$s""";

    private static final String STAMPS =
            "SELECT database, name, concat(toString(uuid), toString(toUInt32(metadata_modification_time))),"
                    + " metadata_modification_time < now() - 1 FROM system.tables WHERE";

    /** In these, a definition is a file that is written anew with each change. */
    private static final Set<String> STAMPED = Set.of("Atomic", "Replicated");

    private final Server server;
    private final Map<RelationName, Known> known = new HashMap<>();

    Inspections(Server server) {
        this.server = server;
    }

    /** {@code stamp} is empty where it would not show the next change, as in the second of the last one. */
    private record Known(String stamp, ObservedRelation relation) {}

    Inspection inspect(Scope scope) throws WarehouseException {
        Inspection listed = list(scope);
        List<Stored> found = listed.relations().stream()
                .filter(relation -> covers(scope, relation.getName())
                        || relation.getLinks().stream().anyMatch(link -> covers(scope, link)))
                .map(Stored::new)
                .toList();
        Map<RelationName, String> failing =
                found.stream().allMatch(relation -> relation.schedule().isEmpty()) ? Map.of() : failing();
        Map<RelationName, String> refreshers = new HashMap<>();
        for (Stored view : found) {
            if (view.replaces() && Staging.owner(view.name()).isEmpty()) {
                view.target().ifPresent(target -> refreshers.put(target, view.toString()));
            }
        }
        return new Inspection(
                found.stream()
                        .map(relation -> relation.with(Drifts.FAILING, failing.getOrDefault(relation.name(), ""))
                                .with(Stored.REFRESHED_BY, refreshers.getOrDefault(relation.name(), ""))
                                .observed())
                        .toList(),
                listed.schemas());
    }

    /** The materialized views of the whole server. */
    List<Stored> views() throws WarehouseException {
        return list(new Scope(Set.of(), Set.of())).relations().stream()
                .map(Stored::new)
                .filter(relation -> relation.is(Stored.MATERIALIZED_VIEW))
                .toList();
    }

    /** The scope's relations, all materialized views and all staging. */
    private synchronized Inspection list(Scope scope) throws WarehouseException {
        Set<String> whole = texts(scope.schemas(), SchemaName::getName);
        Map<String, String> engines = new HashMap<>();
        Map<RelationName, String> stamps = new LinkedHashMap<>();
        for (List<String> row : server.rows(LISTING.formatted(
                STAMPS,
                Sql.literal(Staging.INFIX),
                Sql.literals(texts(scope.relations(), RelationName::getName)),
                Sql.literals(whole),
                Sql.literal(Staging.HALF_BUILT)))) {
            if (row.get(1).isEmpty()) {
                engines.put(row.get(0), row.get(2));
            } else if (!row.get(1).startsWith(".")) {
                stamps.put(
                        new RelationName("", row.get(0), row.get(1)), row.get(3).equals("1") ? row.get(2) : "");
            }
        }
        stamps.replaceAll(
                (name, stamp) -> STAMPED.contains(engines.getOrDefault(name.getSchemaName(), "")) ? stamp : "");
        known.entrySet()
                .removeIf(entry -> stamps.containsKey(entry.getKey())
                        ? entry.getValue().stamp().isEmpty()
                                || !entry.getValue().stamp().equals(stamps.get(entry.getKey()))
                        : covers(scope, entry.getKey())
                                || Staging.owner(entry.getKey()).isPresent()
                                || Staging.isHalfBuilt(entry.getKey()));
        read(stamps);
        Set<SchemaName> schemas = new HashSet<>(scope.schemas());
        scope.relations().forEach(name -> schemas.add(Names.schemaOf(name)));
        schemas.removeIf(schema -> !engines.containsKey(schema.getName()));
        return new Inspection(
                stamps.keySet().stream()
                        .flatMap(name -> Stream.ofNullable(known.get(name)))
                        .map(Known::relation)
                        .filter(relation -> !Staging.isHalfBuilt(relation.getName())
                                || (relation.getKind().equals(Stored.TABLE) && relation.getMark() != null))
                        .toList(),
                schemas);
    }

    private void read(Map<RelationName, String> stamps) throws WarehouseException {
        Set<RelationName> missing = new HashSet<>(stamps.keySet());
        missing.removeIf(known::containsKey);
        if (missing.isEmpty()) {
            return;
        }
        for (List<String> row :
                server.rows("SELECT database, name, create_table_query, comment FROM system.tables WHERE "
                        + Sql.about(missing, "name"))) {
            RelationName name = new RelationName("", row.get(0), row.get(1));
            // A relation that is dropped while it is listed has no statement.
            if (missing.contains(name) && !row.get(2).isEmpty()) {
                known.put(
                        name,
                        new Known(
                                stamps.getOrDefault(name, ""),
                                Definitions.parse(name, server.hideInSql(row.get(2)), comment(row.get(3)))));
            }
        }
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
