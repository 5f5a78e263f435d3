package dev.lockstep.localwarehouse.sql;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Puts a request's parameters in the place of their {@code ?} and {@code :name} markers. */
public final class Parameters {
    private Parameters() {}

    public static String bind(String sql, JsonNode parameters) {
        if (parameters.isEmpty()) {
            return sql;
        }
        Map<String, String> named = new HashMap<>();
        TreeMap<Integer, String> positional = new TreeMap<>();
        for (JsonNode parameter : parameters) {
            if (parameter.hasNonNull("name")) {
                named.put(parameter.get("name").asText(), literal(parameter));
            } else {
                positional.put(parameter.path("ordinal").asInt(positional.size()), literal(parameter));
            }
        }
        List<Token> tokens = Token.split(sql);
        StringBuilder bound = new StringBuilder();
        int copied = 0;
        for (int i = 0; i < tokens.size(); i++) {
            Token token = tokens.get(i);
            if (token.is("?") && !positional.isEmpty()) {
                bound.append(sql, copied, token.start())
                        .append(positional.pollFirstEntry().getValue());
                copied = token.end();
            } else if (i > 0 && tokens.get(i - 1).is(":") && named.containsKey(token.text())) {
                bound.append(sql, copied, tokens.get(i - 1).start()).append(named.get(token.text()));
                copied = token.end();
            }
        }
        return bound.append(sql, copied, sql.length()).toString();
    }

    private static String literal(JsonNode parameter) {
        if (!parameter.hasNonNull("value")) {
            return "NULL";
        }
        String text = Quote.text(parameter.get("value").asText());
        String type = new Cursor(parameter.path("type").asText("STRING")).type().sql();
        return type.equals("STRING") ? text : "CAST(" + text + " AS " + type + ")";
    }
}
