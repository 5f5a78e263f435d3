package dev.lockstep.clickhouse.sql;

import dev.lockstep.core.sql.Lexer;
import dev.lockstep.core.sql.Lexer.Feature;
import dev.lockstep.core.sql.Token;
import dev.lockstep.events.RelationName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;

/** A run of SQL tokens without comments, which can be cut at what lies outside all brackets. */
public record Code(String source, List<Token> tokens) {
    public static final Lexer LEXER =
            new Lexer(Feature.MORE_LINE_COMMENTS, Feature.DOLLAR_STRINGS, Feature.ESCAPES_IN_BACKTICKS);

    public static Code of(String sql) {
        return new Code(sql, LEXER.code(sql));
    }

    public int size() {
        return tokens.size();
    }

    /** Whether these keywords or symbols start at {@code index}. */
    public boolean is(int index, String... words) {
        for (int offset = 0; offset < words.length; offset++) {
            int at = index + offset;
            if (at < 0 || at >= size() || !tokens.get(at).is(words[offset])) {
                return false;
            }
        }
        return true;
    }

    public boolean isName(int index) {
        return isKind(index, Token.Kind.WORD) || isKind(index, Token.Kind.QUOTED);
    }

    public boolean isKind(int index, Token.Kind kind) {
        return index >= 0 && index < size() && tokens.get(index).kind() == kind;
    }

    /** The unquoted name or string at {@code index}; empty past the end. */
    public String value(int index) {
        return index < size() ? Sql.value(tokens.get(index)) : "";
    }

    /** The table named at {@code index}, which is in {@code database} unless it says otherwise. */
    public Optional<RelationName> relation(int index, String database) {
        if (!isName(index)) {
            return Optional.empty();
        }
        return Optional.of(
                is(index + 1, ".")
                        ? new RelationName("", value(index), value(index + 2))
                        : new RelationName("", database, value(index)));
    }

    public Code slice(int from, int to) {
        int end = Math.min(to, size());
        return new Code(source, tokens.subList(Math.min(from, end), end));
    }

    public Code from(int index) {
        return slice(index, size());
    }

    /** The text from the first token to the last, as it was written. */
    public String text() {
        return tokens.isEmpty()
                ? ""
                : source.substring(tokens.get(0).start(), tokens.get(size() - 1).end());
    }

    /** The positions, outside all brackets, that pass the test. The outermost brackets themselves count as outside. */
    public List<Integer> outside(IntPredicate test) {
        List<Integer> found = new ArrayList<>();
        int depth = 0;
        for (int index = 0; index < size(); index++) {
            depth -= closes(index) ? 1 : 0;
            if (depth == 0 && test.test(index)) {
                found.add(index);
            }
            depth += opens(index) ? 1 : 0;
        }
        return found;
    }

    /** Where these words first come outside all brackets, or the size. */
    public int find(String... words) {
        return outside(index -> is(index, words)).stream().findFirst().orElse(size());
    }

    public List<Code> split(String separator) {
        List<Code> parts = new ArrayList<>();
        int start = 0;
        for (int index : outside(at -> is(at, separator))) {
            parts.add(slice(start, index));
            start = index + 1;
        }
        parts.add(from(start));
        parts.removeIf(part -> part.size() == 0);
        return parts;
    }

    /** What lies in the brackets that open at {@code index}. */
    public Code inside(int index) {
        int depth = 0;
        for (int at = index; at < size(); at++) {
            depth += opens(at) ? 1 : closes(at) ? -1 : 0;
            if (depth == 0) {
                return slice(index + 1, at);
            }
        }
        return from(index + 1);
    }

    /** Without parentheses around the whole. */
    public Code bare() {
        Code bare = this;
        while (bare.is(0, "(") && bare.inside(0).size() == bare.size() - 2) {
            bare = bare.inside(0);
        }
        return bare;
    }

    boolean opens(int index) {
        return is(index, "(") || is(index, "[") || is(index, "{");
    }

    boolean closes(int index) {
        return is(index, ")") || is(index, "]") || is(index, "}");
    }
}
