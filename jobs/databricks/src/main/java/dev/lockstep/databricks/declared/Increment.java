package dev.lockstep.databricks.declared;

import static java.util.stream.Collectors.joining;

import dev.lockstep.core.model.Config;
import dev.lockstep.databricks.sql.Sql;
import dev.lockstep.databricks.sql.Syntax;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * How an incremental model takes in a batch.
 *
 * @param appliesConfig whether traits are kept in step between rebuilds
 * @param fullRefresh the model's own say, which outranks the command's
 */
public record Increment(
        Strategy strategy, OnSchemaChange onSchemaChange, boolean appliesConfig, Optional<Boolean> fullRefresh) {
    public enum OnSchemaChange {
        IGNORE,
        FAIL,
        APPEND_NEW_COLUMNS,
        SYNC_ALL_COLUMNS
    }

    static Increment of(Config config, List<String> partitioning) {
        String policy = config.text("on_schema_change").orElse("ignore");
        return new Increment(
                strategy(config, partitioning),
                Arrays.stream(OnSchemaChange.values())
                        .filter(known -> Sql.fold(known.name()).equals(policy))
                        .findFirst()
                        .orElseThrow(() -> config.invalid(
                                "on_schema_change", "must be ignore, fail, append_new_columns or sync_all_columns")),
                config.flag("incremental_apply_config_changes", true),
                config.raw("full_refresh").map(unused -> config.flag("full_refresh", false)));
    }

    private static Strategy strategy(Config config, List<String> partitioning) {
        List<String> key = Declared.columns(config, "unique_key");
        Optional<String> predicate =
                predicate(config, "predicates").or(() -> predicate(config, "incremental_predicates"));
        String name = config.text("incremental_strategy").orElse("merge");
        return switch (name) {
            case "merge", "default" -> Merge.of(config, key, predicate);
            case "append" -> Merge.APPEND;
            case "replace_where" -> predicate.<Strategy>map(ReplaceWhere::new).orElse(Merge.APPEND);
            case "insert_overwrite" ->
                new ReplaceOn(
                        partitioning.isEmpty() ? Declared.columns(config, "liquid_clustered_by") : partitioning,
                        Optional.empty(),
                        true);
            case "delete+insert" -> {
                if (key.isEmpty()) {
                    throw config.invalid("unique_key", "is missing, and delete+insert needs it");
                }
                yield new ReplaceOn(key, predicate(config, "incremental_predicates"), false);
            }
            default ->
                throw config.invalid(
                        "incremental_strategy: " + name,
                        "is not supported; use merge, append, insert_overwrite, replace_where or delete+insert");
        };
    }

    /** All of the key's conditions at once. */
    static Optional<String> predicate(Config config, String key) {
        return Optional.of(config.list(key).stream()
                        .filter(condition -> !condition.isBlank())
                        .map(Syntax::enclosed)
                        .collect(joining(" AND ")))
                .filter(conditions -> !conditions.isEmpty());
    }
}
