package dev.lockstep.dbt.folder;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lockstep.dbt.graph.Configs;
import dev.lockstep.dbt.jinja.Scope;
import dev.lockstep.dbt.jinja.Template;
import dev.lockstep.dbt.text.Place;
import dev.lockstep.dbt.text.Yaml;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A resource's config, built up from the most general level to the most specific by dbt's rules. */
final class MergedConfig {
    private static final JsonNodeFactory JSON = JsonNodeFactory.instance;
    private static final Map<String, String> ALIASES =
            Map.of("pre_hook", "pre-hook", "post_hook", "post-hook", "catalog", "database");
    private static final Set<String> HOOKS = Set.of("pre-hook", "post-hook");
    private static final Set<String> SINGLE = Set.of("materialized", "schema", "alias", "database");
    private static final Set<String> APPENDED = Set.of("tags", "pre-hook", "post-hook");
    private static final Set<String> UPDATED = Set.of("contract", "databricks_tags");

    private final ObjectNode values = JSON.objectNode();

    /** Renders a value for {@link #add}. Hooks wait until their model is known. */
    static JsonNode render(String key, Yaml value, Scope scope) {
        if (HOOKS.contains(ALIASES.getOrDefault(key, key))) {
            return value.json();
        }
        // Nothing reads these, so what they hold must not keep a project out of the subset.
        return key.equals("meta") || key.equals("docs") || key.equals("freshness")
                ? JSON.nullNode()
                : value.json((text, place) -> Template.value(text, place, scope));
    }

    MergedConfig add(Yaml level, Scope scope) {
        level.entries().forEach((written, value) -> {
            String key = bare(written);
            add(key, render(key, value, scope), value.place());
        });
        return this;
    }

    static String bare(String key) {
        return key.startsWith("+") ? key.substring(1).strip() : key;
    }

    void add(String written, JsonNode value, Place place) {
        String key = ALIASES.getOrDefault(written, written);
        if (APPENDED.contains(key)) {
            values.withArrayProperty(key).addAll(Configs.elements(value));
        } else if (UPDATED.contains(key) || key.equals("grants")) {
            if (!value.isObject() && !value.isNull()) {
                throw place.error(key + " must be a dictionary");
            }
            for (var entry : value.properties()) {
                update(values.withObjectProperty(key), key.equals("grants"), entry.getKey(), entry.getValue());
            }
        } else if (key.equals("enabled") && !value.isBoolean()) {
            throw place.error("enabled must be true or false; add `| as_bool` to a value that comes as text");
        } else if (SINGLE.contains(key) && value.isContainerNode()) {
            throw place.error(key + " must be a single value");
        } else {
            values.set(key, value);
        }
    }

    /** A privilege written with a plus adds to the grantees of the levels above. */
    private static void update(ObjectNode section, boolean grants, String key, JsonNode value) {
        if (!grants) {
            section.set(key, value);
            return;
        }
        ArrayNode grantees = key.startsWith("+") ? section.withArrayProperty(bare(key)) : section.putArray(key);
        grantees.addAll(Configs.elements(value));
    }

    ObjectNode values() {
        return values;
    }

    boolean enabled() {
        return values.path("enabled").asBoolean(true);
    }

    List<String> tags() {
        return Configs.strings(values.path("tags"));
    }
}
