package dev.lockstep.clickhouse.model;

import static java.util.stream.Collectors.joining;

import dev.lockstep.clickhouse.sql.Code;
import dev.lockstep.core.model.Config;
import java.util.List;
import java.util.Set;

/**
 * How an incremental model's new rows join the old. legacy and delete+insert give the same rows, so they are one here.
 *
 * @param key the unique key as SQL, or nothing
 */
public record Increment(Strategy strategy, String key, List<String> predicates) {
    public enum Strategy {
        APPEND,
        REPLACE_KEYS,
        REPLACE_PARTITIONS
    }

    public static Increment of(Spec spec) {
        Config config = spec.config();
        String key = Code.of(spec.fragment(config, "unique_key")).bare().text();
        String name = config.text("incremental_strategy").orElse("default").replace('+', '_');
        if (name.equals("microbatch")) {
            throw config.invalid("incremental_strategy", "microbatch is not supported; use delete+insert");
        }
        if (name.equals("insert_overwrite") && !config.flag("inserts_only", false)) {
            if (!key.isEmpty() || config.list("partition_by").isEmpty()) {
                throw config.invalid("incremental_strategy", "insert_overwrite needs partition_by and no unique_key");
            }
            return new Increment(Strategy.REPLACE_PARTITIONS, "", List.of());
        }
        // Without a key, dbt appends whatever the strategy says.
        if (key.isEmpty() || config.flag("inserts_only", false)) {
            return new Increment(Strategy.APPEND, "", List.of());
        }
        if (!Set.of("default", "append", "legacy", "delete_insert").contains(name)) {
            throw config.invalid(
                    "incremental_strategy", "must be one of append, delete+insert, insert_overwrite, legacy");
        }
        String predicatesKey = config.list("predicates").isEmpty() ? "incremental_predicates" : "predicates";
        List<String> predicates =
                config.list(predicatesKey).stream().map(spec::statement).toList();
        if (!predicates.isEmpty() && Set.of("append", "legacy").contains(name)) {
            throw config.invalid(predicatesKey, "need the strategy delete+insert");
        }
        return new Increment(name.equals("append") ? Strategy.APPEND : Strategy.REPLACE_KEYS, key, predicates);
    }

    /** The condition on old rows that the batch replaces; nothing when it replaces partitions. */
    public String replaced(String batch) {
        return key.isEmpty()
                ? ""
                : "((%1$s) IN (SELECT %1$s FROM %2$s)%3$s)"
                        .formatted(
                                key,
                                batch,
                                predicates.stream()
                                        .map(predicate -> " AND (" + predicate + ")")
                                        .collect(joining()));
    }
}
