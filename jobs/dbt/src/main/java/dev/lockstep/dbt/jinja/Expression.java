package dev.lockstep.dbt.jinja;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;

/** What may stand in a pair of double braces. */
sealed interface Expression {
    record Literal(JsonNode value) implements Expression {}

    record ListOf(List<Expression> elements) implements Expression {}

    record Dictionary(Map<String, Expression> entries) implements Expression {}

    record This() implements Expression {}

    record Target(String key) implements Expression {}

    record Attribute(Expression owner, String name) implements Expression {}

    record Call(String function, List<Expression> arguments, Map<String, Expression> named) implements Expression {}

    record Filter(Expression input, String name) implements Expression {}
}
