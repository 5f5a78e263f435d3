package dev.lockstep.embedded;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;

/** The checkpoints that earlier runs left, as JOB/chk-N/_metadata. A restored job goes on counting from N. */
record Checkpoints(Path folder) {
    /** Finds the newest complete checkpoint, and deletes what other runs left. */
    Optional<Path> keepNewest() throws IOException {
        Optional<Path> newest;
        try (Stream<Path> tree = Files.walk(Files.createDirectories(folder), 3)) {
            newest = tree.filter(file -> file.endsWith("_metadata"))
                    .map(Path::getParent)
                    .max(Comparator.comparingLong(Checkpoints::number));
        }
        try (Stream<Path> runs = Files.list(folder)) {
            for (Path run : runs.toList()) {
                if (newest.filter(checkpoint -> checkpoint.startsWith(run)).isEmpty()) {
                    PrivateFiles.delete(run);
                }
            }
        }
        return newest;
    }

    private static long number(Path checkpoint) {
        return Long.parseLong(checkpoint.getFileName().toString().substring("chk-".length()));
    }
}
