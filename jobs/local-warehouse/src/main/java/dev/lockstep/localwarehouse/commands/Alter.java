package dev.lockstep.localwarehouse.commands;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.lockstep.localwarehouse.catalog.Commit;
import dev.lockstep.localwarehouse.catalog.Relation;
import dev.lockstep.localwarehouse.engine.Execution;
import dev.lockstep.localwarehouse.sql.Cursor;
import dev.lockstep.localwarehouse.sql.Name;
import dev.lockstep.localwarehouse.sql.SqlError;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** ALTER TABLE and ALTER VIEW. ALTER TABLE on a view can rename it and change its tags or its owner. */
final class Alter {
    private static final Set<String> RESERVED = Set.of("owner", "provider", "location", "external");

    private Alter() {}

    static Command read(Execution execution, Cursor sql, boolean view) {
        Name name = execution.session.resolve(sql.parts());
        return Command.ddl(name, () -> {
            Relation relation = execution.catalog.relation(name);
            execution.catalog.require(execution.principal, "MANAGE", relation);
            if (view) {
                relation.requireView("ALTER VIEW");
            }
            run(execution, sql, relation, view);
        });
    }

    private static void run(Execution execution, Cursor sql, Relation relation, boolean view) {
        Relation draft = relation.copy();
        if (sql.accept("RENAME TO")) {
            Name to = execution.session.resolve(sql.parts());
            sql.end();
            execution.catalog.rename(relation, to);
        } else if (sql.accept("OWNER TO", "SET OWNER TO")) {
            draft.owner = sql.identifier();
            sql.end();
            execution.catalog.relations.put(draft);
        } else if (sql.at("SET TAGS", "UNSET TAGS")) {
            Annotations.changeTags(execution, sql, draft, null);
        } else if (view && sql.accept("AS")) {
            Views.redefine(execution, sql, draft);
        } else if (view) {
            properties(execution, sql, draft);
        } else if (sql.accept("ALTER COLUMN", "CHANGE COLUMN", "ALTER", "CHANGE")) {
            new Columns(execution, sql, relation).alter();
        } else {
            relation.requireTable("ALTER TABLE");
            table(execution, sql, relation, draft);
        }
    }

    private static void table(Execution execution, Cursor sql, Relation table, Relation draft) {
        if (sql.accept("ADD COLUMNS", "ADD COLUMN")) {
            new Columns(execution, sql, table).add();
        } else if (sql.accept("DROP COLUMNS", "DROP COLUMN")) {
            new Columns(execution, sql, table).drop();
        } else if (sql.accept("RENAME COLUMN")) {
            new Columns(execution, sql, table).rename();
        } else if (sql.at("SET ROW FILTER", "DROP ROW FILTER")) {
            Policies.changeFilter(execution, sql, draft);
        } else if (sql.accept("ADD")) {
            Constraints.add(execution, sql, table);
        } else if (sql.accept("DROP")) {
            Constraints.drop(execution, sql, table);
        } else if (sql.accept("CLUSTER BY")) {
            Layout.readClustering(sql, draft).run();
            sql.end();
            if (!table.partitionBy.isEmpty()) {
                throw new SqlError(
                        "DELTA_ALTER_TABLE_CLUSTER_BY_ON_PARTITIONED_TABLE_NOT_ALLOWED",
                        "42000",
                        "ALTER TABLE CLUSTER BY cannot be applied to a partitioned table.");
            }
            Layout.requireValid(draft, table);
            execution.commit(draft, "CLUSTER BY");
        } else {
            properties(execution, sql, draft);
        }
    }

    private static void properties(Execution execution, Cursor sql, Relation draft) {
        if (sql.accept("SET TBLPROPERTIES")) {
            Map<String, String> properties = sql.properties();
            sql.end();
            requireSettable(properties);
            draft.properties.putAll(properties);
            execution.commit(
                    draft,
                    "SET TBLPROPERTIES",
                    Commit.Effect.METADATA,
                    Commit.Details.of("properties", json(properties)));
            return;
        }
        sql.expect("UNSET TBLPROPERTIES");
        boolean ifExists = sql.accept("IF EXISTS");
        List<String> keys = sql.list(sql::propertyKey);
        sql.end();
        for (String key : keys) {
            if (draft.properties.remove(key) == null && !ifExists) {
                throw new SqlError(
                        "UNSET_NONEXISTENT_PROPERTIES",
                        "42K0J",
                        "Attempted to unset the missing property " + key + ".");
            }
        }
        execution.commit(draft, "UNSET TBLPROPERTIES");
    }

    /** As the history shows properties. */
    static String json(Map<String, String> properties) {
        return JsonNodeFactory.instance.pojoNode(properties).toString();
    }

    static void requireSettable(Map<String, String> properties) {
        for (String key : properties.keySet()) {
            if (key.startsWith(Relation.CHECK_PREFIX)) {
                throw new SqlError(
                        "DELTA_ADD_CONSTRAINTS",
                        "0A000",
                        "Please use ALTER TABLE ADD CONSTRAINT to add CHECK constraints.");
            }
            if (RESERVED.contains(key)) {
                throw new SqlError(
                        "UNSUPPORTED_FEATURE.SET_TABLE_PROPERTY", "0A000", key + " is a reserved table property.");
            }
        }
    }
}
