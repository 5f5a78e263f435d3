package dev.lockstep.pipeline.profiles;

import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.warehouse.Profile;
import dev.lockstep.core.warehouse.Targets;
import dev.lockstep.dbt.Profiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The job's profiles: a dbt {@code profiles.yml}, or a folder of {@link TargetFiles}. A changed file is read again. */
public final class JobProfiles implements Targets {
    private static final Logger LOG = LoggerFactory.getLogger(JobProfiles.class);

    private final Path source;
    private final Map<Path, Loaded> loaded = new HashMap<>();

    public JobProfiles(Path source) {
        this.source = source;
    }

    private record Loaded(List<Object> version, Map<String, Profile> profiles) {}

    /** A file that cannot be read, as while it is being replaced, leaves its last contents in force. */
    @Override
    public synchronized Optional<Profile> find(String target) {
        boolean folder = Files.isDirectory(source);
        Path file = folder ? TargetFiles.file(source, target) : source;
        if (Files.exists(file)) {
            try {
                BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
                List<Object> version =
                        Arrays.asList(attributes.fileKey(), attributes.lastModifiedTime(), attributes.size());
                Loaded known = loaded.get(file);
                if (known == null || !known.version().equals(version)) {
                    loaded.put(file, new Loaded(version, folder ? one(target) : all(file)));
                }
            } catch (IOException | BadInput e) {
                LOG.error("Cannot read the profiles in {}: {}", file, e.getMessage());
            }
        }
        return Optional.ofNullable(loaded.get(file))
                .map(known -> known.profiles().get(target));
    }

    /** The usable outputs of a {@code profiles.yml}, by target. Of several for one warehouse, the first counts. */
    public static Map<String, Profile> all(Path profilesYml) {
        Map<String, Profile> profiles = new LinkedHashMap<>();
        for (Profile profile : Profiles.all(profilesYml, System.getenv())) {
            try {
                profiles.putIfAbsent(profile.target(), profile);
            } catch (BadInput e) {
                LOG.warn("Leaving out an output of {}: {}", profilesYml, e.getMessage());
            }
        }
        return profiles;
    }

    private Map<String, Profile> one(String target) throws IOException {
        return TargetFiles.read(source, target)
                .map(profile -> Map.of(target, profile))
                .orElse(Map.of());
    }
}
