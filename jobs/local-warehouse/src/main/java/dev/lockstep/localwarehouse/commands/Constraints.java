package dev.lockstep.localwarehouse.commands;

import static java.util.stream.Collectors.joining;

import dev.lockstep.localwarehouse.catalog.Key;
import dev.lockstep.localwarehouse.catalog.Key.Kind;
import dev.lockstep.localwarehouse.catalog.Relation;
import dev.lockstep.localwarehouse.engine.Execution;
import dev.lockstep.localwarehouse.sql.Cursor;
import dev.lockstep.localwarehouse.sql.Name;
import dev.lockstep.localwarehouse.sql.Quote;
import dev.lockstep.localwarehouse.sql.SqlError;
import dev.lockstep.localwarehouse.sql.Token;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.jspecify.annotations.Nullable;

/** The clauses that declare, add and drop keys and CHECK constraints. */
final class Constraints {
    private static final String[] IGNORED_OPTIONS = {
        "NOT ENFORCED", "DEFERRABLE", "INITIALLY DEFERRED", "ENABLE NOVALIDATE", "NORELY"
    };
    private static final String[] FOREIGN_KEY_OPTIONS = {"MATCH FULL", "ON UPDATE NO ACTION", "ON DELETE NO ACTION"};

    private Constraints() {}

    static boolean atKey(Cursor sql) {
        return sql.at("CONSTRAINT", "PRIMARY KEY", "FOREIGN KEY", "UNIQUE (");
    }

    /** Reads a key of the table, or of the given column. */
    static Key.Declared readKey(Execution execution, Cursor sql, @Nullable String column) {
        String name = sql.accept("CONSTRAINT") ? sql.identifier() : null;
        Kind kind =
                sql.accept("PRIMARY KEY") ? Kind.PRIMARY_KEY : sql.accept("UNIQUE") ? Kind.UNIQUE : Kind.FOREIGN_KEY;
        if (kind == Kind.FOREIGN_KEY && !sql.accept("FOREIGN KEY") && column == null) {
            throw sql.unexpected();
        }
        List<String> columns = column != null
                ? List.of(column)
                : sql.list(() -> {
                    String listed = sql.identifier();
                    sql.accept("TIMESERIES");
                    return listed;
                });
        Name parent = null;
        List<String> parentColumns = List.of();
        if (kind == Kind.FOREIGN_KEY) {
            sql.expect("REFERENCES");
            parent = execution.session.resolve(sql.parts());
            parentColumns = sql.at("(") ? sql.identifiers() : List.of();
        }
        boolean rely = false;
        while (true) {
            if (sql.accept("RELY")) {
                rely = true;
            } else if (!sql.accept(IGNORED_OPTIONS) && !(parent != null && sql.accept(FOREIGN_KEY_OPTIONS))) {
                return new Key.Declared(name, kind, columns, rely, parent, parentColumns);
            }
        }
    }

    /** What follows ADD. */
    static void add(Execution execution, Cursor sql, Relation table) {
        int start = sql.position();
        String name = sql.accept("CONSTRAINT") ? sql.identifier() : null;
        if (name != null && sql.accept("CHECK")) {
            String condition = sql.group();
            sql.accept("ENFORCED");
            sql.end();
            addCheck(execution, table.copy(), Quote.folded(name), condition);
            return;
        }
        sql.rewind(start);
        Key.Declared key = readKey(execution, sql, null);
        sql.end();
        execution.catalog.keys.add(table, key);
    }

    private static void addCheck(Execution execution, Relation draft, String name, String condition) {
        draft.requireUnprotected("CHECK_CONSTRAINT");
        List<Token> tokens = Token.split(condition);
        String stored = tokens.stream().map(Token::text).collect(joining(" "));
        if (draft.properties.putIfAbsent(Relation.CHECK_PREFIX + name, stored) != null) {
            throw new SqlError("DELTA_CONSTRAINT_ALREADY_EXISTS", "42710", "Constraint '" + name + "' already exists.");
        }
        // Untranslated, so that Spark knows no function of the catalog; a filter takes no aggregate or window.
        LogicalPlan filter = execution
                .spark()
                .sql("SELECT * FROM (" + execution.storage.read(execution, draft) + ") WHERE " + stored)
                .queryExecution()
                .analyzed();
        if (!filter.deterministic() || tokens.stream().anyMatch(token -> token.is("SELECT"))) {
            throw new SqlError(
                    "DELTA_UNSUPPORTED_EXPRESSION_CHECK_CONSTRAINT",
                    "42621",
                    "A CHECK constraint must be deterministic and have no subquery: " + stored);
        }
        long violations = violations(execution, draft, stored);
        if (violations > 0) {
            throw new SqlError(
                    "DELTA_NEW_CHECK_CONSTRAINT_VIOLATION",
                    "23512",
                    violations + " rows in " + draft.name + " violate the new CHECK constraint (" + stored + ").");
        }
        execution.commit(draft, "ADD CONSTRAINT");
    }

    /** NULL counts as a violation. */
    static long violations(Execution execution, Relation table, String condition) {
        return table.rows == null
                ? 0
                : execution.count("SELECT 1 FROM (" + execution.storage.read(execution, table) + ") WHERE (" + condition
                        + ") IS NOT TRUE");
    }

    /** What follows DROP. */
    static void drop(Execution execution, Cursor sql, Relation table) {
        boolean primary = sql.accept("PRIMARY KEY");
        boolean foreign = !primary && sql.accept("FOREIGN KEY");
        if (!primary && !foreign) {
            sql.expect("CONSTRAINT");
        }
        boolean ifExists = sql.accept("IF EXISTS");
        Set<String> columns = foreign ? Set.copyOf(table.spelled(sql.identifiers())) : Set.of();
        String name = primary || foreign ? "" : sql.identifier();
        boolean cascade = !foreign && !sql.accept("RESTRICT") && sql.accept("CASCADE");
        sql.end();
        String check = Relation.CHECK_PREFIX + Quote.folded(name);
        if (table.properties.containsKey(check)) {
            if (cascade) {
                throw new SqlError(
                        "UNSUPPORTED_FEATURE", "0A000", "A CHECK constraint cannot be dropped with CASCADE.");
            }
            Relation draft = table.copy();
            draft.properties.remove(check);
            execution.commit(draft, "DROP CONSTRAINT");
            return;
        }
        // A key's name is matched exactly, against the lower case in which it is stored.
        Predicate<Key> which = key -> primary
                ? key.kind() == Kind.PRIMARY_KEY
                : foreign
                        ? key.kind() == Kind.FOREIGN_KEY
                                && Set.copyOf(key.columns()).equals(columns)
                        : key.name().name().equals(name);
        if (!execution.catalog.keys.drop(table.name, which, cascade) && !ifExists) {
            throw new SqlError(
                    "DELTA_CONSTRAINT_DOES_NOT_EXIST",
                    "42704",
                    "Cannot drop nonexistent constraint " + name + " from table " + table.name.quoted() + ".");
        }
    }
}
