package dev.lockstep.localwarehouse.commands;

import dev.lockstep.localwarehouse.catalog.Catalog;
import dev.lockstep.localwarehouse.catalog.Namespace;
import dev.lockstep.localwarehouse.engine.Execution;
import dev.lockstep.localwarehouse.engine.Session;
import dev.lockstep.localwarehouse.sql.Cursor;
import dev.lockstep.localwarehouse.sql.Result;
import java.util.List;

/** Statements that change the session: USE, SET, RESET and variables. */
final class Settings {
    private Settings() {}

    static Result run(Execution execution, Cursor sql) {
        Session session = execution.session;
        if (sql.at("DECLARE", "SET VAR", "SET VARIABLE", "DROP")) {
            execution.changeVariable(sql.statement());
        } else if (sql.accept("USE CATALOG", "SET CATALOG")) {
            use(execution, sql, true);
        } else if (sql.accept("USE SCHEMA", "USE DATABASE", "USE")) {
            use(execution, sql, false);
        } else if (sql.accept("RESET")) {
            if (sql.atEnd()) {
                session.reset();
            } else {
                session.reset(sql.rest());
            }
        } else if (sql.accept("SET TIME ZONE")) {
            session.set("TIMEZONE", sql.accept("LOCAL") ? "UTC" : sql.string());
        } else if (!sql.at("SET QUERY_TAGS")) {
            sql.expect("SET");
            String setting = sql.until(() -> sql.at("="));
            if (sql.accept("=")) {
                session.set(setting, sql.atString() ? sql.string() : sql.rest());
            }
            return Result.of("key STRING, value STRING", List.of(Result.row(setting, session.get(setting))));
        }
        return Result.NONE;
    }

    private static void use(Execution execution, Cursor sql, boolean ofCatalog) {
        Namespace namespace = execution.catalog.namespace(Namespaces.name(execution, sql, ofCatalog));
        sql.end();
        execution.session.catalog = namespace.catalog();
        execution.session.schema = ofCatalog ? Catalog.DEFAULT_SCHEMA : namespace.lastPart();
    }
}
