package dev.lockstep.cli.show;

import static java.util.stream.Collectors.joining;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Prints the results of queries as they arrive: tab-separated, or as one JSON document. */
public final class Rows {
    private static final int ROWS_PER_CHECK = 1000;

    private final Screen screen;
    private int results;
    private long rows;

    /** Whoever read the output has gone, so the query need not go on. */
    public static final class Unread extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    public Rows(Screen screen) {
        this.screen = screen;
        if (screen.json()) {
            screen.stream("{\"results\": [", "]");
        }
    }

    /** Begins a result. */
    public void header(List<String> columns) {
        if (screen.json()) {
            screen.stream(
                    (results == 0 ? "" : "]},") + "\n{\"columns\": " + Documents.texts(columns) + ", \"rows\": [",
                    "]}]");
        } else if (!screen.isPiped() && !columns.isEmpty()) {

            screen.print(Text.of(Style.BOLD, tabbed(columns)));
        }
        results++;
        rows = 0;
    }

    public void row(List<? extends @Nullable String> values) {
        if (screen.json()) {
            screen.stream((rows == 0 ? "\n" : ",\n") + Documents.texts(values), "]}]");
        } else {
            screen.raw()
                    .println(
                            screen.isPiped()
                                    ? tabbed(values)
                                    : Text.of(tabbed(values)).render(false));
        }
        if (++rows % ROWS_PER_CHECK == 0 && screen.isClosed()) {
            throw new Unread();
        }
    }

    /** Call when all statements have run. */
    public void finish() {
        if (screen.json()) {
            screen.endStream();
        }
        screen.flush();
    }

    private static String tabbed(List<? extends @Nullable String> values) {
        return values.stream().map(Rows::escaped).collect(joining("\t"));
    }

    private static String escaped(@Nullable String value) {
        return value == null
                ? "\\N"
                : value.replace("\\", "\\\\")
                        .replace("\t", "\\t")
                        .replace("\n", "\\n")
                        .replace("\r", "\\r");
    }
}
