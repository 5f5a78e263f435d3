package dev.lockstep.dbt.graph;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Gives equal configs one spelling, so that neither the route nor a respelling changes a definition. */
public final class Configs {
    private static final JsonNodeFactory JSON = JsonNodeFactory.instance;
    private static final Set<String> READING_ONLY = words("enabled alias schema database catalog tags meta group"
            + " materialized docs access quoting column_types packages pre-hook post-hook static_analysis freshness");
    private static final Set<String> INCREMENTAL_ONLY =
            words("unique_key incremental_strategy incremental_predicates predicates inserts_only");
    private static final Set<String> ONE_OR_MANY = words("unique_key order_by primary_key partition_by predicates"
            + " incremental_predicates liquid_clustered_by clustered_by zorder merge_update_columns"
            + " merge_exclude_columns depends_on");
    private static final Set<String> COLUMN_FIELDS =
            words("name description data_type meta tags config tests data_tests granularity doc_blocks");
    private static final Map<String, String> DEFAULTS = Map.of(
            "on_schema_change", "ignore", "on_configuration_change", "apply", "lookback", "1", "refreshable", "false");

    private Configs() {}

    static Map<String, String> ofModel(String materialized, ObjectNode config, JsonNode constraints) {
        ObjectNode kept = JSON.objectNode();
        for (var entry : config.properties()) {
            if (applies(entry.getKey(), materialized)
                    && !entry.getValue().asText().equals(DEFAULTS.get(entry.getKey()))) {
                kept.set(entry.getKey(), entry.getValue());
            }
        }
        kept.set("contract", switchedOn(config.path("contract"), "enforced"));
        kept.set("persist_docs", switchedOn(config.path("persist_docs"), "relation", "columns"));
        ObjectNode grants = kept.putObject("grants");
        for (var grant : config.path("grants").properties()) {
            grants.putArray(grant.getKey().replaceFirst("^\\+", "")).addAll(elements(grant.getValue()));
        }
        kept.set("constraints", constraints(constraints));
        return texts(kept);
    }

    private static boolean applies(String key, String materialized) {
        boolean incrementalOnly = INCREMENTAL_ONLY.contains(key)
                || (key.equals("on_schema_change") && !materialized.equals("materialized_view"));
        return !READING_ONLY.contains(key) && (!incrementalOnly || materialized.endsWith("incremental"));
    }

    static Map<String, String> ofColumn(JsonNode column) {
        ObjectNode kept = JSON.objectNode();
        column.properties().forEach(entry -> kept.set(entry.getKey(), entry.getValue()));
        kept.remove(COLUMN_FIELDS);
        kept.set("constraints", constraints(column.path("constraints")));
        return texts(kept);
    }

    /** Each value as JSON text. A key set to null, or to an empty list or dictionary, says nothing. */
    static Map<String, String> texts(ObjectNode config) {
        Map<String, String> texts = new TreeMap<>();
        for (var entry : config.properties()) {
            if (!isEmpty(entry.getValue())) {
                texts.put(entry.getKey(), json(canonical(entry.getKey(), entry.getValue())));
            }
        }
        return texts;
    }

    /** Most values are text, for which a whole generator is too slow. */
    private static String json(JsonNode value) {
        return value.isTextual()
                ? '"' + new String(JsonStringEncoder.getInstance().quoteAsString(value.asText())) + '"'
                : value.toString();
    }

    public static boolean hasContract(JsonNode config) {
        return config.path("contract").path("enforced").asBoolean();
    }

    /** A list's elements, where any other value counts as a list of one. */
    public static List<JsonNode> elements(JsonNode value) {
        List<JsonNode> elements = new ArrayList<>();
        if (value.isArray()) {
            value.forEach(elements::add);
        } else if (!value.isNull() && !value.isMissingNode()) {
            elements.add(value);
        }
        return elements;
    }

    public static List<String> strings(JsonNode value) {
        List<String> strings = new ArrayList<>();
        elements(value).forEach(element -> strings.add(element.asText()));
        return strings;
    }

    private static ArrayNode constraints(JsonNode declared) {
        ArrayNode constraints = JSON.arrayNode();
        for (JsonNode constraint : elements(declared)) {
            ObjectNode kept = JSON.objectNode();
            for (var entry : constraint.properties()) {
                if (isEmpty(entry.getValue()) || entry.getKey().startsWith("warn_")) {
                    continue;
                }
                if (entry.getKey().endsWith("columns")) {
                    kept.putArray(entry.getKey()).addAll(elements(entry.getValue()));
                } else {
                    kept.set(entry.getKey(), entry.getValue());
                }
            }
            constraints.add(constraint.isObject() ? kept : constraint);
        }
        return constraints;
    }

    private static JsonNode switchedOn(JsonNode section, String... keys) {
        if (!section.isObject() && !section.isMissingNode()) {
            return section;
        }
        ObjectNode kept = JSON.objectNode();
        for (String key : keys) {
            if (section.path(key).asBoolean()) {
                kept.put(key, true);
            }
        }
        return kept;
    }

    private static JsonNode canonical(String key, JsonNode value) {
        if (value.isObject()) {
            Map<String, JsonNode> sorted = new TreeMap<>();
            for (var entry : value.properties()) {
                sorted.put(entry.getKey(), canonical(entry.getKey(), entry.getValue()));
            }
            return JSON.objectNode().setAll(sorted);
        }
        if (!value.isArray()) {
            return value;
        }
        if (value.size() == 1 && value.get(0).isTextual() && ONE_OR_MANY.contains(key)) {
            return value.get(0);
        }
        ArrayNode array = JSON.arrayNode();
        value.forEach(element -> array.add(canonical("", element)));
        return array;
    }

    private static boolean isEmpty(JsonNode value) {
        return value.isNull() || (value.isContainerNode() && value.isEmpty());
    }

    private static Set<String> words(String text) {
        return Set.of(text.split(" "));
    }
}
