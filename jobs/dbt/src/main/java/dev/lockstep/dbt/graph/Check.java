package dev.lockstep.dbt.graph;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * A data test.
 *
 * @param reads the ids of what it reads. For a declared test: its model, then the parent of a relationship
 * @param text the column of a declared test, or the query of any other
 */
public record Check(String name, String kind, List<String> reads, String text, ObjectNode config) {
    public static final String SQL = "sql";
    public static final String NOT_BUILT = "tests on what Lockstep does not build";
    public static final Set<String> DECLARED = Set.of("unique", "not_null", "accepted_values", "relationships");

    public static Check declared(String name, String kind, List<String> reads, JsonNode arguments, JsonNode config) {
        ObjectNode kept = verdict(config);
        if (kind.equals("accepted_values")) {
            ArrayNode values = kept.putArray("values").addAll(Configs.elements(arguments.path("values")));
            // NULL passes the test anyway, and NOT IN would pass every row with one in its list.
            values.removeIf(JsonNode::isNull);
            if (!arguments.path("quote").asBoolean(true)) {
                kept.put("quote", false);
            }
        } else if (kind.equals("relationships")) {
            kept.put("field", arguments.path("field").asText(""));
        }
        if (!config.path("where").asText("").isBlank()) {
            kept.set("where", config.get("where"));
        }
        return new Check(name, kind, reads, arguments.path("column_name").asText(""), kept);
    }

    public static Check sql(String name, List<String> reads, String sql, JsonNode config) {
        return new Check(name, SQL, reads, sql, verdict(config));
    }

    /** False when the config asks for more than counting the offending rows. */
    public static boolean onlyCounts(JsonNode config) {
        return config.path("fail_calc").asText("count(*)").equalsIgnoreCase("count(*)");
    }

    private static ObjectNode verdict(JsonNode config) {
        ObjectNode kept = JsonNodeFactory.instance.objectNode();
        String severity = config.path("severity").asText("error").toLowerCase(Locale.ROOT);
        if (!severity.equals("error")) {
            kept.put("severity", severity);
        }
        for (String key : List.of("error_if", "warn_if")) {
            String threshold = config.path(key).asText("!=0").replace(" ", "");
            if (!threshold.equals("!=0")) {
                kept.put(key, threshold);
            }
        }
        if (config.path("store_failures").asBoolean()) {
            kept.put("store_failures", true);
        }
        return kept;
    }
}
