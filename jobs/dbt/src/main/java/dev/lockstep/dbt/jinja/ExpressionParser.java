package dev.lockstep.dbt.jinja;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.lockstep.dbt.text.Place;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads one expression of the subset, and names whatever else it meets. */
final class ExpressionParser {
    private static final JsonNodeFactory JSON = JsonNodeFactory.instance;
    private static final Set<String> FUNCTIONS =
            Set.of("config", "ref", "source", "var", "env_var", "materialization_target_table");
    private static final Set<String> FILTERS = Set.of("int", "as_number", "as_bool");
    private static final Pattern NUMBER = Pattern.compile("-?(?:0|[1-9]\\d{0,99})(\\.\\d+)?(?![\\w.])");
    private static final int DEPTH = 50;

    private final String text;
    private final Place place;
    private int at;
    private int depth;
    private boolean inConfig;

    ExpressionParser(String text, int start, Place place) {
        this.text = text;
        this.at = start;
        this.place = place;
    }

    /** The position after what has been read, and after any space that follows. */
    int position() {
        while (at < text.length() && isSpace(text.charAt(at))) {
            at++;
        }
        return at;
    }

    /** Jinja counts a no-break space, as text pasted from a web page has. */
    static boolean isSpace(char character) {
        return Character.isWhitespace(character) || Character.isSpaceChar(character);
    }

    Expression expression() {
        int outer = depth;
        deeper();
        Expression value = primary();
        while (take('.')) {
            deeper();
            value = new Expression.Attribute(value, name());
        }
        while (take('|')) {
            deeper();
            String filter = name();
            if (!FILTERS.contains(filter)) {
                throw new OutsideSubset(place, "the filter " + filter);
            }
            value = new Expression.Filter(value, filter);
        }
        depth = outer;
        return value;
    }

    RuntimeException unexpected() {
        if (position() == text.length()) {
            return place.error("{{ is never closed");
        }
        String word = word();
        return new OutsideSubset(
                place, "`" + (word.isEmpty() ? Character.toString(text.codePointAt(at)) : word) + "` in an expression");
    }

    private void deeper() {
        if (++depth > DEPTH) {
            throw new OutsideSubset(place, "an expression nested this deeply");
        }
    }

    private Expression primary() {
        if (sees('\'') || sees('"')) {
            return new Expression.Literal(JSON.textNode(string()));
        }
        if (take('[')) {
            return new Expression.ListOf(elements(']'));
        }
        if (take('{')) {
            return dictionary();
        }
        if (take('(')) {
            return parenthesised();
        }
        if (at < text.length() && !Character.isLetter(text.charAt(at))) {
            Matcher number = NUMBER.matcher(text).region(at, text.length());
            if (number.lookingAt()) {
                at = number.end();
                return new Expression.Literal(
                        number.group(1) == null
                                ? JSON.numberNode(new BigInteger(number.group()))
                                : JSON.numberNode(Double.parseDouble(number.group())));
            }
        }
        return named(name());
    }

    private Expression named(String name) {
        if (take('(')) {
            return call(name);
        }
        if (name.equals("target") && take('.')) {
            return new Expression.Target(name());
        }
        return switch (name) {
            case "true", "True" -> new Expression.Literal(JSON.booleanNode(true));
            case "false", "False" -> new Expression.Literal(JSON.booleanNode(false));
            case "none", "None" -> new Expression.Literal(JSON.nullNode());
            case "this" -> new Expression.This();
            default -> throw new OutsideSubset(place, take('.') ? name + "." + word() : "the name " + name);
        };
    }

    private Expression call(String function) {
        if (!FUNCTIONS.contains(function)) {
            throw new OutsideSubset(place, "the macro " + function + "()");
        }
        inConfig |= function.equals("config");
        List<Expression> arguments = new ArrayList<>();
        Map<String, Expression> named = new LinkedHashMap<>();
        separated(')', () -> {
            int start = position();
            String key = word();
            if (!key.isEmpty() && take('=') && !sees('=')) {
                if (named.put(key, expression()) != null) {
                    throw place.error(function + "() has " + key + " twice; keep one");
                }
            } else {
                at = start;
                arguments.add(expression());
            }
        });
        return new Expression.Call(function, arguments, named);
    }

    /** A tuple prints differently from a list, so it counts as one only where nothing is printed. */
    private Expression parenthesised() {
        Expression first = expression();
        if (take(')')) {
            return first;
        }
        if (!inConfig || !take(',')) {
            throw unexpected();
        }
        List<Expression> elements = elements(')');
        elements.add(0, first);
        return new Expression.ListOf(elements);
    }

    private List<Expression> elements(char close) {
        List<Expression> elements = new ArrayList<>();
        separated(close, () -> elements.add(expression()));
        return elements;
    }

    private Expression dictionary() {
        Map<String, Expression> entries = new LinkedHashMap<>();
        separated('}', () -> {
            String key = string();
            if (!take(':')) {
                throw unexpected();
            }
            entries.put(key, expression());
        });
        return new Expression.Dictionary(entries);
    }

    private void separated(char close, Runnable element) {
        while (!take(close)) {
            element.run();
            if (!take(',') && !sees(close)) {
                throw unexpected();
            }
        }
    }

    /** Adjacent strings are one, as in Python. */
    private String string() {
        if (!sees('\'') && !sees('"')) {
            throw unexpected();
        }
        StringBuilder value = new StringBuilder();
        while (sees('\'') || sees('"')) {
            char quote = next();
            for (char current = next(); current != quote; current = next()) {
                if (current == '\\') {
                    value.append(escaped(next()));
                } else {
                    value.append(current);
                }
            }
        }
        return value.toString();
    }

    private String escaped(char letter) {
        if (letter > 127 || "01234567abfrvxuUN".indexOf(letter) >= 0) {
            throw new OutsideSubset(place, "the escape \\" + letter);
        }
        return switch (letter) {
            case 'n' -> "\n";
            case 't' -> "\t";
            case '\n' -> "";
            case '\\', '\'', '"' -> String.valueOf(letter);
            default -> "\\" + letter;
        };
    }

    private char next() {
        if (at == text.length()) {
            throw place.error("a string in {{ }} is never closed");
        }
        return text.charAt(at++);
    }

    private String name() {
        String name = word();
        if (name.isEmpty()) {
            throw unexpected();
        }
        return name;
    }

    private String word() {
        int start = position();
        while (at < text.length() && (Character.isLetterOrDigit(text.charAt(at)) || text.charAt(at) == '_')) {
            at++;
        }
        return text.substring(start, at);
    }

    private boolean sees(char symbol) {
        return position() < text.length() && text.charAt(at) == symbol;
    }

    private boolean take(char symbol) {
        boolean seen = sees(symbol);
        at += seen ? 1 : 0;
        return seen;
    }
}
