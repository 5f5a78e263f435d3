package dev.lockstep.dbt.jinja;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.lockstep.core.model.Secrets;
import dev.lockstep.dbt.text.Place;
import dev.lockstep.dbt.text.Yaml;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** The lookups behind {@code var} and {@code env_var}. */
public final class Variables {
    private static final Pattern PLACEHOLDER = Pattern.compile(Secrets.placeholder("\\w+"));

    private Variables() {}

    /** The first of the dictionaries that has the name decides. */
    public static Scope.Lookup of(List<Yaml> dictionaries) {
        List<Map<String, Yaml>> layers =
                dictionaries.stream().map(Yaml::entries).toList();
        return (name, place) -> {
            for (Map<String, Yaml> layer : layers) {
                Yaml value = layer.get(name);
                if (value != null && value.isTimestamp()) {
                    throw new OutsideSubset(value.place(), "a timestamp without quotes");
                }
                if (value != null) {
                    return Optional.of(value.json());
                }
            }
            return Optional.empty();
        };
    }

    /** In a model, dbt renders a variable's text, so that it can hold a {@code ref} or an {@code env_var}. */
    public static Scope rendering(Scope scope) {
        Scope inner = scope.withVars((name, place) -> {
            Optional<JsonNode> value = scope.vars().find(name, place);
            if (value.filter(Variables::hasJinja).isPresent()) {
                throw new OutsideSubset(place, "the variable " + name + ", a template within a template,");
            }
            return value;
        });
        return scope.withVars((name, place) ->
                scope.vars().find(name, place).map(value -> hasJinja(value) ? render(value, place, inner) : value));
    }

    /** Gives a placeholder for each variable that is set and named in {@code secrets}. */
    public static Scope.Lookup environment(Map<String, String> values, Set<String> secrets) {
        return (name, place) -> Optional.ofNullable(values.get(name))
                .map(value -> TextNode.valueOf(secrets.contains(name) ? Secrets.placeholder(name) : value));
    }

    public static boolean holdsPlaceholder(String text) {
        return text.contains("__") && PLACEHOLDER.matcher(text).find();
    }

    private static boolean hasJinja(JsonNode value) {
        return value.isTextual() && Template.hasJinja(value.asText());
    }

    private static JsonNode render(JsonNode text, Place place, Scope scope) {
        return TextNode.valueOf(Template.parse(text.asText(), place).render(scope, Template.Form.FULL));
    }
}
