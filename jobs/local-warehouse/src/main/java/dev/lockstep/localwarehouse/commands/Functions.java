package dev.lockstep.localwarehouse.commands;

import dev.lockstep.localwarehouse.catalog.Catalog;
import dev.lockstep.localwarehouse.catalog.Column;
import dev.lockstep.localwarehouse.catalog.SqlFunction;
import dev.lockstep.localwarehouse.engine.Execution;
import dev.lockstep.localwarehouse.engine.Storage;
import dev.lockstep.localwarehouse.sql.Cursor;
import dev.lockstep.localwarehouse.sql.Name;
import dev.lockstep.localwarehouse.sql.SqlError;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.spark.sql.types.DataType;

/** Scalar SQL functions, which masks and row filters are made of. */
final class Functions {
    private Functions() {}

    static Command create(Execution execution, Cursor sql, boolean replace) {
        boolean ifAbsent = !replace && sql.accept("IF NOT EXISTS");
        Name name = execution.session.resolve(sql.parts());
        return Command.other(() -> {
            Name.requireValid(name.name());
            execution.catalog.namespace(name.namespace());
            if (execution.catalog.functions.find(name).isPresent()) {
                if (ifAbsent) {
                    return;
                }
                if (!replace) {
                    throw new SqlError("ROUTINE_ALREADY_EXISTS", "42723", name.quoted() + " already exists.");
                }
                owned(execution, name);
            }
            SqlFunction function = read(execution, sql, name);
            execution.expansion().define(function);
            execution.catalog.functions.put(function);
        });
    }

    static SqlFunction owned(Execution execution, Name name) {
        SqlFunction function = execution.catalog.function(name);
        if (!execution.principal.is(function.owner())) {
            throw Catalog.denied("MANAGE", "Function", name.toString());
        }
        return function;
    }

    private static SqlFunction read(Execution execution, Cursor sql, Name name) {
        List<Column> parameters = sql.accept("( )")
                ? List.of()
                : sql.list(() -> Column.of(sql.identifier(), sql.type())
                        .withComment(sql.accept("COMMENT") ? sql.string() : null));
        if (sql.at("RETURNS TABLE")) {
            throw SqlError.notEmulated("table functions");
        }
        DataType declared = sql.accept("RETURNS") ? sql.type() : null;
        while (!sql.accept("RETURN")) {
            if (sql.accept("COMMENT")) {
                sql.string();
            } else {
                sql.expect("LANGUAGE SQL", "DETERMINISTIC", "NOT DETERMINISTIC", "CONTAINS SQL", "READS SQL DATA");
            }
        }
        String body = sql.rest();
        DataType returns = declared == null ? typeOf(execution, body, parameters) : declared;
        return new SqlFunction(name, execution.principal.name(), parameters, returns, execution.session.body(body));
    }

    private static DataType typeOf(Execution execution, String body, List<Column> parameters) {
        String arguments = parameters.stream()
                .map(parameter -> ", " + Storage.cast("NULL", parameter))
                .collect(Collectors.joining());
        String query = "SELECT (" + body + ") FROM (SELECT 1" + arguments + ")";
        return execution.shape(execution.expansion().query(query)).fields()[0].dataType();
    }
}
