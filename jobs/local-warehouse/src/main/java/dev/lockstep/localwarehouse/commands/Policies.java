package dev.lockstep.localwarehouse.commands;

import dev.lockstep.localwarehouse.catalog.Policy;
import dev.lockstep.localwarehouse.catalog.Relation;
import dev.lockstep.localwarehouse.catalog.SqlFunction;
import dev.lockstep.localwarehouse.engine.Execution;
import dev.lockstep.localwarehouse.sql.Cursor;
import dev.lockstep.localwarehouse.sql.Quote;
import dev.lockstep.localwarehouse.sql.SqlError;
import java.util.List;
import org.apache.spark.sql.types.DataTypes;

/** Column masks and row filters. They are Unity Catalog's, so changing one adds nothing to the table's history. */
final class Policies {
    private Policies() {}

    /** What follows MASK. */
    static Policy readMask(Execution execution, Cursor sql) {
        SqlFunction function = function(execution, sql);
        List<String> columns = sql.accept("USING COLUMNS") ? arguments(sql) : List.of();
        requireArguments(function, columns.size() + 1);
        return new Policy(function.name(), columns);
    }

    /** What follows ROW FILTER. */
    static Policy readFilter(Execution execution, Cursor sql) {
        SqlFunction function = function(execution, sql);
        sql.expect("ON");
        List<String> columns = sql.accept("( )") ? List.of() : arguments(sql);
        requireArguments(function, columns.size());
        if (!function.returns().equals(DataTypes.BooleanType)) {
            throw SqlError.catalog("INVALID_PARAMETER_VALUE", "A row filter must return BOOLEAN: " + function.name());
        }
        return new Policy(function.name(), columns);
    }

    static void changeMask(Execution execution, Cursor sql, Relation draft, String column) {
        if (sql.accept("DROP MASK")) {
            draft.masks.remove(Quote.folded(column));
        } else {
            sql.expect("SET MASK");
            Policy mask = readMask(execution, sql);
            draft.masks.put(Quote.folded(column), new Policy(mask.function(), draft.spelled(mask.columns())));
        }
        save(execution, sql, draft);
    }

    static void changeFilter(Execution execution, Cursor sql, Relation draft) {
        if (sql.accept("DROP ROW FILTER")) {
            draft.rowFilter = null;
        } else {
            sql.expect("SET ROW FILTER");
            draft.rowFilter = readFilter(execution, sql);
            spellFilter(draft);
        }
        save(execution, sql, draft);
    }

    /** Checks the row filter's columns, and spells them as the table does. */
    static void spellFilter(Relation draft) {
        if (draft.rowFilter != null) {
            draft.rowFilter = new Policy(draft.rowFilter.function(), draft.spelled(draft.rowFilter.columns()));
        }
    }

    private static void save(Execution execution, Cursor sql, Relation draft) {
        sql.end();
        draft.requireChecksAllowed();
        execution.catalog.relations.put(draft);
    }

    private static SqlFunction function(Execution execution, Cursor sql) {
        return execution.catalog.function(execution.session.resolve(sql.parts()));
    }

    private static List<String> arguments(Cursor sql) {
        return sql.list(() -> {
            if (!sql.atIdentifier()) {
                throw SqlError.notEmulated("constant arguments to a mask or row filter");
            }
            return sql.identifier();
        });
    }

    private static void requireArguments(SqlFunction function, int given) {
        if (function.parameters().size() != given) {
            throw new SqlError(
                    "WRONG_NUM_ARGS.WITHOUT_SUGGESTION",
                    "42605",
                    function.name().quoted() + " takes " + function.parameters().size() + " arguments, not " + given
                            + ".");
        }
    }
}
