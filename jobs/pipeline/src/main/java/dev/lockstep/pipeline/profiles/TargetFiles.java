package dev.lockstep.pipeline.profiles;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lockstep.core.model.Config;
import dev.lockstep.core.model.Hashes;
import dev.lockstep.core.warehouse.Profile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A private folder with one rendered profile for each target, through which commands give the embedded job theirs. */
public final class TargetFiles {
    private static final String ENDING = ".json";
    private static final ObjectMapper JSON = new ObjectMapper();

    private TargetFiles() {}

    /** Replaces the target's file in one step, unless it says the same already. Only its owner can read it. */
    public static void write(Path folder, String target, Profile profile) throws IOException {
        Path file = file(folder, target);
        String text = JSON.writeValueAsString(new TreeMap<>(
                Map.of("settings", profile.settings().texts(), "secrets", new TreeMap<>(profile.secrets()))));
        if (!Files.exists(file) || !Files.readString(file).equals(text)) {
            Path draft = Files.createTempFile(Files.createDirectories(folder), "profile", ".draft");
            try {
                Files.move(Files.writeString(draft, text), file, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(draft);
            }
        }
    }

    public static Optional<Profile> read(Path folder, String target) throws IOException {
        return parse(file(folder, target), "the profile of " + target);
    }

    /** The folder's other profiles, always in one order. */
    public static List<Profile> allBut(Path folder, String target) throws IOException {
        List<Profile> others = new ArrayList<>();
        try (Stream<Path> files = Files.list(Files.createDirectories(folder))) {
            for (Path file : files.sorted().toList()) {
                if (file.toString().endsWith(ENDING) && !file.equals(file(folder, target))) {
                    parse(file, file.toString()).ifPresent(others::add);
                }
            }
        }
        return others;
    }

    private static Optional<Profile> parse(Path file, String owner) throws IOException {
        try {
            Map<String, Map<String, String>> parts = JSON.readValue(Files.readString(file), new TypeReference<>() {});
            return Optional.of(new Profile(
                    Config.parse(owner, parts.getOrDefault("settings", Map.of())),
                    parts.getOrDefault("secrets", Map.of())));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    static Path file(Path folder, String target) {
        return folder.resolve(Hashes.of(target) + ENDING);
    }
}
