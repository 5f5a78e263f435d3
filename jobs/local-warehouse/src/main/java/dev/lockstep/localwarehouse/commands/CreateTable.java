package dev.lockstep.localwarehouse.commands;

import dev.lockstep.localwarehouse.catalog.Column;
import dev.lockstep.localwarehouse.catalog.Commit;
import dev.lockstep.localwarehouse.catalog.Key;
import dev.lockstep.localwarehouse.catalog.Relation;
import dev.lockstep.localwarehouse.engine.Execution;
import dev.lockstep.localwarehouse.sql.Cursor;
import dev.lockstep.localwarehouse.sql.Name;
import dev.lockstep.localwarehouse.sql.Result;
import dev.lockstep.localwarehouse.sql.SqlError;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** CREATE [OR REPLACE] TABLE: with a column list, AS a query, LIKE another table, or as a clone. */
final class CreateTable {
    private static final String[] CLONES = {"DEEP CLONE", "SHALLOW CLONE", "CLONE"};

    private final Execution execution;
    private final Cursor sql;
    private final @Nullable Relation old;
    private final Relation draft;
    private final List<Key.Declared> keys = new ArrayList<>();
    private String operation;

    private CreateTable(Execution execution, Cursor sql, Name name, @Nullable Relation old, boolean replace) {
        this.execution = execution;
        this.sql = sql;
        this.old = old;
        operation = replace ? "CREATE OR REPLACE TABLE" : "CREATE TABLE";
        if (old == null) {
            Name.requireValid(name.name());
            draft = new Relation(name, execution.principal.name());
            draft.hollow = execution.catalog.namespace(name.namespace()).hollow();
        } else {
            old.requireTable(operation);
            execution.catalog.require(execution.principal, "MANAGE", old);
            draft = old.successor();
        }
    }

    static Command read(Execution execution, Cursor sql, boolean replace) {
        boolean ifAbsent = !replace && sql.accept("IF NOT EXISTS");
        Name name = execution.session.resolve(sql.parts());
        int start = sql.position();
        sql.until(() -> sql.at("AS") || sql.at(CLONES));
        boolean movesData = !sql.atEnd();
        sql.rewind(start);
        Supplier<Result> body = Command.silent(() -> {
            Relation old = execution.catalog.relations.find(name).orElse(null);
            if (old == null || replace) {
                new CreateTable(execution, sql, name, old, replace).run();
            } else if (!ifAbsent) {
                throw SqlError.exists(name);
            }
        });
        return new Command(name, !movesData, body);
    }

    private void run() {
        String query = null;
        if (sql.at(CLONES)) {
            query = cloneSource();
        } else if (sql.accept("LIKE")) {
            copyDefinition(source());
        } else if (sql.at("(")) {
            sql.eachInList(this::element);
        }
        List<Runnable> afterColumns = clauses();
        if (query == null && sql.accept("AS")) {
            query = select();
        }
        sql.end();
        afterColumns.forEach(Runnable::run);
        validate();
        Map<String, String> metrics = query == null
                ? Map.of()
                : execution.storage.fill(execution, draft, query).metrics();
        execution.catalog.keys.replace(draft, keys);
        execution.commit(
                draft,
                operation,
                Commit.Effect.METADATA,
                new Commit.Details(Map.of("properties", Alter.json(draft.properties)), metrics));
    }

    private void element() {
        if (Constraints.atKey(sql)) {
            keys.add(Constraints.readKey(execution, sql, null));
        } else {
            Columns.define(execution, sql, draft, keys);
        }
    }

    private String select() {
        if (!draft.columns.isEmpty()) {
            throw new SqlError(
                    "PARSE_SYNTAX_ERROR",
                    "42601",
                    "Operation not allowed: Schema may not be specified in a Create Table As Select statement.");
        }
        // Open-source Delta enforces these; whether Databricks even accepts them is unknown.
        Alter.requireSettable(draft.properties);
        operation += " AS SELECT";
        String query = execution.expansion().query(sql.rest());
        draft.columns.addAll(Column.of(execution.shape(query)));
        return query;
    }

    /** Whether the target keeps its tags and grants is unknown, so it loses them. */
    private String cloneSource() {
        boolean shallow = sql.at("SHALLOW");
        sql.expect(CLONES);
        Relation source = source();
        source.requireUnprotected("TABLE_CLONE_SOURCE");
        draft.requireUnprotected("TABLE_CLONE_TARGET");
        if (shallow && old != null && old.type != Relation.Type.MANAGED_SHALLOW_CLONE) {
            throw new SqlError(
                    "DELTA_UNSUPPORTED_NON_EMPTY_CLONE", "0AKDC", "A shallow clone cannot replace another table.");
        }
        if (shallow) {
            draft.type = Relation.Type.MANAGED_SHALLOW_CLONE;
        }
        copyDefinition(source);
        draft.tags.clear();
        draft.columnTags.clear();
        draft.grants.clear();
        operation = "CLONE";
        return execution.storage.read(execution, source);
    }

    private Relation source() {
        Relation source = execution.catalog.relation(execution.session.resolve(sql.parts()));
        source.requireTable(operation);
        execution.catalog.require(execution.principal, "SELECT", source);
        return source;
    }

    private void copyDefinition(Relation source) {
        draft.columns.addAll(source.columns);
        draft.properties.putAll(source.properties);
        draft.partitionBy = source.partitionBy;
        draft.clusterBy = source.clusterBy;
    }

    /** Reads the clauses, in any order. Returns what must wait until the columns are known. */
    private List<Runnable> clauses() {
        List<Runnable> later = new ArrayList<>();
        while (true) {
            if (sql.accept("USING")) {
                if (!sql.accept("DELTA")) {
                    throw SqlError.notEmulated("formats other than Delta");
                }
            } else if (sql.accept("PARTITIONED BY")) {
                List<String> columns = sql.identifiers();
                later.add(() -> draft.partitionBy = draft.spelled(columns));
            } else if (sql.accept("CLUSTER BY")) {
                later.add(Layout.readClustering(sql, draft));
            } else if (sql.accept("COMMENT")) {
                draft.comment = sql.string();
            } else if (sql.accept("TBLPROPERTIES", "OPTIONS")) {
                draft.properties.putAll(sql.properties());
            } else if (sql.accept("LOCATION")) {
                draft.location = sql.string();
                draft.type = Relation.Type.EXTERNAL;
            } else if (sql.accept("WITH ROW FILTER")) {
                draft.rowFilter = Policies.readFilter(execution, sql);
                later.add(() -> Policies.spellFilter(draft));
            } else {
                return later;
            }
        }
    }

    private void validate() {
        if (draft.columns.isEmpty()) {
            throw sql.unexpected();
        }
        for (Key.Declared key : keys) {
            if (key.kind() == Key.Kind.PRIMARY_KEY) {
                key.columns().forEach(name -> draft.changeColumn(name, column -> column.withNullable(false)));
            }
        }
        Columns.requireValid(draft);
        Layout.requireValid(draft, old);
        Columns.forgetMissing(draft);
        draft.requireChecksAllowed();
    }
}
