package dev.lockstep.localwarehouse.commands;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lockstep.localwarehouse.catalog.Commit;
import dev.lockstep.localwarehouse.catalog.Commit.Details;
import dev.lockstep.localwarehouse.catalog.Commit.Effect;
import dev.lockstep.localwarehouse.catalog.Relation;
import dev.lockstep.localwarehouse.engine.Execution;
import dev.lockstep.localwarehouse.engine.Storage;
import dev.lockstep.localwarehouse.sql.Cursor;
import dev.lockstep.localwarehouse.sql.Name;
import dev.lockstep.localwarehouse.sql.Result;
import dev.lockstep.localwarehouse.sql.SqlError;
import dev.lockstep.localwarehouse.sql.Token;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Statements that change a table's rows. */
final class Writes {
    private static final String[] CLAUSES = {
        "WHEN MATCHED", "WHEN NOT MATCHED BY SOURCE", "WHEN NOT MATCHED BY TARGET", "WHEN NOT MATCHED"
    };

    private final Execution execution;
    private final Cursor sql;
    private final Name name;
    private final boolean evolving;
    /** How long the history was when the statement arrived. */
    private final int versionsSeen;

    private Writes(Execution execution, Cursor sql, Name name, boolean evolving) {
        this.execution = execution;
        this.sql = sql;
        this.name = name;
        this.evolving = evolving;
        versionsSeen = execution
                .catalog
                .relations
                .find(name)
                .map(table -> table.history.size())
                .orElse(Integer.MAX_VALUE);
    }

    /** Takes the WITH clause that came before the verb, or an empty text. */
    static Command read(Execution execution, Cursor sql, String with) {
        String verb = sql.next().text().toUpperCase(Locale.ROOT);
        boolean evolving = sql.accept("WITH SCHEMA EVOLUTION");
        boolean overwrite = sql.accept("OVERWRITE");
        sql.accept("INTO", "FROM");
        sql.accept("TABLE");
        Writes writes = new Writes(execution, sql, execution.session.resolve(sql.parts()), evolving);
        return Command.writing(writes.name, () -> switch (verb) {
            case "INSERT" -> writes.insert(new Insert(execution, sql, with, overwrite, evolving));
            case "OPTIMIZE" -> writes.optimize();
            case "TRUNCATE" -> writes.truncate();
            case "DELETE" -> writes.delete(with);
            default -> writes.change(verb);
        });
    }

    private Result insert(Insert insert) {
        Effect effect = insert.appends() ? Effect.APPEND : Effect.REWRITE;
        Relation draft = open("INSERT", effect);
        Details details = write(draft, "WRITE", effect, insert.translate(draft));
        long rows = insert.inserted(details.sum("numOutputRows") - details.sum("numCopiedRows"));
        return Result.of("num_affected_rows BIGINT, num_inserted_rows BIGINT", List.of(Result.row(rows, rows)));
    }

    private Result change(String verb) {
        Details details = write(
                open(verb, Effect.REWRITE),
                verb,
                Effect.REWRITE,
                target -> execution.expansion().change(sql.statement(), target));
        if (!verb.equals("MERGE")) {
            return affected(details.sum("numUpdatedRows", "numDeletedRows"));
        }
        long updated = details.sum("numTargetRowsUpdated");
        long deleted = details.sum("numTargetRowsDeleted");
        long inserted = details.sum("numTargetRowsInserted");
        return Result.of(
                "num_affected_rows BIGINT, num_updated_rows BIGINT, num_deleted_rows BIGINT, num_inserted_rows BIGINT",
                List.of(Result.row(updated + deleted + inserted, updated, deleted, inserted)));
    }

    /** Open-source Delta takes no subquery in a DELETE, so one that has any becomes an overwrite with the other rows. */
    private Result delete(String with) {
        if (Token.split(sql.statement()).stream().noneMatch(token -> token.is("SELECT"))) {
            return change("DELETE");
        }
        String alias = sql.until(() -> sql.at("WHERE"));
        sql.expect("WHERE");
        Relation draft = open("DELETE", Effect.REWRITE);
        if (draft.isProtected()) {
            throw SqlError.notEmulated("DELETE with a subquery on a table with a mask or a row filter");
        }
        String kept = execution
                .expansion()
                .query(with + " SELECT * FROM " + name.quoted() + " " + alias + " WHERE (" + sql.rest()
                        + ") IS NOT TRUE");
        long before = draft.rows == null ? 0 : execution.count(execution.storage.read(execution, draft));
        Details details = write(draft, "DELETE", Effect.REWRITE, target -> "INSERT OVERWRITE " + target + " " + kept);
        return affected(before - details.sum("numOutputRows"));
    }

    private static Result affected(long rows) {
        return Result.of("num_affected_rows BIGINT", List.of(Result.row(rows)));
    }

    private Result truncate() {
        sql.end();
        Relation draft = open("TRUNCATE", Effect.REWRITE);
        draft.rows = null;
        execution.commit(draft, "TRUNCATE", Effect.REWRITE, Details.NONE);
        return Result.NONE;
    }

    /** Adds a version to the history and leaves the files alone. */
    private Result optimize() {
        Relation draft = open("OPTIMIZE", Effect.APPEND);
        sql.until(() -> sql.at("ZORDER BY"));
        if (sql.accept("ZORDER BY")) {
            List<String> columns = draft.spelled(sql.at("(") ? sql.identifiers() : List.of(sql.identifier()));
            if (draft.isClustered()) {
                throw new SqlError(
                        "DELTA_CLUSTERING_WITH_ZORDER_BY", "42613", "A clustered table cannot be Z-ordered.");
            }
            if (columns.stream().anyMatch(draft.partitionBy::contains)) {
                throw new SqlError(
                        "DELTA_ZORDERING_ON_PARTITION_COLUMN", "42P10", "A partition column cannot be Z-ordered.");
            }
        }
        execution.commit(draft, "OPTIMIZE", Effect.APPEND, Details.NONE);
        return Result.NONE;
    }

    /** Fails as Delta's optimistic commit would, had the statement not waited for its turn. */
    private Relation open(String verb, Effect effect) {
        Relation table = execution.catalog.relation(name);
        table.requireTable(verb);
        execution.catalog.require(execution.principal, "MODIFY", table);
        if (evolving) {
            table.requireUnprotected("SCHEMA_EVOLUTION");
        }
        for (Commit missed :
                table.history.subList(Math.min(versionsSeen, table.history.size()), table.history.size())) {
            if (missed.effect() == Effect.METADATA) {
                throw SqlError.metadataChanged();
            }
            if (missed.effect() == Effect.REWRITE && effect == Effect.REWRITE) {
                throw SqlError.concurrentAppend();
            }
        }
        return table.copy();
    }

    private Details write(Relation draft, String operation, Effect effect, UnaryOperator<String> statement) {
        Optional<Details> details = execution.storage.write(execution, draft, statement);
        details.ifPresent(recorded ->
                execution.commit(draft, operation, effect, draft.hollow ? hollowDetails(operation, effect) : recorded));
        return details.orElse(Details.NONE);
    }

    /** The main parameters that Delta would have recorded. */
    private Details hollowDetails(String operation, Effect effect) {
        if (!operation.equals("MERGE")) {
            return operation.equals("WRITE")
                    ? Details.of("mode", effect == Effect.APPEND ? "Append" : "Overwrite")
                    : Details.NONE;
        }
        sql.until(() -> sql.at("ON"));
        sql.expect("ON");
        ObjectNode parameters = JsonNodeFactory.instance.objectNode();
        parameters.putArray("predicate").add(sql.until(() -> sql.at(CLAUSES)));
        while (!sql.atEnd()) {
            String kind = sql.at("WHEN MATCHED")
                    ? "matchedPredicates"
                    : sql.at("WHEN NOT MATCHED BY SOURCE") ? "notMatchedBySourcePredicates" : "notMatchedPredicates";
            sql.expect(CLAUSES);
            ObjectNode clause = parameters.withArrayProperty(kind).addObject();
            if (sql.accept("AND")) {
                clause.put("predicate", sql.until(() -> sql.at("THEN UPDATE", "THEN DELETE", "THEN INSERT")));
            }
            sql.expect("THEN");
            clause.put("actionType", sql.next().text().toLowerCase(Locale.ROOT));
            sql.until(() -> sql.at(CLAUSES));
        }
        return new Details(Storage.texts(parameters), Map.of());
    }
}
