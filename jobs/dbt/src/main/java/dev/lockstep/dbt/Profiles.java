package dev.lockstep.dbt;

import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.warehouse.Profile;
import dev.lockstep.dbt.jinja.Variables;
import dev.lockstep.dbt.profile.ProfilesFile;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The warehouses that a deployed job can reach. */
public final class Profiles {
    private Profiles() {}

    /**
     * Every output in the file that renders. One that needs a variable which is not set here is meant for another
     * machine, and is left out.
     *
     * @throws BadInput when the file cannot be read, or none of its outputs renders
     */
    public static List<Profile> all(Path profilesYml, Map<String, String> environment) {
        return new ProfilesFile(profilesYml, environment, Variables.of(List.of())).all();
    }
}
