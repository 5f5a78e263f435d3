package dev.lockstep.dbt.graph;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Comparator;
import java.util.List;

/** A model's hooks, unrendered, in the order in which dbt runs them: those outside its transaction are outermost. */
public record HookList(List<String> before, List<String> after) {
    public static HookList of(JsonNode config) {
        return new HookList(sorted(config.path("pre-hook"), false), sorted(config.path("post-hook"), true));
    }

    private static List<String> sorted(JsonNode hooks, boolean first) {
        if (hooks.isMissingNode()) {
            return List.of();
        }
        return Configs.elements(hooks).stream()
                .sorted(Comparator.comparing(hook -> hook.path("transaction").asBoolean(true) != first))
                .map(hook -> (hook.isObject() ? hook.path("sql") : hook).asText(""))
                .toList();
    }
}
