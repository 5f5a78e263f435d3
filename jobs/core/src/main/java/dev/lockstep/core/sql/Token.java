package dev.lockstep.core.sql;

/** A piece of SQL text, which begins at {@code start}. */
public record Token(Kind kind, String text, int start) {
    public enum Kind {
        /** A keyword, a bare name or digits. */
        WORD,
        /** In single quotes, or between dollar tags. */
        STRING,
        /** In backticks or double quotes. */
        QUOTED,
        /** One character of punctuation. */
        SYMBOL,
        COMMENT
    }

    public int end() {
        return start + text.length();
    }

    /** Whether this is the given keyword, in any case, or the given symbol. */
    public boolean is(String word) {
        return (kind == Kind.WORD || kind == Kind.SYMBOL) && text.equalsIgnoreCase(word);
    }
}
