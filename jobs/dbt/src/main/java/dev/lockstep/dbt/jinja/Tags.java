package dev.lockstep.dbt.jinja;

/** Tells the Jinja in a text from its SQL, in one pass, whether or not it is within the subset. */
public final class Tags {
    private Tags() {}

    /** The expressions and statements, one after the other, without comments. One that is not closed runs to the end. */
    public static String within(String text) {
        StringBuilder code = new StringBuilder();
        int open = TemplateParser.nextTag(text, 0);
        while (open >= 0) {
            int end;
            if (text.startsWith("{#", open)) {
                int close = text.indexOf("#}", open + 2);
                end = close < 0 ? text.length() : close;
            } else {
                end = end(text, open + 2, text.startsWith("{%", open) ? "%}" : "}}");
                code.append(text, open, end).append(";\n");
            }
            open = TemplateParser.nextTag(text, end);
        }
        return code.toString();
    }

    /** Strings and dictionaries may hold what looks like the end. */
    private static int end(String text, int start, String close) {
        char quote = 0;
        int depth = 0;
        for (int at = start; at < text.length(); at++) {
            char current = text.charAt(at);
            if (quote != 0) {
                at += current == '\\' ? 1 : 0;
                quote = current == quote ? 0 : quote;
            } else if (depth <= 0 && text.startsWith(close, at)) {
                return at;
            } else if (current == '\'' || current == '"') {
                quote = current;
            } else {
                depth += current == '{' ? 1 : current == '}' ? -1 : 0;
            }
        }
        return text.length();
    }
}
