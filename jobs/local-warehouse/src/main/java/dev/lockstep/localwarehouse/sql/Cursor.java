package dev.lockstep.localwarehouse.sql;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.parser.CatalystSqlParser$;
import org.apache.spark.sql.catalyst.parser.ParserUtils;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** Reads a statement from left to right. A phrase is keywords or symbols with single spaces between them. */
public final class Cursor {
    private final String sql;
    private final List<Token> tokens;
    private int position;

    public Cursor(String sql) {
        this.sql = sql;
        tokens = Token.split(sql);
        while (!tokens.isEmpty() && tokens.get(tokens.size() - 1).is(";")) {
            tokens.remove(tokens.size() - 1);
        }
    }

    /** The whole statement, without the comments around it. */
    public String statement() {
        return text(0, tokens.size());
    }

    public int position() {
        return position;
    }

    public void rewind(int earlier) {
        position = earlier;
    }

    public boolean atEnd() {
        return position == tokens.size();
    }

    /** Whether one of the phrases comes next. */
    public boolean at(String... phrases) {
        return Arrays.stream(phrases).anyMatch(phrase -> length(phrase) > 0);
    }

    /** Skips the first of the phrases that comes next, if any does. */
    public boolean accept(String... phrases) {
        for (String phrase : phrases) {
            int length = length(phrase);
            if (length > 0) {
                position += length;
                return true;
            }
        }
        return false;
    }

    public void expect(String... phrases) {
        if (!accept(phrases)) {
            throw unexpected();
        }
    }

    public void end() {
        if (!atEnd()) {
            throw unexpected();
        }
    }

    public SqlError unexpected() {
        String near = atEnd() ? "end of input" : "'" + tokens.get(position).text() + "'";
        return new SqlError("PARSE_SYNTAX_ERROR", "42601", "Syntax error at or near " + near + ".");
    }

    public boolean atIdentifier() {
        return !atEnd() && tokens.get(position).isIdentifier();
    }

    public boolean atString() {
        return !atEnd() && tokens.get(position).kind() == Token.Kind.STRING;
    }

    public Token next() {
        if (atEnd()) {
            throw unexpected();
        }
        return tokens.get(position++);
    }

    public String identifier() {
        if (!atIdentifier()) {
            throw unexpected();
        }
        return next().identifier();
    }

    public List<String> identifiers() {
        return list(this::identifier);
    }

    /** A dotted name. */
    public List<String> parts() {
        List<String> parts = new ArrayList<>();
        do {
            parts.add(identifier());
        } while (accept("."));
        return parts;
    }

    /** Adjacent literals are joined, so a doubled quote is lost and does not escape one. */
    public String string() {
        if (!atString()) {
            throw unexpected();
        }
        StringBuilder value = new StringBuilder();
        while (atString()) {
            value.append(ParserUtils.unescapeSQLString(next().text(), true));
        }
        return value.toString();
    }

    public @Nullable String stringOrNull() {
        return accept("NULL") ? null : string();
    }

    /** The number in a LIMIT clause, if one comes next. */
    public int limit() {
        return accept("LIMIT") ? Integer.parseInt(next().text()) : Integer.MAX_VALUE;
    }

    public String propertyKey() {
        return atString() ? string() : String.join(".", parts());
    }

    public Map<String, String> properties() {
        Map<String, String> properties = new LinkedHashMap<>();
        eachInList(() -> {
            String key = propertyKey();
            accept("=");
            if (at(",", ")")) {
                throw unexpected();
            }
            if (properties.put(key, atString() ? string() : next().text()) != null) {
                throw new SqlError("DUPLICATE_KEY", "23505", "Found duplicate keys " + Quote.name(key) + ".");
            }
        });
        return properties;
    }

    public DataType type() {
        int start = position;
        identifier();
        if (at("(")) {
            group();
        }
        if (at("<")) {
            long depth = 0;
            do {
                Token token = next();
                if (token.kind() == Token.Kind.SYMBOL) {
                    depth += token.text()
                            .chars()
                            .map(c -> c == '<' ? 1 : c == '>' ? -1 : 0)
                            .sum();
                }
            } while (depth > 0);
        }
        return CatalystSqlParser$.MODULE$.parseDataType(text(start, position));
    }

    /** Items between parentheses, with commas between them. */
    public <T> List<T> list(Supplier<T> item) {
        List<T> items = new ArrayList<>();
        eachInList(() -> items.add(item.get()));
        return items;
    }

    public void eachInList(Runnable item) {
        expect("(");
        each(item);
        expect(")");
    }

    /** Items with commas between them. */
    public void each(Runnable item) {
        do {
            item.run();
        } while (accept(","));
    }

    /** The text between a pair of parentheses. */
    public String group() {
        expect("(");
        String text = until(() -> at(")"));
        expect(")");
        return text;
    }

    /** The text up to the first place outside parentheses where the condition holds, or else up to the end. */
    public String until(BooleanSupplier stop) {
        int start = position;
        int depth = 0;
        while (!atEnd() && (depth > 0 || !stop.getAsBoolean())) {
            Token token = next();
            depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
        }
        return text(start, position);
    }

    public String rest() {
        if (atEnd()) {
            throw unexpected();
        }
        return until(() -> false);
    }

    /** Whether a query starts here, in parentheses or not. */
    public boolean atQuery() {
        int start = position;
        while (at("(")) {
            position++;
        }
        boolean query = at("SELECT", "WITH", "VALUES", "TABLE", "FROM")
                && !(position > 0 && tokens.get(position - 1).is("DISTINCT"));
        position = start;
        return query;
    }

    private int length(String phrase) {
        String[] words = phrase.split(" ", -1);
        for (int i = 0; i < words.length; i++) {
            if (position + i >= tokens.size() || !tokens.get(position + i).is(words[i])) {
                return 0;
            }
        }
        return words.length;
    }

    private String text(int from, int to) {
        return from == to
                ? ""
                : sql.substring(tokens.get(from).start(), tokens.get(to - 1).end());
    }
}
