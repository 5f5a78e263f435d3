package dev.lockstep.localwarehouse.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A word, literal or symbol of a statement, with its place in the text. */
public record Token(Kind kind, String text, int start, int end) {
    /** In the order of the pattern's groups. */
    public enum Kind {
        STRING,
        QUOTED,
        NUMBER,
        WORD,
        SYMBOL
    }

    // Possessive throughout, so that a long literal does not overflow the stack.
    private static final Pattern NEXT = Pattern.compile(
            String.join(
                    "|",
                    "\\s++|--[^\\r\\n]*+|/\\*.*?\\*/",
                    "([rR]'[^']*+'|[rR]\"[^\"]*+\"|'(?:[^'\\\\]++|\\\\.)*+'|\"(?:[^\"\\\\]++|\\\\.)*+\")",
                    "(`(?:[^`]++|``)*+`)",
                    "((?:\\d++\\.?+\\d*+|\\.\\d++)(?:[eE][+-]?\\d++)?+(?:BD|[LSYFD])?+(?!\\w))",
                    "(\\w++)",
                    "(<=>|<=|>=|<>|!=|==|\\|\\||::|->|=>|<<|>>>|>>|.)"),
            Pattern.DOTALL | Pattern.CASE_INSENSITIVE);

    public static List<Token> split(String sql) {
        List<Token> tokens = new ArrayList<>();
        Matcher match = NEXT.matcher(sql);
        Kind[] kinds = Kind.values();
        while (match.find()) {
            for (int group = 1; group <= kinds.length; group++) {
                if (match.start(group) >= 0) {
                    tokens.add(new Token(kinds[group - 1], match.group(), match.start(), match.end()));
                }
            }
        }
        return tokens;
    }

    public boolean is(String word) {
        return text.equalsIgnoreCase(word);
    }

    public boolean isIdentifier() {
        return kind == Kind.WORD || kind == Kind.QUOTED;
    }

    public String identifier() {
        return kind == Kind.QUOTED ? text.substring(1, text.length() - 1).replace("``", "`") : text;
    }
}
