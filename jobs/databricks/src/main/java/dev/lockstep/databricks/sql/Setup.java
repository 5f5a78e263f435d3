package dev.lockstep.databricks.sql;

import static java.util.stream.Collectors.toMap;

import dev.lockstep.core.model.Config;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What a model's statement needs of the session that runs it. It travels in the arguments of steps and probes.
 *
 * @param statements to run first
 * @param compute a name under {@code compute} in the profile, or empty
 * @param tags the model's query tags, which are given as the session opens
 */
public record Setup(List<String> statements, String compute, Map<String, String> tags) {
    public static final Setup NONE = new Setup(List.of(), "", Map.of());
    private static final String TAGS = "query_tags";
    private static final String TAG = "query tag ";

    /** The statements, and what a model's config adds to them. */
    public static Setup of(List<String> statements, Config config) {
        return new Setup(
                List.copyOf(statements), config.text("databricks_compute").orElse(""), queryTags(config));
    }

    public static Setup from(Map<String, String> arguments) {
        return new Setup(
                Syntax.split(arguments.getOrDefault("setup", ""), ";"),
                arguments.getOrDefault("compute", ""),
                arguments.entrySet().stream()
                        .filter(argument -> argument.getKey().startsWith(TAG))
                        .collect(toMap(argument -> argument.getKey().substring(TAG.length()), Map.Entry::getValue)));
    }

    public Setup withoutStatements() {
        return new Setup(List.of(), compute, tags);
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
        tags.forEach((key, value) -> own.put(TAG + key, value));
        own.putAll(others);
        return Map.copyOf(own);
    }
}
