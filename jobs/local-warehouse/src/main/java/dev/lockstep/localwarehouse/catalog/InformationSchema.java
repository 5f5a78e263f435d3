package dev.lockstep.localwarehouse.catalog;

import static dev.lockstep.localwarehouse.sql.Result.row;

import dev.lockstep.localwarehouse.sql.Name;
import dev.lockstep.localwarehouse.sql.Result;
import dev.lockstep.localwarehouse.sql.SqlError;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DecimalType;
import org.jspecify.annotations.Nullable;

/** The rows of the information_schema views of one catalog, or of all for {@code system}, that a principal may see. */
public final class InformationSchema {
    public static final String NAME = "information_schema";

    private static final String TABLE = "table_catalog, table_schema, table_name, ";
    private static final String TAGGED = "catalog_name, schema_name, table_name, ";
    private static final String CONSTRAINT = "constraint_catalog, constraint_schema, constraint_name, ";
    private static final Set<String> TABLE_PRIVILEGES = Set.of("SELECT", "MODIFY", "MANAGE", "APPLY TAG", Grant.ALL);

    private final Catalog catalog;
    private final Principal principal;
    private final Name view;
    private final List<Row> rows = new ArrayList<>();

    private InformationSchema(Catalog catalog, Principal principal, Name view) {
        this.catalog = catalog;
        this.principal = principal;
        this.view = view;
    }

    public static Result read(Catalog catalog, Principal principal, Name view) {
        if (!view.catalog().equals("system")
                && catalog.namespaces.find(view.catalog()).isEmpty()) {
            throw SqlError.notFound(view);
        }
        return new InformationSchema(catalog, principal, view).read();
    }

    private Result read() {
        return switch (view.name()) {
            case "catalogs" -> {
                catalog.namespaces.all().stream()
                        .filter(Namespace::isCatalog)
                        .forEach(found -> add(found.name(), found.owner(), found.comment()));
                yield result("catalog_name, catalog_owner, comment");
            }
            case "schemata" -> {
                scope(catalog.namespaces).stream()
                        .filter(found -> !found.isCatalog())
                        .forEach(found -> add(found.catalog(), found.lastPart(), found.owner(), found.comment()));
                yield result("catalog_name, schema_name, schema_owner, comment");
            }
            case "routines" -> {
                scope(catalog.functions).forEach(this::routine);
                yield result("routine_catalog, routine_schema, routine_name, routine_owner, routine_type,"
                        + " full_data_type, routine_definition");
            }
            case "tables" ->
                perRelation(
                        TABLE + "table_type, is_insertable_into, commit_action, table_owner, comment,"
                                + " created TIMESTAMP, created_by, last_altered TIMESTAMP, last_altered_by,"
                                + " data_source_format, storage_sub_directory, storage_path",
                        this::table);
            case "columns" ->
                perRelation(
                        TABLE + "column_name, ordinal_position INT, column_default, is_nullable, full_data_type,"
                                + " data_type, numeric_precision INT, numeric_scale INT, partition_index INT, comment",
                        this::columns);
            case "views" ->
                perRelation(TABLE + "view_definition", found -> {
                    if (found.view != null) {
                        add(found.name, found.view.body().text());
                    }
                });
            case "table_tags" ->
                perRelation(
                        TAGGED + "tag_name, tag_value",
                        found -> found.tags.forEach((tag, value) -> add(found.name, tag, value)));
            case "column_tags" -> perRelation(TAGGED + "column_name, tag_name, tag_value", this::columnTags);
            case "column_masks" ->
                perRelation(
                        TABLE + "column_name, mask_name, using_columns",
                        found -> found.masks.forEach((column, mask) -> add(
                                found.name,
                                found.column(column).name(),
                                mask.function().toString(),
                                joined(mask))));
            case "row_filters" ->
                perRelation(TABLE + "filter_name, target_columns", found -> {
                    if (found.rowFilter != null) {
                        add(found.name, found.rowFilter.function().toString(), joined(found.rowFilter));
                    }
                });
            case "table_privileges" ->
                perRelation(
                        "grantor, grantee, " + TABLE + "privilege_type, is_grantable, inherited_from",
                        this::privileges);
            case "table_constraints" ->
                perKey(
                        CONSTRAINT + TABLE + "constraint_type, is_deferrable, initially_deferred, enforced, comment",
                        (key, parent) -> add(key.name(), key.table(), key.kind().sql(), "YES", "YES", "NO", null));
            case "key_column_usage" ->
                perKey(
                        CONSTRAINT + TABLE + "column_name, ordinal_position INT, position_in_unique_constraint INT",
                        this::keyColumns);
            case "referential_constraints" ->
                perKey(
                        CONSTRAINT + "unique_constraint_catalog, unique_constraint_schema, unique_constraint_name,"
                                + " match_option, update_rule, delete_rule",
                        (key, parent) -> {
                            if (key.parent() != null) {
                                add(key.name(), parent.name(), "FULL", "NO ACTION", "NO ACTION");
                            }
                        });
            case "constraint_table_usage" ->
                perKey(TABLE + CONSTRAINT, (key, parent) -> add(parent.table(), key.name()));
            case "constraint_column_usage" ->
                perKey(
                        TABLE + "column_name, " + CONSTRAINT,
                        (key, parent) -> parent.columns().forEach(column -> add(parent.table(), column, key.name())));
            // A placeholder on Databricks too: CHECK constraints are table properties.
            case "check_constraints" -> result(CONSTRAINT + "check_clause, sql_path, comment");
            default -> throw SqlError.notFound(view);
        };
    }

    private void routine(SqlFunction function) {
        add(
                function.name(),
                function.owner(),
                "FUNCTION",
                function.returns().catalogString(),
                function.body().text());
    }

    private void table(Relation found) {
        boolean table = found.view == null;
        add(
                found.name,
                found.type.name(),
                table ? "YES" : "NO",
                "PRESERVE",
                found.owner,
                found.comment,
                Instant.ofEpochMilli(found.created),
                found.owner,
                Instant.ofEpochMilli(found.altered),
                found.history.isEmpty()
                        ? found.owner
                        : found.history.get(found.history.size() - 1).user(),
                table ? "DELTA" : "UNKNOWN_DATA_SOURCE_FORMAT",
                null,
                found.location);
    }

    private void columns(Relation found) {
        int position = 0;
        for (Column column : found.columns) {
            DecimalType decimal = column.type() instanceof DecimalType type ? type : null;
            int partition = found.partitionBy.indexOf(column.name());
            add(
                    found.name,
                    column.name(),
                    position++,
                    null,
                    column.nullable() ? "YES" : "NO",
                    column.type().catalogString(),
                    typeName(column),
                    decimal == null ? null : decimal.precision(),
                    decimal == null ? null : decimal.scale(),
                    partition < 0 ? null : partition,
                    column.comment());
        }
    }

    /** The type without its parameters, as Unity Catalog names it. */
    private static String typeName(Column column) {
        String name = column.type().typeName().split("[( ]", -1)[0].toUpperCase(Locale.ROOT);
        return switch (name) {
            case "INTEGER" -> "INT";
            case "VARCHAR" -> "STRING";
            case "VOID" -> "NULL";
            default -> name;
        };
    }

    private void columnTags(Relation found) {
        found.columnTags.forEach((column, tags) -> tags.forEach(
                (tag, value) -> add(found.name, found.column(column).name(), tag, value)));
    }

    private void privileges(Relation found) {
        boolean manager = catalog.allows(principal, "MANAGE", found);
        catalog.grants(found)
                .forEach((level, grants) -> grants.stream()
                        .filter(grant -> TABLE_PRIVILEGES.contains(grant.privilege()))
                        .filter(grant -> manager || principal.is(grant.grantee()))
                        .forEach(grant -> add(
                                found.owner,
                                grant.grantee(),
                                found.name,
                                grant.privilege().replace(' ', '_'),
                                "NO",
                                level.equals("TABLE") ? "NONE" : level)));
    }

    private void keyColumns(Key key, Key parent) {
        Key.Parent reference = key.parent();
        for (int i = 0; i < key.columns().size(); i++) {
            Integer inParent = reference == null
                    ? null
                    : parent.columns().indexOf(reference.columns().get(i)) + 1;
            add(key.name(), key.table(), key.columns().get(i), i + 1, inParent);
        }
    }

    private static @Nullable String joined(Policy policy) {
        return policy.columns().isEmpty() ? null : String.join(",", policy.columns());
    }

    private Result perRelation(String columns, Consumer<Relation> reader) {
        scope(catalog.relations).stream()
                .filter(found -> catalog.shows(principal, found))
                .forEach(reader);
        return result(columns);
    }

    /** The reader gets each key with the key that it refers to, which for all but a foreign key is itself. */
    private Result perKey(String columns, BiConsumer<Key, Key> reader) {
        Store<Key> keys = catalog.keys.store();
        for (Key key : scope(keys)) {
            Key.Parent parent = key.parent();
            catalog.relations
                    .find(key.table())
                    .filter(table -> catalog.shows(principal, table))
                    .flatMap(table -> keys.find(parent == null ? key.name() : parent.key()))
                    .ifPresent(referred -> reader.accept(key, referred));
        }
        return result(columns);
    }

    private <V> Collection<V> scope(Store<V> store) {
        return view.catalog().equals("system") ? store.all() : store.under(view.catalog());
    }

    /** A name fills three columns. */
    private void add(@Nullable Object... values) {
        List<@Nullable Object> cells = new ArrayList<>();
        for (Object value : values) {
            if (value instanceof Name name) {
                cells.addAll(List.of(name.catalog(), name.schema(), name.name()));
            } else {
                cells.add(value);
            }
        }
        rows.add(row(cells.toArray()));
    }

    /** A column without a type is a string. */
    private Result result(String columns) {
        return Result.of(
                Arrays.stream(columns.split(", ", 0))
                        .map(column -> column.contains(" ") ? column : column + " STRING")
                        .collect(Collectors.joining(", ")),
                rows);
    }
}
