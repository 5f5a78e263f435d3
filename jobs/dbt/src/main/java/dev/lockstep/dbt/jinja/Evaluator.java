package dev.lockstep.dbt.jinja;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.POJONode;
import dev.lockstep.dbt.jinja.Expression.Call;
import dev.lockstep.dbt.text.Place;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Gives an expression the value and the spelling that Python would. No message quotes a value: it may be secret. */
final class Evaluator {
    private static final JsonNodeFactory JSON = JsonNodeFactory.instance;
    private static final Pattern NUMBER = Pattern.compile("[-+]?\\d{1,100}(\\.\\d*)?");
    private static final Pattern PLAIN_TEXT = Pattern.compile("[ -~&&[^'\\\\]]*");

    private final Scope scope;
    private final Place place;
    private final boolean inYaml;

    Evaluator(Scope scope, Place place, boolean inYaml) {
        this.scope = scope;
        this.place = place;
        this.inYaml = inYaml;
    }

    String print(Expression expression) {
        JsonNode value = evaluate(expression);
        if (value instanceof POJONode) {
            return relation(value, "").sql();
        }
        return value.isTextual() ? value.asText() : spell(value);
    }

    /** A value that is not a relation. */
    JsonNode plain(Expression expression) {
        JsonNode value = evaluate(expression);
        if (value instanceof POJONode) {
            throw new OutsideSubset(place, "a relation as an argument");
        }
        return value;
    }

    ObjectNode config(Call call) {
        if (call.arguments().isEmpty()) {
            return dictionary(call.named());
        }
        if (call.arguments().size() == 1
                && call.named().isEmpty()
                && plain(call.arguments().get(0)) instanceof ObjectNode object) {
            return object;
        }
        throw place.error("config() takes named arguments, or one dictionary");
    }

    private JsonNode evaluate(Expression expression) {
        if (expression instanceof Expression.Literal literal) {
            return literal.value();
        }
        if (expression instanceof Expression.ListOf list) {
            ArrayNode array = JSON.arrayNode();
            list.elements().forEach(element -> array.add(plain(element)));
            return array;
        }
        if (expression instanceof Expression.Dictionary dictionary) {
            return dictionary(dictionary.entries());
        }
        if (expression instanceof Expression.Target target) {
            return scope.target()
                    .find(target.key(), place)
                    .orElseThrow(() -> new OutsideSubset(place, "target." + target.key()));
        }
        if (expression instanceof Expression.Attribute attribute) {
            return attribute(attribute);
        }
        if (expression instanceof Expression.Filter filter) {
            return filter(filter.name(), plain(filter.input()));
        }
        return expression instanceof Call call
                ? call(call)
                : JSON.pojoNode(relations("this").self(place));
    }

    private ObjectNode dictionary(Map<String, Expression> entries) {
        ObjectNode object = JSON.objectNode();
        entries.forEach((key, value) -> object.set(key, plain(value)));
        return object;
    }

    private JsonNode attribute(Expression.Attribute attribute) {
        String construct = "the attribute ." + attribute.name();
        var name = relation(evaluate(attribute.owner()), construct).name();
        return JSON.textNode(
                switch (attribute.name()) {
                    case "database" -> name.getCatalog();
                    case "schema" -> name.getSchemaName();
                    case "name", "identifier", "table" -> name.getName();
                    default -> throw new OutsideSubset(place, construct);
                });
    }

    private JsonNode call(Call call) {
        return switch (call.function()) {
            case "ref" -> JSON.pojoNode(relations("ref()").ref(texts(call, 1, 2), place));
            case "source" -> {
                List<String> names = texts(call, 2, 2);
                yield JSON.pojoNode(relations("source()").source(names.get(0), names.get(1), place));
            }
            case "var" -> lookUp(call, scope.vars(), "the variable %s has no value; set it with --vars or under vars");
            case "env_var" -> lookUp(call, scope.environment(), "the environment variable %s is not set");
            case "materialization_target_table" -> {
                checkShape(call, 1, 1, Set.of());
                yield JSON.textNode("\n-- materialization_target_table: "
                        + print(call.arguments().get(0)) + "\n");
            }
            default -> throw new OutsideSubset(place, call.function() + "() within an expression");
        };
    }

    private JsonNode lookUp(Call call, Scope.Lookup lookup, String missing) {
        checkShape(call, 1, 2, Set.of("default"));
        String name = text(call, call.arguments().get(0));
        Supplier<Optional<JsonNode>> fallback = () -> Optional.ofNullable(
                        call.arguments().size() == 2
                                ? call.arguments().get(1)
                                : call.named().get("default"))
                .map(this::evaluate);
        return lookup.find(name, place).or(fallback).orElseThrow(() -> place.error(missing.replace("%s", name)));
    }

    private JsonNode filter(String name, JsonNode input) {
        // Outside YAML files, dbt's own two filters pass their input through. A secret has no value until it runs.
        if ((!inYaml && !name.equals("int")) || Variables.holdsPlaceholder(input.asText())) {
            return input;
        }
        String text = input.asText().strip().toLowerCase(Locale.ROOT);
        if (name.equals("as_bool")) {
            if (!text.equals("true") && !text.equals("false")) {
                throw place.error("the value before `| as_bool` is neither true nor false");
            }
            return JSON.booleanNode(text.equals("true"));
        }
        if (!input.isNumber() && !NUMBER.matcher(text).matches()) {
            throw place.error("the value before `| " + name + "` is not a number");
        }
        BigDecimal number = new BigDecimal(text);
        return name.equals("int") || !text.contains(".")
                ? JSON.numberNode(number.toBigInteger())
                : JSON.numberNode(number.doubleValue());
    }

    private String spell(JsonNode value) {
        if (value.isNull() || value.isBoolean()) {
            return value.isNull() ? "None" : value.asBoolean() ? "True" : "False";
        }
        double size = Math.abs(value.asDouble());
        if (value.isIntegralNumber() || (value.isNumber() && (size == 0 || (size >= 1e-3 && size < 1e7)))) {
            return value.asText();
        }
        if (value.isTextual() && PLAIN_TEXT.matcher(value.asText()).matches()) {
            return "'" + value.asText() + "'";
        }
        if (value.isArray()) {
            StringJoiner list = new StringJoiner(", ", "[", "]");
            value.forEach(element -> list.add(spell(element)));
            return list.toString();
        }
        throw new OutsideSubset(place, "printing a value that Python spells in its own way");
    }

    private List<String> texts(Call call, int least, int most) {
        checkShape(call, least, most, Set.of());
        return call.arguments().stream().map(argument -> text(call, argument)).toList();
    }

    private String text(Call call, Expression argument) {
        JsonNode value = plain(argument);
        if (!value.isTextual()) {
            throw place.error(call.function() + "() needs a name in quotes");
        }
        return value.asText();
    }

    private void checkShape(Call call, int least, int most, Set<String> names) {
        for (String name : call.named().keySet()) {
            if (!names.contains(name)) {
                throw new OutsideSubset(place, call.function() + "() with " + name + "=");
            }
        }
        if (call.arguments().size() < least || call.arguments().size() > most) {
            throw place.error(call.function() + "() takes " + (least == most ? least : least + " or " + most)
                    + (most == 1 ? " argument" : " arguments"));
        }
    }

    private Scope.Relation relation(JsonNode value, String construct) {
        if (value instanceof POJONode node && node.getPojo() instanceof Scope.Relation relation) {
            return relation;
        }
        throw new OutsideSubset(place, construct);
    }

    private Scope.Relations relations(String construct) {
        return Optional.ofNullable(scope.relations())
                .orElseThrow(() -> new OutsideSubset(place, construct + " in this position"));
    }
}
