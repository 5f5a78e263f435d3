package dev.lockstep.localwarehouse.commands;

import dev.lockstep.localwarehouse.catalog.Column;
import dev.lockstep.localwarehouse.catalog.Relation;
import dev.lockstep.localwarehouse.engine.Execution;
import dev.lockstep.localwarehouse.sql.Cursor;
import dev.lockstep.localwarehouse.sql.Name;
import dev.lockstep.localwarehouse.sql.SqlError;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Creates and redefines views. CREATE OR REPLACE VIEW is a drop and a create: grants and tags are lost. */
final class Views {
    private Views() {}

    static Command create(Execution execution, Cursor sql, boolean replace) {
        boolean temporary = sql.accept("TEMPORARY", "TEMP");
        sql.expect("VIEW");
        boolean ifAbsent = !replace && !temporary && sql.accept("IF NOT EXISTS");
        Name name = execution.session.resolve(temporary ? List.of(sql.identifier()) : sql.parts());
        if (temporary) {
            return Command.other(() -> {
                if (!replace && execution.session.temporaryViews.containsKey(name.name())) {
                    throw SqlError.exists(name);
                }
                execution.session.temporaryViews.put(name.name(), read(execution, sql, name));
            });
        }
        return Command.ddl(name, () -> {
            Name.requireValid(name.name());
            execution.catalog.namespace(name.namespace());
            Optional<Relation> old = execution.catalog.relations.find(name);
            if (old.isPresent() && ifAbsent) {
                return;
            }
            if (old.isPresent() && !replace) {
                throw SqlError.exists(name);
            }
            old.ifPresent(view -> {
                view.requireView("CREATE OR REPLACE VIEW");
                execution.catalog.require(execution.principal, "MANAGE", view);
            });
            execution.commit(read(execution, sql, name), "CREATE VIEW");
        });
    }

    /** ALTER VIEW AS keeps the view's grants, tags and properties, and wipes what its columns had. */
    static void redefine(Execution execution, Cursor sql, Relation draft) {
        draft.columnTags.clear();
        define(execution, draft, sql.rest(), List.of(), false);
        execution.commit(draft, "ALTER VIEW");
    }

    private static Relation read(Execution execution, Cursor sql, Name name) {
        Relation draft = new Relation(name, execution.principal.name());
        draft.type = Relation.Type.VIEW;
        List<UnaryOperator<Column>> declared = !sql.at("(")
                ? List.of()
                : sql.list(() -> {
                    String column = sql.identifier();
                    String comment = sql.accept("COMMENT") ? sql.string() : null;
                    return found -> found.withName(column).withComment(comment);
                });
        boolean evolving = false;
        while (!sql.accept("AS")) {
            if (sql.accept("COMMENT")) {
                draft.comment = sql.string();
            } else if (sql.accept("TBLPROPERTIES")) {
                draft.properties.putAll(sql.properties());
            } else if (sql.accept("WITH SCHEMA EVOLUTION")) {
                evolving = declared.isEmpty();
            } else {
                sql.expect("WITH SCHEMA BINDING", "WITH SCHEMA COMPENSATION");
            }
        }
        define(execution, draft, sql.rest(), declared, evolving);
        return draft;
    }

    private static void define(
            Execution execution, Relation draft, String text, List<UnaryOperator<Column>> declared, boolean evolving) {
        List<Column> columns = Column.of(execution.shape(execution.expansion().query(text)));
        if (!declared.isEmpty() && declared.size() != columns.size()) {
            throw new SqlError(
                    "CREATE_VIEW_COLUMN_ARITY_MISMATCH",
                    "21S01",
                    "The view lists " + declared.size() + " columns, and its query has " + columns.size() + ".");
        }
        draft.view = new Relation.View(
                execution.session.body(text),
                evolving ? List.of() : columns.stream().map(Column::name).toList());
        draft.columns = new ArrayList<>(columns);
        for (int i = 0; i < declared.size(); i++) {
            draft.columns.set(i, declared.get(i).apply(columns.get(i)));
        }
        Columns.requireValid(draft);
    }
}
