package dev.lockstep.databricks.declared;

import static dev.lockstep.databricks.sql.Sql.SQL;
import static java.util.stream.Collectors.joining;

import dev.lockstep.core.model.Config;
import dev.lockstep.core.sql.Token;
import dev.lockstep.databricks.sql.Column;
import dev.lockstep.databricks.sql.Meaning;
import dev.lockstep.databricks.sql.Syntax;
import dev.lockstep.databricks.traits.Target;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.Function;

/**
 * dbt's merge with all its options. An append is a merge too, one that matches nothing: unlike an INSERT, it leaves its
 * conditions in the table's history, where a label in them shows whether the batch has landed.
 *
 * @param matched the condition for updating a matched row; empty to skip that step, and so for the next two
 * @param unmatched the condition for inserting a row
 * @param orphaned the condition for acting on a row that the batch lacks
 * @param action for such a row: DELETE, or UPDATE SET and assignments
 */
public record Merge(
        List<String> key,
        Optional<String> predicate,
        String source,
        String target,
        List<String> updated,
        List<String> excluded,
        Optional<String> matched,
        Optional<String> unmatched,
        Optional<String> orphaned,
        String action,
        boolean evolves)
        implements Strategy {
    private static final String ALWAYS = "TRUE";

    static final Merge APPEND = new Merge(
            List.of(),
            Optional.empty(),
            "s",
            "t",
            List.of(),
            List.of(),
            Optional.empty(),
            Optional.of(ALWAYS),
            Optional.empty(),
            "",
            false);

    static Merge of(Config config, List<String> key, Optional<String> predicate) {
        String action =
                Syntax.LEXER.trim(config.text("not_matched_by_source_action").orElse(""));
        Merge merge = new Merge(
                key,
                predicate,
                alias(config, "source_alias", "DBT_INTERNAL_SOURCE"),
                alias(config, "target_alias", "DBT_INTERNAL_DEST"),
                Declared.columns(config, "merge_update_columns"),
                Declared.columns(config, "merge_exclude_columns"),
                step(config, "matched_condition", !key.isEmpty() && !config.flag("skip_matched_step", false)),
                step(config, "not_matched_condition", !config.flag("skip_not_matched_step", false)),
                step(config, "not_matched_by_source_condition", !action.isEmpty()),
                action,
                config.flag("merge_with_schema_evolution", false));
        if (!merge.updated.isEmpty() && !merge.excluded.isEmpty()) {
            throw config.invalid("merge_update_columns", "cannot be combined with merge_exclude_columns; keep one");
        }
        if (!action.isEmpty() && !Meaning.ofCondition(action).matches("(?s)delete|update set .+ = .+")) {
            throw config.invalid("not_matched_by_source_action", "must be delete, or update set and assignments");
        }
        if (merge.matched.isEmpty() && merge.unmatched.isEmpty() && merge.orphaned.isEmpty()) {
            throw config.invalid("skip_not_matched_step", "leaves the merge with nothing to do");
        }
        return merge;
    }

    static String sameKey(List<String> key, String source, String target) {
        return key.stream()
                .map(SQL::identifier)
                .map(column -> "%s.%s <=> %s.%s".formatted(source, column, target, column))
                .collect(joining(" AND "));
    }

    /** A row that a predicate keeps from matching is inserted each time, and an assignment may count up. */
    @Override
    public boolean repeatable() {
        return !key.isEmpty() && predicate.isEmpty() && assignments().isEmpty();
    }

    /** Whether it can leave a row that is partly old and partly new, and so in neither the table nor the batch. */
    public boolean mixesRows() {
        return !updated.isEmpty() || !excluded.isEmpty() || !assignments().isEmpty();
    }

    @Override
    public boolean replaces() {
        return orphaned.isPresent();
    }

    @Override
    public String statement(Target table, Batch batch, String label) {
        StringBuilder sql = new StringBuilder("MERGE %sINTO %s AS %s USING %s AS %s ON %s"
                .formatted(evolves ? "WITH SCHEMA EVOLUTION " : "", table.sql(), target, batch.rows(), source, on()));
        List<String> shared = shared(table, batch);
        List<String> set = updatedAmong(shared);
        // Delta records conditions after folding constants, so the label is compared with a column, which it never
        // equals.
        BinaryOperator<String> labelled = (condition, alias) -> repeatable() || shared.isEmpty()
                ? condition
                : (condition.equals(ALWAYS) ? "" : condition + " AND ")
                        + "CAST(%s.%s AS STRING) IS DISTINCT FROM %s"
                                .formatted(alias, SQL.identifier(shared.get(0)), SQL.literal(label));
        if (!set.isEmpty()) {
            matched.ifPresent(condition -> sql.append(when("MATCHED", labelled.apply(condition, source)))
                    .append(table.spelled(set).stream()
                            .map(column -> SQL.identifier(column) + " = " + fromSource(column))
                            .collect(joining(", ", "UPDATE SET ", ""))));
        }
        unmatched.ifPresent(condition -> sql.append(when("NOT MATCHED", labelled.apply(condition, source)))
                .append("INSERT ")
                .append(SQL.identifiers(table.spelled(shared)))
                .append(table.spelled(shared).stream().map(this::fromSource).collect(joining(", ", " VALUES (", ")"))));
        orphaned.ifPresent(condition -> sql.append(when("NOT MATCHED BY SOURCE", labelled.apply(condition, target)))
                .append(action));
        return sql.toString();
    }

    @Override
    public String outcome(Target table, String current, Batch batch) {
        String old = current + " AS " + target;
        String fresh = batch.rows() + " AS " + source;
        String lacking = "%s LEFT ANTI JOIN %s ON %s".formatted(old, fresh, on());
        List<String> parts = new ArrayList<>();
        String touched = on() + " AND " + matched.orElse("FALSE");
        parts.add(select(
                table,
                this::fromTarget,
                "%1$s LEFT SEMI JOIN %2$s ON %3$s LEFT ANTI JOIN %2$s ON %4$s".formatted(old, fresh, on(), touched)));
        List<String> set = updatedAmong(shared(table, batch));
        parts.add(select(
                table,
                column -> set.contains(column.key()) ? batch.value(source, column) : fromTarget(column),
                "%s JOIN %s ON %s".formatted(old, fresh, touched)));
        parts.add(select(table, this::fromTarget, lacking + " WHERE " + orphaned.orElse("FALSE") + " IS NOT TRUE"));
        Map<String, String> assignments = assignments();
        if (!assignments.isEmpty()) {
            parts.add(select(
                    table,
                    column -> assignments.getOrDefault(column.key(), fromTarget(column)),
                    lacking + " WHERE " + orphaned.orElseThrow()));
        }
        unmatched.ifPresent(condition -> parts.add(select(
                table,
                column -> batch.value(source, column),
                "%s LEFT ANTI JOIN %s ON %s WHERE %s".formatted(fresh, old, on(), condition))));
        return String.join(" UNION ALL ", parts);
    }

    private String on() {
        return key.isEmpty()
                ? "FALSE"
                : sameKey(key, source, target)
                        + predicate.map(conditions -> " AND " + conditions).orElse("");
    }

    /** The action's expressions by column. */
    private Map<String, String> assignments() {
        Map<String, String> assignments = new HashMap<>();
        List<Token> tokens = Syntax.LEXER.code(action);
        if (tokens.size() > 2) {
            for (String assignment : Syntax.split(action.substring(tokens.get(2).start()), ",")) {
                Syntax.LEXER.code(assignment).stream()
                        .filter(token -> token.is("="))
                        .findFirst()
                        .ifPresent(equals -> Syntax.path(assignment.substring(0, equals.start())).stream()
                                .reduce((qualifier, column) -> column)
                                .ifPresent(column ->
                                        assignments.put(column, Syntax.enclosed(assignment.substring(equals.end())))));
            }
        }
        return assignments;
    }

    private List<String> updatedAmong(List<String> shared) {
        return updated.isEmpty()
                ? shared.stream().filter(column -> !excluded.contains(column)).toList()
                : updated;
    }

    private String fromSource(String column) {
        return source + "." + SQL.identifier(column);
    }

    private String fromTarget(Column column) {
        return target + "." + SQL.identifier(column.name());
    }

    private static List<String> shared(Target table, Batch batch) {
        return table.columns().keySet().stream()
                .filter(batch.columns()::containsKey)
                .toList();
    }

    private static String select(Target table, Function<Column, String> value, String from) {
        return table.columns().values().stream().map(value).collect(joining(", ", "SELECT ", " FROM " + from));
    }

    private static String when(String clause, String condition) {
        return " WHEN " + clause + (condition.equals(ALWAYS) ? "" : " AND " + condition) + " THEN ";
    }

    private static Optional<String> step(Config config, String key, boolean taken) {
        return taken ? Optional.of(Increment.predicate(config, key).orElse(ALWAYS)) : Optional.empty();
    }

    private static String alias(Config config, String key, String absent) {
        return SQL.identifier(Syntax.name(config.text(key).orElse(absent)));
    }
}
