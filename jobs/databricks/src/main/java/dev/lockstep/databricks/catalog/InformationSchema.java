package dev.lockstep.databricks.catalog;

import static dev.lockstep.databricks.sql.Sql.SQL;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.lockstep.core.model.Names;
import dev.lockstep.core.warehouse.Inspector.Scope;
import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.databricks.sql.Sql;
import dev.lockstep.databricks.traits.ForeignKey;
import dev.lockstep.databricks.traits.Grant;
import dev.lockstep.databricks.traits.Key;
import dev.lockstep.databricks.traits.KeyOptions;
import dev.lockstep.databricks.traits.Tag;
import dev.lockstep.databricks.traits.Trait;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.SchemaName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * What information_schema says about a scope, in at most seven statements however many relations it has. It reads the
 * one in the catalog {@code system}, which alone shows foreign keys from other catalogs.
 */
final class InformationSchema {
    /** Past this many names in a schema, the statements ask for the whole schema. */
    private static final int MOST_NAMES = 100;

    private static final String KEYS = """
            SELECT c.table_catalog, c.table_schema, c.table_name, c.constraint_name, c.constraint_type, k.column_name,
              k.ordinal_position, p.table_catalog, p.table_schema, p.table_name, p.column_name
            FROM system.information_schema.table_constraints AS c
            JOIN system.information_schema.key_column_usage AS k ON k.constraint_catalog = c.constraint_catalog
              AND k.constraint_schema = c.constraint_schema AND k.constraint_name = c.constraint_name
            LEFT JOIN system.information_schema.referential_constraints AS r ON r.constraint_catalog = c.constraint_catalog
              AND r.constraint_schema = c.constraint_schema AND r.constraint_name = c.constraint_name
            LEFT JOIN system.information_schema.key_column_usage AS p ON p.constraint_catalog = r.unique_constraint_catalog
              AND p.constraint_schema = r.unique_constraint_schema AND p.constraint_name = r.unique_constraint_name
              AND p.ordinal_position = k.position_in_unique_constraint
            WHERE\s""";

    private static final String CHILDREN = """
            SELECT DISTINCT c.table_catalog, c.table_schema, c.table_name
            FROM system.information_schema.table_constraints AS p
            JOIN system.information_schema.referential_constraints AS r ON r.unique_constraint_catalog = p.constraint_catalog
              AND r.unique_constraint_schema = p.constraint_schema AND r.unique_constraint_name = p.constraint_name
            JOIN system.information_schema.table_constraints AS c ON c.constraint_catalog = r.constraint_catalog
              AND c.constraint_schema = r.constraint_schema AND c.constraint_name = r.constraint_name
            WHERE\s""";

    private final Reads reads;
    private final Scope scope;
    private final Map<SchemaName, List<RelationName>> named;

    InformationSchema(Reads reads, Scope scope) {
        this.reads = reads;
        this.scope = scope;
        this.named = scope.relations().stream()
                .filter(relation -> !scope.schemas().contains(Names.schemaOf(relation)))
                .sorted(Names.ORDER)
                .collect(groupingBy(Names::schemaOf, LinkedHashMap::new, toList()));
    }

    /** The table_type of each relation in the scope, and of its staging. */
    Map<RelationName, String> tables() throws WarehouseException {
        Set<String> prefixes = new HashSet<>();
        scope.relations().forEach(relation -> prefixes.add(Staging.prefix(relation)));
        Map<RelationName, String> types = new HashMap<>();
        for (List<String> row : one(tableView("tables", "table_type"))) {
            RelationName name = name(row, 0);
            if (scope.schemas().contains(Names.schemaOf(name))
                    || scope.relations().contains(name)
                    || prefixes.contains(
                            name.getName().substring(0, name.getName().lastIndexOf('_') + 1))) {
                types.put(name, row.get(3));
            }
        }
        return types;
    }

    /** Those of the scope's schemas that exist. One that holds any of {@code found} needs no asking. */
    Set<SchemaName> schemas(Set<RelationName> found) throws WarehouseException {
        Set<SchemaName> existing = new HashSet<>();
        found.forEach(relation -> existing.add(Names.schemaOf(relation)));
        Set<SchemaName> unknown = new TreeSet<>(scope.schemas());
        unknown.addAll(named.keySet());
        unknown.removeAll(existing);
        if (!unknown.isEmpty()) {
            List<String> conditions = unknown.stream()
                    .map(schema -> inSchema("catalog_name", "schema_name", schema) + ")")
                    .toList();
            one("SELECT catalog_name, schema_name FROM system.information_schema.schemata WHERE "
                            + String.join(" OR ", conditions))
                    .forEach(row -> existing.add(new SchemaName(row.get(0), row.get(1))));
        }
        return existing;
    }

    /** Tags, grants and keys, and the tables whose foreign keys point into the scope. */
    record Details(Map<RelationName, List<Trait>> traits, Set<RelationName> children) {}

    /** {@code hide} takes secrets out of free text. */
    Details details(UnaryOperator<String> hide) throws WarehouseException {
        List<Reads.Result> results = reads.all(List.of(
                tagView("table_tags", "'' AS column_name"),
                tagView("column_tags", "column_name"),
                tableView("table_privileges", "privilege_type, grantee, inherited_from"),
                KEYS + within("c.table_catalog", "c.table_schema", "c.table_name"),
                CHILDREN + within("p.table_catalog", "p.table_schema", "p.table_name")));
        Map<RelationName, List<Trait>> traits = new HashMap<>();
        Function<List<String>, List<Trait>> owner =
                row -> traits.computeIfAbsent(name(row, 0), name -> new ArrayList<>());
        for (Reads.Result tags : results.subList(0, 2)) {
            tags.orThrow()
                    .forEach(row -> owner.apply(row)
                            .add(new Tag(Sql.fold(row.get(3)), hide.apply(row.get(4)), hide.apply(row.get(5)))));
        }
        results.get(2).orThrow().stream()
                .filter(row -> row.get(5).isEmpty() || row.get(5).equals("NONE"))
                .forEach(row -> owner.apply(row).add(new Grant(row.get(3), hide.apply(row.get(4)))));
        results.get(3).orThrow().stream()
                .sorted(Comparator.comparingInt(row -> Integer.parseInt(row.get(6))))
                .collect(groupingBy(row -> row.subList(0, 4)))
                .values()
                .forEach(rows -> owner.apply(rows.get(0)).add(key(rows)));
        Set<RelationName> children = new HashSet<>();
        results.get(4).orThrow().forEach(row -> children.add(name(row, 0)));
        return new Details(traits, children);
    }

    private static Trait key(List<List<String>> rows) {
        List<String> first = rows.get(0);
        List<String> columns = rows.stream().map(row -> Sql.fold(row.get(5))).toList();
        return first.get(4).startsWith("FOREIGN")
                ? new ForeignKey(
                        first.get(3),
                        columns,
                        name(first, 7),
                        rows.stream().map(row -> row.get(10)).toList(),
                        KeyOptions.NONE)
                : new Key(first.get(4).startsWith("PRIMARY"), first.get(3), columns, KeyOptions.NONE);
    }

    private List<List<String>> one(String sql) throws WarehouseException {
        return reads.all(List.of(sql)).get(0).orThrow();
    }

    private String tableView(String view, String columns) {
        return "SELECT table_catalog, table_schema, table_name, %s FROM system.information_schema.%s WHERE %s"
                .formatted(columns, view, within("table_catalog", "table_schema", "table_name"));
    }

    private String tagView(String view, String column) {
        return "SELECT catalog_name, schema_name, table_name, %s, tag_name, tag_value FROM system.information_schema.%s WHERE %s"
                .formatted(column, view, within("catalog_name", "schema_name", "table_name"));
    }

    private String within(String catalog, String schema, String table) {
        List<String> conditions = new ArrayList<>();
        new TreeSet<>(scope.schemas()).forEach(whole -> conditions.add(inSchema(catalog, schema, whole) + ")"));
        named.forEach((part, relations) -> conditions.add(inSchema(catalog, schema, part)
                + (relations.size() > MOST_NAMES ? "" : " AND (" + among(table, relations) + ")") + ")"));
        return String.join(" OR ", conditions);
    }

    private static String among(String table, List<RelationName> relations) {
        List<String> conditions = new ArrayList<>();
        conditions.add(table + " IN "
                + SQL.literals(relations.stream().map(RelationName::getName).toList()));
        relations.forEach(relation ->
                conditions.add("startswith(%s, %s)".formatted(table, SQL.literal(Staging.prefix(relation)))));
        return String.join(" OR ", conditions);
    }

    /** Leaves a parenthesis open. */
    private static String inSchema(String catalog, String schema, SchemaName name) {
        return "(%s = %s AND %s = %s"
                .formatted(catalog, SQL.literal(name.getCatalog()), schema, SQL.literal(name.getName()));
    }

    private static RelationName name(List<String> row, int at) {
        return new RelationName(row.get(at), row.get(at + 1), row.get(at + 2));
    }
}
