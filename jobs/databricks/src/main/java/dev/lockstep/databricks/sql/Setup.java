package dev.lockstep.databricks.sql;

import static dev.lockstep.databricks.sql.Sql.SQL;
import static java.util.stream.Collectors.joining;

import dev.lockstep.core.model.Config;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What a model's statement needs of the session that runs it. It travels in the arguments of steps and probes.
 *
 * @param statements to run first
 * @param compute a name under {@code compute} in the profile, or empty
 */
public record Setup(List<String> statements, String compute) {
    public static final Setup NONE = new Setup(List.of(), "");
    private static final String TAGS = "query_tags";

    /** The statements, and what a model's config adds to them. */
    public static Setup of(List<String> statements, Config config) {
        List<String> all = new ArrayList<>(statements);
        Map<String, String> tags = queryTags(config);
        if (!tags.isEmpty()) {
            all.add(tags.entrySet().stream()
                    .map(tag -> "QUERY_TAGS[%s] = %s".formatted(SQL.literal(tag.getKey()), SQL.literal(tag.getValue())))
                    .collect(joining(", ", "SET ", "")));
        }
        return new Setup(List.copyOf(all), config.text("databricks_compute").orElse(""));
    }

    public static Setup from(Map<String, String> arguments) {
        return new Setup(Syntax.split(arguments.getOrDefault("setup", ""), ";"), arguments.getOrDefault("compute", ""));
    }

    /** The query tags of a model or a profile, which dbt takes as a JSON object in a text. */
    public static Map<String, String> queryTags(Config owner) {
        Map<String, String> tags = new TreeMap<>();
        owner.text(TAGS).ifPresent(json -> {
            Config object = Config.parse("dbt config", Map.of(TAGS, json)).section(TAGS);
            object.keys().forEach(key -> tags.put(key, object.required(key)));
        });
        return tags;
    }

    /** {@code others}, and this. */
    public Map<String, String> with(Map<String, String> others) {
        Map<String, String> own = new HashMap<>(Map.of("setup", String.join(";\n", statements), "compute", compute));
        own.values().removeIf(String::isEmpty);
        own.putAll(others);
        return Map.copyOf(own);
    }
}
