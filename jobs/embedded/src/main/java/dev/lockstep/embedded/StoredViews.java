package dev.lockstep.embedded;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Keeps refreshable views from running merely because the engine starts. It forgets when they last ran, so it would run
 * them all, and an APPEND view would add its rows again. A stored definition that says EMPTY waits for its next slot.
 */
final class StoredViews {
    private static final String EMPTY = "EMPTY\n";

    /** The engine starts each clause on a line of its own, and escapes line breaks within names and strings. */
    private static final Pattern REFRESHABLE = Pattern.compile("ATTACH MATERIALIZED VIEW [^\n]*\nREFRESH\\b");

    private static final Pattern PLACE =
            Pattern.compile("(?<=\n)(?:EMPTY\n)?(?=DEFINER |SQL SECURITY |COMMENT |AS\\b)");

    private final List<Path> files;

    private StoredViews(List<Path> files) {
        this.files = files;
    }

    /** Call before the engine starts on this folder. */
    static StoredViews hold(Path folder) throws IOException {
        Path store = Files.createDirectories(folder.resolve("store"));
        List<Path> files;
        // Definitions are store/PREFIX/DATABASE/NAME.sql; the parts of tables lie deeper.
        try (Stream<Path> tree = Files.walk(store, 3)) {
            files = tree.filter(file -> file.toString().endsWith(".sql")).toList();
        }
        List<Path> held = new ArrayList<>();
        for (Path file : files) {
            if (rewrite(file, EMPTY)) {
                held.add(file);
            }
        }
        return new StoredViews(held);
    }

    /** Call once the engine has loaded them: it shows a definition by reading its file again. */
    void release() throws IOException {
        for (Path file : files) {
            rewrite(file, "");
        }
    }

    private static boolean rewrite(Path file, String word) throws IOException {
        // A string in a definition may hold any bytes, and this charset gives each of them back.
        String definition = Files.readString(file, ISO_8859_1);
        if (!REFRESHABLE.matcher(definition).lookingAt()) {
            return false;
        }
        // The engine removes a file with this ending, should a crash leave one.
        Path draft = file.resolveSibling(file.getFileName() + ".tmp");
        Files.writeString(draft, PLACE.matcher(definition).replaceFirst(word), ISO_8859_1);
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        return true;
    }
}
