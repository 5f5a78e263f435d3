package dev.lockstep.dbt.jinja;

import dev.lockstep.dbt.jinja.Template.Form;
import dev.lockstep.dbt.jinja.Template.Part;
import dev.lockstep.dbt.text.Place;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Splits a text into SQL, expressions and the branches of {@code if is_incremental()}. */
final class TemplateParser {
    private static final Pattern CONDITION = Pattern.compile("if\\s+is_incremental\\s*\\(\\s*\\)");
    private static final Pattern WORD = Pattern.compile("\\w*");

    private final String text;
    private final List<Part> parts = new ArrayList<>();
    private Place place;
    private int counted;
    private int at;
    private @Nullable Form branch;
    private Place branchStart;

    TemplateParser(String text, Place start) {
        this.text = text;
        this.place = start;
        this.branchStart = start;
    }

    List<Part> parts() {
        for (int open = nextTag(text, at); open >= 0; open = nextTag(text, at)) {
            boolean trims = text.startsWith("-", open + 2);
            String before = text.substring(at, open);
            parts.add(new Template.Text(branch, trims ? before.stripTrailing() : before));
            place = place.after(text.substring(counted, open));
            counted = open;
            int inside = open + (trims || text.startsWith("+", open + 2) ? 3 : 2);
            switch (text.charAt(open + 1)) {
                case '{' -> output(inside);
                case '%' ->
                    statement(
                            enclosed(inside, "{%", "%}").replace('\u00a0', ' ').strip());
                default -> enclosed(inside, "{#", "#}");
            }
        }
        if (branch != null) {
            throw branchStart.error("{% if %} has no {% endif %}");
        }
        parts.add(new Template.Text(null, text.substring(at)));
        return parts;
    }

    static int nextTag(String text, int from) {
        int brace = text.indexOf('{', from);
        while (brace >= 0 && (brace + 1 == text.length() || "{%#".indexOf(text.charAt(brace + 1)) < 0)) {
            brace = text.indexOf('{', brace + 1);
        }
        return brace;
    }

    private void output(int inside) {
        ExpressionParser parser = new ExpressionParser(text, inside, place);
        Expression expression = parser.expression();
        int end = parser.position();
        boolean trims = text.startsWith("-}}", end);
        if (!trims && !text.startsWith("}}", end)) {
            throw parser.unexpected();
        }
        if (expression instanceof Expression.Call call && call.function().equals("config")) {
            if (branch != null) {
                throw new OutsideSubset(place, "config() within {% if %}");
            }
            parts.add(new Template.Settings(call, place));
        } else {
            parts.add(new Template.Output(branch, expression, place));
        }
        resume(end + (trims ? 3 : 2), trims);
    }

    private void statement(String statement) {
        if (branch == null && CONDITION.matcher(statement).matches()) {
            branch = Form.INCREMENTAL;
            branchStart = place;
        } else if (branch == Form.INCREMENTAL && statement.equals("else")) {
            branch = Form.FULL;
        } else if (branch != null && statement.equals("endif")) {
            branch = null;
        } else if (statement.equals("else") || statement.equals("endif")) {
            throw place.error("{% " + statement + " %} has no {% if %}");
        } else {
            Matcher word = WORD.matcher(statement);
            String keyword = word.lookingAt() ? word.group() : "";
            throw new OutsideSubset(
                    place,
                    keyword.equals("if")
                            ? "{% if %} other than a plain `if is_incremental()`"
                            : "{% " + keyword + " %}");
        }
    }

    private String enclosed(int inside, String open, String close) {
        int end = text.indexOf(close, inside);
        if (end < 0) {
            throw place.error(open + " is never closed");
        }
        boolean trims = end > inside && text.charAt(end - 1) == '-';
        resume(end + 2, trims);
        return text.substring(inside, trims ? end - 1 : end);
    }

    private void resume(int position, boolean trims) {
        at = position;
        while (trims && at < text.length() && ExpressionParser.isSpace(text.charAt(at))) {
            at++;
        }
    }
}
