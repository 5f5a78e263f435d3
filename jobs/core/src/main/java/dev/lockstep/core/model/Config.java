package dev.lockstep.core.model;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lockstep.events.ModelDefinition;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Typed access to settings that a user wrote. A key set to null counts as absent, and a value of the wrong shape is
 * {@link BadInput} that names the key and its owner.
 */
public final class Config {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final String owner;
    private final Map<String, JsonNode> values = new LinkedHashMap<>();

    /** Wraps a JSON object. {@code owner} opens each error message. */
    public Config(String owner, JsonNode object) {
        this.owner = owner;
        for (Map.Entry<String, JsonNode> entry : object.properties()) {
            if (!entry.getValue().isNull()) {
                values.put(entry.getKey(), entry.getValue());
            }
        }
    }

    public static Config of(ModelDefinition model) {
        return parse(Names.of(model), model.getConfig());
    }

    /** Reads the form that the events use, where each value is JSON text. */
    public static Config parse(String owner, Map<String, String> texts) {
        ObjectNode object = JSON.createObjectNode();
        new TreeMap<>(texts).forEach((key, text) -> {
            try {
                object.set(
                        key,
                        isPlainText(text)
                                ? object.textNode(text.substring(1, text.length() - 1))
                                : JSON.readTree(text));
            } catch (JsonProcessingException e) {
                throw new BadInput(owner + ": the value of " + key + " is not JSON", e);
            }
        });
        return new Config(owner, object);
    }

    /** Most values are, and a parser for each is a large part of the cost of checking a deployment. */
    private static boolean isPlainText(String json) {
        return json.startsWith("\"") && json.indexOf('"', 1) == json.length() - 1 && json.indexOf('\\') < 0;
    }

    /** The form that {@link #parse} reads. */
    public Map<String, String> texts() {
        Map<String, String> texts = new TreeMap<>();
        values.forEach((key, value) -> texts.put(key, value.toString()));
        return texts;
    }

    /** By its values, whoever owns them. */
    @Override
    public boolean equals(@Nullable Object other) {
        return this == other || (other instanceof Config config && texts().equals(config.texts()));
    }

    @Override
    public int hashCode() {
        return texts().hashCode();
    }

    public Set<String> keys() {
        return Set.copyOf(values.keySet());
    }

    public Optional<JsonNode> raw(String key) {
        return Optional.ofNullable(values.get(key));
    }

    public Optional<String> text(String key) {
        return raw(key).map(value -> scalar(key, value));
    }

    public String required(String key) {
        return text(key).orElseThrow(() -> invalid(key, "is missing"));
    }

    public boolean flag(String key, boolean absent) {
        return text(key)
                .map(text -> {
                    if (!text.equalsIgnoreCase("true") && !text.equalsIgnoreCase("false")) {
                        throw invalid(key, "must be true or false");
                    }
                    return Boolean.parseBoolean(text);
                })
                .orElse(absent);
    }

    public int number(String key, int absent) {
        try {
            return text(key).map(String::strip).map(Integer::parseInt).orElse(absent);
        } catch (NumberFormatException e) {
            throw invalid(key, "must be a whole number");
        }
    }

    /** A list of texts, where a single text counts as a list of one. */
    public List<String> list(String key) {
        return elements(key).stream().map(value -> scalar(key, value)).toList();
    }

    /** A dictionary; empty when the key is absent. */
    public Config section(String key) {
        return dictionary(key, raw(key).orElseGet(JSON::createObjectNode));
    }

    /** A list of dictionaries, where a single one counts as a list of one. */
    public List<Config> sections(String key) {
        return elements(key).stream().map(value -> dictionary(key, value)).toList();
    }

    /** An error such as "model orders: order_by must be text". */
    public BadInput invalid(String key, String problem) {
        return new BadInput(owner + ": " + key + " " + problem);
    }

    private List<JsonNode> elements(String key) {
        List<JsonNode> elements = new ArrayList<>();
        raw(key).ifPresent(value -> (value.isArray() ? value : List.of(value)).forEach(elements::add));
        return elements;
    }

    private Config dictionary(String key, JsonNode value) {
        if (!value.isObject()) {
            throw invalid(key, "must be a dictionary");
        }
        return new Config(owner + ": " + key, value);
    }

    private String scalar(String key, JsonNode value) {
        if (!value.isValueNode() || value.isNull()) {
            throw invalid(key, "must be a single value");
        }
        return value.asText();
    }
}
