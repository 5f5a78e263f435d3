package dev.lockstep.databricks.sql;

import dev.lockstep.core.sql.Lexer;
import dev.lockstep.core.sql.Token;
import dev.lockstep.core.sql.Token.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Takes apart the pieces of SQL that users write into a model's config. */
public final class Syntax {
    public static final Lexer LEXER = new Lexer(Lexer.Feature.RAW_STRINGS);
    private static final Set<String> SESSION_VERBS = Set.of("set", "reset", "declare", "use");

    private Syntax() {}

    /** A user's expression or query in parentheses, with no comment left to swallow the closing one. */
    public static String enclosed(String sql) {
        return "(" + LEXER.trim(sql) + ")";
    }

    /** The parts between separators that stand outside parentheses, without the empty ones. */
    public static List<String> split(String sql, String separator) {
        List<String> parts = new ArrayList<>();
        int start = 0;
        int depth = 0;
        for (Token token : LEXER.code(sql)) {
            depth += nesting(token);
            if (depth == 0 && token.is(separator)) {
                parts.add(LEXER.trim(sql.substring(start, token.start())));
                start = token.end();
            }
        }
        parts.add(LEXER.trim(sql.substring(start)));
        parts.removeIf(String::isEmpty);
        return parts;
    }

    /** A name that may stand in backticks. */
    public static String name(String text) {
        String name = text.strip();
        return name.length() > 1 && name.startsWith("`") && name.endsWith("`")
                ? name.substring(1, name.length() - 1).replace("``", "`")
                : name;
    }

    /** The parts of a dotted name, in lower case. */
    public static List<String> path(String text) {
        return split(text, ".").stream().map(Syntax::name).map(Sql::fold).toList();
    }

    /** The text that a string literal stands for, as far as quotes and backslashes go. */
    public static String text(String literal) {
        return literal.substring(1, Math.max(1, literal.length() - 1)).replaceAll("\\\\(['\"\\\\])", "$1");
    }

    /** Whether the statement's only effect is on the session that runs it. */
    public static boolean changesSession(String statement) {
        List<String> words = LEXER.code(statement).stream()
                .limit(4)
                .map(token -> Sql.fold(token.text()))
                .toList();
        String opening = String.join(" ", words) + " ";
        return !words.isEmpty()
                && !opening.startsWith("set tag ")
                && (SESSION_VERBS.contains(words.get(0)) || opening.matches("create (or replace )?temp(orary)? .*"));
    }

    /** Drops parentheses that enclose all of the tokens. */
    static List<Token> unwrapped(List<Token> tokens) {
        int opening = 0;
        while (opening < tokens.size() / 2
                && tokens.get(opening).is("(")
                && tokens.get(tokens.size() - 1 - opening).is(")")) {
            opening++;
        }
        int enclosing = opening;
        int depth = opening;
        for (Token token : tokens.subList(opening, tokens.size() - opening)) {
            depth += nesting(token);
            enclosing = Math.max(0, Math.min(enclosing, depth));
        }
        return tokens.subList(enclosing, tokens.size() - enclosing);
    }

    static boolean isName(Token token) {
        return token.kind() == Kind.WORD || token.text().startsWith("`");
    }

    private static int nesting(Token token) {
        return token.is("(") ? 1 : token.is(")") ? -1 : 0;
    }
}
