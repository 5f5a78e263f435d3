package dev.lockstep.localwarehouse.commands;

import dev.lockstep.localwarehouse.catalog.Catalog;
import dev.lockstep.localwarehouse.catalog.Relation;
import dev.lockstep.localwarehouse.engine.Execution;
import dev.lockstep.localwarehouse.sql.Cursor;
import dev.lockstep.localwarehouse.sql.Name;
import dev.lockstep.localwarehouse.sql.SqlError;
import java.util.List;

/** What follows DROP. */
final class Drop {
    private Drop() {}

    static Command read(Execution execution, Cursor sql) {
        if (sql.at("CATALOG", "SCHEMA", "DATABASE")) {
            return Command.other(() -> Namespaces.drop(execution, sql));
        }
        boolean view = sql.at("VIEW");
        boolean function = sql.at("FUNCTION");
        sql.expect("TABLE", "VIEW", "FUNCTION");
        boolean ifExists = sql.accept("IF EXISTS");
        List<String> parts = sql.parts();
        sql.end();
        Name name = execution.session.resolve(parts);
        Catalog catalog = execution.catalog;
        if (function) {
            return Command.other(() -> {
                if (!ifExists || catalog.functions.find(name).isPresent()) {
                    catalog.functions.remove(Functions.owned(execution, name));
                }
            });
        }
        if (parts.size() == 1 && execution.session.temporaryViews.containsKey(name.name())) {
            return Command.other(() -> execution.session.temporaryViews.remove(name.name()));
        }
        return Command.ddl(name, () -> {
            if (ifExists && catalog.relations.find(name).isEmpty()) {
                return;
            }
            Relation relation = catalog.relation(name);
            if (view != (relation.view != null)) {
                throw new SqlError(
                        "WRONG_COMMAND_FOR_OBJECT_TYPE",
                        "42809",
                        name.quoted() + " is a " + (view ? "table. Use DROP TABLE." : "view. Use DROP VIEW."));
            }
            catalog.require(execution.principal, "MANAGE", relation);
            catalog.drop(relation);
        });
    }
}
