package dev.lockstep.core.warehouse;

import java.util.Optional;

/** The job's own profiles. Events only name a target. */
@FunctionalInterface
public interface Targets {
    /** Gives the same instance for as long as the profile is unchanged. */
    Optional<Profile> find(String target);

    default Warehouse warehouse(String target) {
        return Warehouse.of(target.replaceFirst("(?s)://.*", ""));
    }
}
