package dev.lockstep.core.sql;

import dev.lockstep.core.sql.Token.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Splits SQL into tokens in one pass, so that nothing in a string or a comment is taken for code. It never fails: an
 * unclosed string or comment runs to the end, and the warehouse reports it.
 */
public final class Lexer {
    /** What a dialect has beyond {@code --}, nested block comments, and three kinds of quotes. */
    public enum Feature {
        /** {@code # } and {@code #!} and {@code //} start a line comment. */
        MORE_LINE_COMMENTS,
        /** {@code $tag$...$tag$}. */
        DOLLAR_STRINGS,
        /** {@code r'...'}, in which a backslash is itself. */
        RAW_STRINGS,
        /** A backslash escapes in backticks too. */
        ESCAPES_IN_BACKTICKS
    }

    private final Set<Feature> features;

    public Lexer(Feature... features) {
        this.features = Set.of(features);
    }

    /** All tokens, comments included. */
    public List<Token> tokens(String sql) {
        List<Token> tokens = new ArrayList<>();
        int at = 0;
        while (at < sql.length()) {
            if (isSpace(sql.charAt(at))) {
                at++;
            } else {
                Token token = next(sql, at);
                tokens.add(token);
                at = token.end();
            }
        }
        return tokens;
    }

    /** The tokens without comments and closing semicolons. */
    public List<Token> code(String sql) {
        List<Token> code = tokens(sql);
        code.removeIf(token -> token.kind() == Kind.COMMENT);
        while (!code.isEmpty() && code.get(code.size() - 1).is(";")) {
            code.remove(code.size() - 1);
        }
        return code;
    }

    /** The text from the first token of code to the last, which more SQL can safely follow. */
    public String trim(String sql) {
        List<Token> code = code(sql);
        return code.isEmpty()
                ? ""
                : sql.substring(code.get(0).start(), code.get(code.size() - 1).end());
    }

    private Token next(String sql, int at) {
        char first = sql.charAt(at);
        if (startsLineComment(sql, at)) {
            int end = sql.indexOf('\n', at);
            return token(Kind.COMMENT, sql, at, end < 0 ? sql.length() : end);
        }
        if (sql.startsWith("/*", at)) {
            return token(Kind.COMMENT, sql, at, blockEnd(sql, at));
        }
        if (first == '\'' || first == '"' || first == '`') {
            boolean escapes = first != '`' || features.contains(Feature.ESCAPES_IN_BACKTICKS);
            return token(first == '\'' ? Kind.STRING : Kind.QUOTED, sql, at, quoteEnd(sql, at, escapes));
        }
        if (features.contains(Feature.RAW_STRINGS)
                && (sql.regionMatches(true, at, "r'", 0, 2) || sql.regionMatches(true, at, "r\"", 0, 2))) {
            return token(Kind.STRING, sql, at, quoteEnd(sql, at + 1, false));
        }
        if (first == '$' && features.contains(Feature.DOLLAR_STRINGS)) {
            int tagEnd = wordEnd(sql, at + 1);
            if (sql.startsWith("$", tagEnd)) {
                String tag = sql.substring(at, tagEnd + 1);
                int close = sql.indexOf(tag, tagEnd + 1);
                return token(Kind.STRING, sql, at, close < 0 ? sql.length() : close + tag.length());
            }
        }
        int end = wordEnd(sql, at);
        return end > at ? token(Kind.WORD, sql, at, end) : token(Kind.SYMBOL, sql, at, at + 1);
    }

    private boolean startsLineComment(String sql, int at) {
        return sql.startsWith("--", at)
                || (features.contains(Feature.MORE_LINE_COMMENTS)
                        && (sql.startsWith("# ", at) || sql.startsWith("#!", at) || sql.startsWith("//", at)));
    }

    private static int blockEnd(String sql, int start) {
        int depth = 0;
        int at = start;
        do {
            int change = sql.startsWith("/*", at) ? 1 : sql.startsWith("*/", at) ? -1 : 0;
            depth += change;
            at += change == 0 ? 1 : 2;
        } while (depth > 0 && at < sql.length());
        return at;
    }

    private static int quoteEnd(String sql, int start, boolean escapes) {
        char quote = sql.charAt(start);
        int at = start + 1;
        while (at < sql.length()) {
            char current = sql.charAt(at);
            boolean doubled = current == quote && at + 1 < sql.length() && sql.charAt(at + 1) == quote;
            if (current == quote && !doubled) {
                return at + 1;
            }
            at += doubled || (escapes && current == '\\') ? 2 : 1;
        }
        return sql.length();
    }

    private static int wordEnd(String sql, int start) {
        int at = start;
        while (at < sql.length() && isWordPart(sql.charAt(at))) {
            at++;
        }
        return at;
    }

    private static boolean isWordPart(char character) {
        return Character.isLetterOrDigit(character) || character == '_' || (character > 127 && !isSpace(character));
    }

    private static boolean isSpace(char character) {
        return Character.isWhitespace(character) || Character.isSpaceChar(character);
    }

    private static Token token(Kind kind, String sql, int start, int end) {
        return new Token(kind, sql.substring(start, end), start);
    }
}
