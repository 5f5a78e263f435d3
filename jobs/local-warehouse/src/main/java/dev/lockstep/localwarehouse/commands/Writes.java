package dev.lockstep.localwarehouse.commands;

import dev.lockstep.localwarehouse.catalog.Commit;
import dev.lockstep.localwarehouse.catalog.Commit.Effect;
import dev.lockstep.localwarehouse.catalog.Relation;
import dev.lockstep.localwarehouse.engine.Execution;
import dev.lockstep.localwarehouse.sql.Cursor;
import dev.lockstep.localwarehouse.sql.Name;
import dev.lockstep.localwarehouse.sql.Result;
import dev.lockstep.localwarehouse.sql.SqlError;
import dev.lockstep.localwarehouse.sql.Token;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Statements that change a table's rows. */
final class Writes {
    private final Execution execution;
    private final Name name;
    private final boolean evolving;
    /** How long the history was when the statement arrived. */
    private final int versionsSeen;

    private Writes(Execution execution, Name name, boolean evolving) {
        this.execution = execution;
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
        Writes writes = new Writes(execution, execution.session.resolve(sql.parts()), evolving);
        return Command.writing(writes.name, () -> switch (verb) {
            case "INSERT" -> writes.insert(new Insert(execution, sql, with, overwrite, evolving));
            case "OPTIMIZE" -> writes.optimize(sql);
            case "TRUNCATE" -> writes.truncate(sql);
            case "DELETE" -> writes.delete(sql, with);
            default -> writes.change(verb, sql.statement());
        });
    }

    private Result insert(Insert insert) {
        Effect effect = insert.appends() ? Effect.APPEND : Effect.REWRITE;
        Relation draft = open("INSERT", effect);
        Map<String, String> metrics = write(draft, "WRITE", effect, insert.translate(draft));
        long rows = insert.inserted(sum(metrics, "numOutputRows") - sum(metrics, "numCopiedRows"));
        return Result.of("num_affected_rows BIGINT, num_inserted_rows BIGINT", List.of(Result.row(rows, rows)));
    }

    private Result change(String verb, String statement) {
        Map<String, String> metrics = write(
                open(verb, Effect.REWRITE),
                verb,
                Effect.REWRITE,
                target -> execution.expansion().change(statement, target));
        if (!verb.equals("MERGE")) {
            return affected(sum(metrics, "numUpdatedRows", "numDeletedRows"));
        }
        long updated = sum(metrics, "numTargetRowsUpdated");
        long deleted = sum(metrics, "numTargetRowsDeleted");
        long inserted = sum(metrics, "numTargetRowsInserted");
        return Result.of(
                "num_affected_rows BIGINT, num_updated_rows BIGINT, num_deleted_rows BIGINT, num_inserted_rows BIGINT",
                List.of(Result.row(updated + deleted + inserted, updated, deleted, inserted)));
    }

    /** Open-source Delta takes no subquery in a DELETE, so one that has any becomes an overwrite with the other rows. */
    private Result delete(Cursor sql, String with) {
        if (Token.split(sql.statement()).stream().noneMatch(token -> token.is("SELECT"))) {
            return change("DELETE", sql.statement());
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
        long before = draft.rows == null ? 0 : execution.count(execution.storage.read(draft));
        Map<String, String> metrics =
                write(draft, "DELETE", Effect.REWRITE, target -> "INSERT OVERWRITE " + target + " " + kept);
        return affected(before - sum(metrics, "numOutputRows"));
    }

    private static Result affected(long rows) {
        return Result.of("num_affected_rows BIGINT", List.of(Result.row(rows)));
    }

    private Result truncate(Cursor sql) {
        sql.end();
        Relation draft = open("TRUNCATE", Effect.REWRITE);
        draft.rows = null;
        execution.commit(draft, "TRUNCATE", Effect.REWRITE, Map.of());
        return Result.NONE;
    }

    /** Adds a version to the history and leaves the files alone. */
    private Result optimize(Cursor sql) {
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
        execution.commit(draft, "OPTIMIZE", Effect.APPEND, Map.of());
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

    private Map<String, String> write(
            Relation draft, String operation, Effect effect, UnaryOperator<String> statement) {
        return execution
                .storage
                .write(execution, draft, statement)
                .map(metrics -> {
                    execution.commit(draft, operation, effect, metrics);
                    return metrics;
                })
                .orElse(Map.of());
    }

    private static long sum(Map<String, String> metrics, String... names) {
        return Arrays.stream(names)
                .mapToLong(metric -> Long.parseLong(metrics.getOrDefault(metric, "0")))
                .sum();
    }
}
