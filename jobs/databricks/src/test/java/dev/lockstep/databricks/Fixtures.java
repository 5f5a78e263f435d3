package dev.lockstep.databricks;

import dev.lockstep.core.testing.Models;
import dev.lockstep.events.ColumnDefinition;
import dev.lockstep.events.DataTest;
import dev.lockstep.events.ModelDefinition;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Parts of models, as dbt spells them. */
public final class Fixtures {
    private Fixtures() {}

    public static Models incremental(String relation, String sql, String incrementalSql) {
        return Models.of("incremental", relation, sql).with(model -> model.setIncrementalSql(incrementalSql));
    }

    public static Map<String, Object> primaryKey(String... columns) {
        return Map.of("type", "primary_key", "columns", List.of(columns));
    }

    public static Map<String, Object> foreignKey(String column, String parent, String parentColumn) {
        return Map.of(
                "type", "foreign_key", "columns", List.of(column), "to", parent, "to_columns", List.of(parentColumn));
    }

    public static Map<String, Object> notNull(String column) {
        return Map.of("type", "not_null", "columns", List.of(column));
    }

    public static Map<String, Object> check(String expression) {
        return Map.of("type", "check", "expression", expression);
    }

    /** The dictionary with one more entry. */
    public static Map<String, Object> with(Map<String, Object> dictionary, String key, Object value) {
        Map<String, Object> more = new HashMap<>(dictionary);
        more.put(key, value);
        return more;
    }

    public static ColumnDefinition column(String name, String description, Map<String, Object> config) {
        return new ColumnDefinition(name, description, null, texts(config));
    }

    public static Consumer<ModelDefinition.Builder> masked(String column, String function) {
        return model ->
                model.setColumns(List.of(column(column, "", Map.of("column_mask", Map.of("function", function)))));
    }

    /** Each column's name, followed by its data_type. */
    public static Consumer<ModelDefinition.Builder> contract(String... columns) {
        return model -> model.setColumns(IntStream.range(0, columns.length / 2)
                .mapToObj(at -> new ColumnDefinition(columns[2 * at], "", columns[2 * at + 1], Map.of()))
                .toList());
    }

    public static DataTest test(String kind, String column, Map<String, Object> config) {
        return DataTest.newBuilder()
                .setName(kind + "_" + column)
                .setKind(kind)
                .setColumn(column)
                .setConfig(texts(config))
                .build();
    }

    public static Consumer<ModelDefinition.Builder> tested(String kind, String column) {
        return model -> model.setTests(List.of(test(kind, column, Map.of())));
    }

    private static Map<String, String> texts(Map<String, Object> config) {
        Map<String, String> texts = new HashMap<>();
        config.forEach((key, value) -> texts.put(key, Models.json(value)));
        return texts;
    }
}
