package dev.lockstep.benchmarks;

import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A Markdown table. A null cell stays empty. */
final class Table {
    private final StringBuilder text;

    Table(String title, String... columns) {
        text = new StringBuilder(title + "\n\n");
        row((Object[]) columns);
        text.append("|---".repeat(columns.length)).append("|\n");
    }

    void row(@Nullable Object... cells) {
        for (Object cell : cells) {
            text.append("| ")
                    .append(
                            cell instanceof Double number
                                    ? String.format(Locale.ROOT, number < 10 ? "%.2f" : "%.1f", number)
                                    : Objects.toString(cell, ""))
                    .append(' ');
        }
        text.append("|\n");
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
