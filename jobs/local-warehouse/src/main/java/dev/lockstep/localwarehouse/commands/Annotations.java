package dev.lockstep.localwarehouse.commands;

import dev.lockstep.localwarehouse.catalog.Relation;
import dev.lockstep.localwarehouse.engine.Execution;
import dev.lockstep.localwarehouse.sql.Cursor;
import dev.lockstep.localwarehouse.sql.Name;
import dev.lockstep.localwarehouse.sql.Quote;
import dev.lockstep.localwarehouse.sql.SqlError;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Comments and tags, of relations and of their columns. */
final class Annotations {
    private static final int MOST_TAGS = 50;
    private static final int MOST_COLUMN_TAGS = 1000;
    private static final int LONGEST_TAG = 255;

    private Annotations() {}

    /** What follows COMMENT ON. */
    static Command comment(Execution execution, Cursor sql) {
        if (sql.at("CATALOG", "SCHEMA", "DATABASE")) {
            return Command.other(() -> Namespaces.comment(execution, sql));
        }
        return on(execution, sql, (draft, column) -> {
            sql.expect("IS");
            String comment = sql.stringOrNull();
            sql.end();
            if (column == null) {
                draft.comment = comment;
            } else {
                draft.changeColumn(column, found -> found.withComment(comment));
            }
            execution.commit(draft, column == null ? "SET TBLPROPERTIES" : "CHANGE COLUMN");
        });
    }

    /** SET TAG ON and UNSET TAG ON, which take identifiers and, unlike SET TAGS, fail if there is nothing to do. */
    static Command tag(Execution execution, Cursor sql) {
        boolean set = sql.at("SET");
        sql.expect("SET TAG ON", "UNSET TAG ON");
        return on(execution, sql, (draft, column) -> {
            Map<String, String> tags = tags(draft, column);
            String key = sql.identifier();
            if (tags.containsKey(key) == set) {
                throw SqlError.catalog(
                        "INVALID_PARAMETER_VALUE", "The tag " + key + (set ? " already exists." : " does not exist."));
            }
            if (set) {
                put(tags, key, sql.accept("=") ? sql.identifier() : "");
            } else {
                tags.remove(key);
            }
            save(execution, sql, draft);
        });
    }

    /** The SET TAGS and UNSET TAGS clauses. */
    static void changeTags(Execution execution, Cursor sql, Relation draft, @Nullable String column) {
        Map<String, String> tags = tags(draft, column);
        if (sql.accept("SET TAGS")) {
            sql.eachInList(() -> put(tags, sql.string(), sql.accept("=") ? sql.string() : ""));
        } else {
            sql.expect("UNSET TAGS");
            sql.eachInList(() -> tags.remove(sql.string()));
        }
        save(execution, sql, draft);
    }

    private static Command on(Execution execution, Cursor sql, BiConsumer<Relation, @Nullable String> change) {
        boolean ofColumn = sql.at("COLUMN");
        sql.expect("TABLE", "VIEW", "COLUMN");
        List<String> parts = sql.parts();
        String column = ofColumn ? parts.get(parts.size() - 1) : null;
        Name name = execution.session.resolve(ofColumn ? parts.subList(0, parts.size() - 1) : parts);
        return Command.ddl(name, () -> {
            Relation relation = execution.catalog.relation(name);
            execution.catalog.require(execution.principal, "MANAGE", relation);
            change.accept(relation.copy(), column);
        });
    }

    private static Map<String, String> tags(Relation draft, @Nullable String column) {
        return column == null
                ? draft.tags
                : draft.columnTags.computeIfAbsent(
                        Quote.folded(draft.column(column).name()), name -> new TreeMap<>());
    }

    private static void put(Map<String, String> tags, String key, String value) {
        if (key.isEmpty() || key.chars().anyMatch(c -> ".,-=/:".indexOf(c) >= 0)) {
            throw invalid("The tag key '" + key + "' is empty or has one of the reserved characters . , - = / :");
        }
        if (!key.equals(key.strip()) || !value.equals(value.strip())) {
            throw invalid("The tag '" + key + "' has leading or trailing spaces.");
        }
        if (Math.max(key.length(), value.length()) > LONGEST_TAG) {
            throw invalid("The tag '" + key + "' is longer than " + LONGEST_TAG + " characters.");
        }
        tags.put(key, value);
        if (tags.size() > MOST_TAGS) {
            throw invalid("An object has at most " + MOST_TAGS + " tags.");
        }
    }

    private static void save(Execution execution, Cursor sql, Relation draft) {
        sql.end();
        if (draft.columnTags.values().stream().mapToInt(Map::size).sum() > MOST_COLUMN_TAGS) {
            throw invalid("A table has at most " + MOST_COLUMN_TAGS + " column tags.");
        }
        execution.catalog.relations.put(draft);
    }

    private static SqlError invalid(String text) {
        return SqlError.catalog("INVALID_PARAMETER_VALUE", text);
    }
}
