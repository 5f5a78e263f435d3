package dev.lockstep.localwarehouse.commands;

import static java.util.stream.Collectors.joining;

import dev.lockstep.localwarehouse.catalog.Column;
import dev.lockstep.localwarehouse.catalog.Key;
import dev.lockstep.localwarehouse.catalog.Relation;
import dev.lockstep.localwarehouse.engine.Execution;
import dev.lockstep.localwarehouse.engine.Storage;
import dev.lockstep.localwarehouse.sql.Cursor;
import dev.lockstep.localwarehouse.sql.Quote;
import dev.lockstep.localwarehouse.sql.SqlError;
import dev.lockstep.localwarehouse.sql.Token;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.delta.TypeWidening;
import org.apache.spark.sql.types.AtomicType;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.VarcharType;

/** Column definitions, and the clauses of ALTER TABLE that add, drop, rename or change columns. */
final class Columns {
    private final Execution execution;
    private final Cursor sql;
    private final Relation old;
    private final Relation draft;

    Columns(Execution execution, Cursor sql, Relation old) {
        this.execution = execution;
        this.sql = sql;
        this.old = old;
        draft = old.copy();
    }

    /** Reads one column's definition into the draft, and its keys into the list. */
    static void define(Execution execution, Cursor sql, Relation draft, List<Key.Declared> keys) {
        Column column = Column.of(sql.identifier(), sql.type());
        while (true) {
            if (sql.accept("NOT NULL")) {
                column = column.withNullable(false);
            } else if (sql.accept("COMMENT")) {
                column = column.withComment(sql.string());
            } else if (sql.accept("MASK")) {
                draft.masks.put(Quote.folded(column.name()), Policies.readMask(execution, sql));
            } else if (Constraints.atKey(sql) || sql.at("REFERENCES", "UNIQUE")) {
                keys.add(Constraints.readKey(execution, sql, column.name()));
            } else if (sql.at("DEFAULT", "GENERATED", "COLLATE")) {
                throw SqlError.notEmulated("column defaults, generated columns or collations in a column list");
            } else {
                draft.columns.add(column);
                return;
            }
        }
    }

    static void requireValid(Relation draft) {
        Set<String> seen = new HashSet<>();
        for (Column column : draft.columns) {
            if (!seen.add(Quote.folded(column.name()))) {
                throw new SqlError(
                        "COLUMN_ALREADY_EXISTS",
                        "42711",
                        "The column " + Quote.name(column.name()) + " already exists.");
            }
            if (draft.view == null && column.needsMapping() && !draft.hasColumnMapping()) {
                throw new SqlError(
                        "DELTA_INVALID_CHARACTERS_IN_COLUMN_NAMES",
                        "42K05",
                        "The column name " + Quote.name(column.name()) + " needs column mapping.");
            }
        }
    }

    /** A mask goes with its column. Any tag may be a governed one, which keeps its column from being dropped. */
    static void forgetMissing(Relation draft) {
        draft.masks.keySet().removeIf(column -> draft.findColumn(column).isEmpty());
        draft.columnTags.values().removeIf(Map::isEmpty);
        for (String column : draft.columnTags.keySet()) {
            if (draft.findColumn(column).isEmpty()) {
                throw SqlError.catalog(
                        "INVALID_PARAMETER_VALUE.CANNOT_DROP_TAGGED_COLUMN",
                        "The column " + column + " cannot be dropped while it has governed tags.");
            }
        }
    }

    void add() {
        boolean parenthesized = sql.accept("(");
        sql.each(this::addOne);
        if (parenthesized) {
            sql.expect(")");
        }
        sql.end();
        reshape("ADD COLUMNS", column -> old.findColumn(column.name()).isEmpty() ? "NULL" : Quote.name(column.name()));
    }

    private void addOne() {
        List<Key.Declared> keys = new ArrayList<>();
        define(execution, sql, draft, keys);
        Column added = draft.columns.remove(draft.columns.size() - 1);
        if (!added.nullable() || !keys.isEmpty()) {
            throw new SqlError("DELTA_OPERATION_NOT_ALLOWED", "0AKDC", "ADD COLUMNS takes neither NOT NULL nor a key.");
        }
        draft.requireChecksAllowed();
        draft.columns.add(sql.at("FIRST", "AFTER") ? position() : draft.columns.size(), added);
    }

    private int position() {
        if (sql.accept("FIRST")) {
            return 0;
        }
        sql.expect("AFTER");
        return draft.columns.indexOf(draft.column(sql.identifier())) + 1;
    }

    void drop() {
        boolean ifExists = sql.accept("IF EXISTS");
        List<String> names = sql.at("(") ? sql.identifiers() : List.of(sql.identifier());
        sql.end();
        requireMapping("DELTA_UNSUPPORTED_DROP_COLUMN");
        List<String> dropped = old.spelled(names.stream()
                .filter(name -> !ifExists || old.findColumn(name).isPresent())
                .toList());
        for (String name : dropped) {
            requireUnused(name);
            if (old.partitionBy.contains(name) || (old.clusterBy.contains(name) && !old.clusterAuto)) {
                throw new SqlError(
                        "DELTA_UNSUPPORTED_DROP_PARTITION_COLUMN",
                        "0AKDC",
                        "The partition or clustering column " + Quote.name(name) + " cannot be dropped.");
            }
            draft.columns.remove(old.column(name));
        }
        if (draft.columns.isEmpty()) {
            throw new SqlError("DELTA_EMPTY_DATA", "428GU", "A table needs at least one column.");
        }
        draft.clusterBy =
                old.clusterBy.stream().filter(key -> !dropped.contains(key)).toList();
        forgetMissing(draft);
        reshape("DROP COLUMNS", column -> Quote.name(column.name()));
        dropped.forEach(this::dropKeys);
    }

    void rename() {
        String from = old.column(sql.identifier()).name();
        sql.expect("TO");
        String to = sql.identifier();
        sql.end();
        requireMapping("DELTA_UNSUPPORTED_RENAME_COLUMN");
        requireUnused(from);
        draft.changeColumn(from, column -> column.withName(to));
        draft.partitionBy = renamed(old.partitionBy, from, to);
        draft.clusterBy = renamed(old.clusterBy, from, to);
        move(draft.masks, from, to);
        move(draft.columnTags, from, to);
        reshape("RENAME COLUMN", column -> Quote.name(column.name().equals(to) ? from : column.name()));
        dropKeys(from);
    }

    private static List<String> renamed(List<String> names, String from, String to) {
        return names.stream().map(name -> name.equals(from) ? to : name).toList();
    }

    private static <V> void move(Map<String, V> byColumn, String from, String to) {
        V value = byColumn.remove(Quote.folded(from));
        if (value != null) {
            byColumn.put(Quote.folded(to), value);
        }
    }

    /** What follows ALTER COLUMN. Tags and masks take one column a statement and leave no trace in the history. */
    void alter() {
        int start = sql.position();
        String name = old.column(sql.identifier()).name();
        if (sql.at("SET TAGS", "UNSET TAGS")) {
            Annotations.changeTags(execution, sql, draft, name);
            return;
        }
        old.requireTable("ALTER COLUMN");
        if (sql.at("SET MASK", "DROP MASK")) {
            Policies.changeMask(execution, sql, draft, name);
            return;
        }
        sql.rewind(start);
        sql.each(() -> alterOne(old.column(sql.identifier())));
        sql.end();
        reshape("CHANGE COLUMN", column -> Quote.name(column.name()));
    }

    private void alterOne(Column target) {
        String name = target.name();
        if (sql.accept("COMMENT")) {
            String comment = sql.string();
            draft.changeColumn(name, column -> column.withComment(comment));
        } else if (sql.accept("SET NOT NULL")) {
            if (target.nullable() && Constraints.violations(execution, old, Quote.name(name) + " IS NOT NULL") > 0) {
                throw new SqlError(
                        "DELTA_NEW_NOT_NULL_VIOLATION",
                        "23512",
                        "Rows in " + old.name + " violate the new NOT NULL constraint on " + name + ".");
            }
            draft.changeColumn(name, column -> column.withNullable(false));
        } else if (sql.accept("DROP NOT NULL")) {
            if (execution.catalog.keys.of(old.name).stream()
                    .anyMatch(key ->
                            key.kind() == Key.Kind.PRIMARY_KEY && key.columns().contains(name))) {
                throw SqlError.catalog(
                        "INVALID_PARAMETER_VALUE", "The primary key column " + name + " must be NOT NULL.");
            }
            draft.changeColumn(name, column -> column.withNullable(true));
        } else if (sql.accept("TYPE")) {
            retype(target, sql.type());
        } else {
            Column moved = draft.column(name);
            draft.columns.remove(moved);
            draft.columns.add(position(), moved);
        }
    }

    private void retype(Column target, DataType type) {
        if (type.equals(target.type())) {
            return;
        }
        if (!lengthens(target.type(), type)
                && !(old.hasTypeWidening()
                        && target.type() instanceof AtomicType from
                        && type instanceof AtomicType to
                        && TypeWidening.isTypeChangeSupported(from, to))) {
            throw new SqlError(
                    "DELTA_UNSUPPORTED_ALTER_TABLE_CHANGE_COL_OP",
                    "0AKDC",
                    "Cannot change column " + target.name() + " from "
                            + target.type().sql() + " to " + type.sql() + ".");
        }
        requireUnused(target.name());
        draft.changeColumn(target.name(), column -> column.withType(type));
    }

    private static boolean lengthens(DataType from, DataType to) {
        long length = from instanceof VarcharType text
                ? text.length()
                : from instanceof CharType fixed ? fixed.length() : Long.MAX_VALUE;
        return to instanceof VarcharType longer && longer.length() >= length;
    }

    private void requireMapping(String errorClass) {
        if (!old.hasColumnMapping()) {
            throw new SqlError(errorClass, "0AKDC", "This needs the table property delta.columnMapping.mode = 'name'.");
        }
    }

    private void requireUnused(String name) {
        if (old.checks().values().stream()
                .flatMap(check -> Token.split(check).stream())
                .anyMatch(token -> token.isIdentifier() && token.identifier().equalsIgnoreCase(name))) {
            throw new SqlError(
                    "DELTA_CONSTRAINT_DEPENDENT_COLUMN_CHANGE",
                    "42K09",
                    "Cannot alter column " + name + " because a CHECK constraint refers to it.");
        }
        if (Stream.concat(old.masks.values().stream(), Stream.ofNullable(old.rowFilter))
                .flatMap(policy -> policy.columns().stream())
                .anyMatch(name::equalsIgnoreCase)) {
            throw SqlError.catalog("INVALID_STATE", "A mask or row filter uses the column " + name + ".");
        }
    }

    private void dropKeys(String column) {
        execution.catalog.keys.drop(old.name, key -> key.columns().contains(column), true);
    }

    /** Commits the draft. If names, order or types have changed, its rows are written anew from the given values. */
    private void reshape(String operation, Function<Column, String> value) {
        requireValid(draft);
        if (old.rows != null && !shape(old).equals(shape(draft))) {
            String items = draft.columns.stream()
                    .map(column -> Storage.cast(value.apply(column), column))
                    .collect(joining(", "));
            execution.storage.fill(
                    execution, draft, "SELECT " + items + " FROM (" + execution.storage.read(execution, old) + ")");
        }
        execution.commit(draft, operation);
    }

    private static List<Column> shape(Relation table) {
        return table.columns.stream()
                .map(column -> Column.of(column.name(), column.type()))
                .toList();
    }
}
