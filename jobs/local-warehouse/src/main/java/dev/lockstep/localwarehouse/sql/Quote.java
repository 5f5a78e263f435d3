package dev.lockstep.localwarehouse.sql;

import java.util.Collection;
import java.util.Locale;
import java.util.stream.Collectors;

/** Writes names and text as SQL. */
public final class Quote {
    private Quote() {}

    public static String name(String name) {
        return "`" + name.replace("`", "``") + "`";
    }

    public static String names(Collection<String> names) {
        return names.stream().map(Quote::name).collect(Collectors.joining(", "));
    }

    public static String text(String text) {
        return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'";
    }

    /** The form in which names that ignore case are stored and compared. */
    public static String folded(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
