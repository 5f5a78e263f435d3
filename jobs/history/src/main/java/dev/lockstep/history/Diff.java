package dev.lockstep.history;

import com.github.difflib.DiffUtils;
import com.github.difflib.UnifiedDiffUtils;
import dev.lockstep.events.Change;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * A change as a diff shows it: all in its title if it is small, and otherwise line by line. The title and each row begin
 * with {@code +}, {@code -}, {@code ~} or a space.
 */
public record Diff(String title, List<String> rows) {
    private static final int SHORT = 60;
    private static final int CONTEXT = 2;

    /** Comparing takes quadratic time at worst, so longer texts are shown whole. */
    private static final int COMPARED_LINES = 5000;

    public static Diff of(Change change) {
        String what = (change.getKind() + " " + change.getSubject()).strip();
        String before = Objects.requireNonNullElse(change.getBefore(), "").strip();
        String after = Objects.requireNonNullElse(change.getAfter(), "").strip();
        boolean added = change.getBefore() == null && change.getAfter() != null;
        boolean removed = change.getAfter() == null && change.getBefore() != null;
        String title = (added ? "+ " : removed ? "- " : "~ ") + what;
        if (isShort(before) && isShort(after)) {
            String values = before.isEmpty() || after.isEmpty() ? before + after : before + " -> " + after;
            boolean emptied = !removed && after.isEmpty() && !before.isEmpty();
            return new Diff(
                    title + (values.isEmpty() ? "" : ": " + values) + (emptied ? " -> (empty)" : ""), List.of());
        }
        return new Diff(
                title,
                unified(before.lines().toList(), after.lines().toList()).stream()
                        .map(row -> row.startsWith("@@") ? "  ..." : row.charAt(0) + " " + row.substring(1))
                        .toList());
    }

    private static List<String> unified(List<String> before, List<String> after) {
        if (before.size() + after.size() > COMPARED_LINES) {
            List<String> rows = new ArrayList<>();
            before.forEach(line -> rows.add("-" + line));
            after.forEach(line -> rows.add("+" + line));
            return rows;
        }
        List<String> unified =
                UnifiedDiffUtils.generateUnifiedDiff("", "", before, DiffUtils.diff(before, after), CONTEXT);
        // The first three lines name two files and a position.
        return unified.subList(Math.min(3, unified.size()), unified.size());
    }

    private static boolean isShort(String text) {
        return text.length() <= SHORT && !text.contains("\n");
    }
}
