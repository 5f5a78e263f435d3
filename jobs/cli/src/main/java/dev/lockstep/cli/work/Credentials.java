package dev.lockstep.cli.work;

import dev.lockstep.cli.show.Style;
import dev.lockstep.cli.show.Text;
import dev.lockstep.core.admit.Deployment;
import dev.lockstep.core.model.Hashes;
import dev.lockstep.core.state.OpenDeployment;
import dev.lockstep.core.warehouse.Profile;
import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.pipeline.profiles.TargetFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Gives the embedded job its profile for a target; a deployed job has its own. The job has one for each warehouse, though
 * several projects and environments may share that warehouse, so each one's work must meet its own profile.
 */
public record Credentials(Workspace workspace, String target) {
    private static final long RETRY_MILLIS = 500;

    /** Whose work it is. */
    public record Owner(String project, String environment) {
        public static Owner of(OpenDeployment deployment) {
            return new Owner(deployment.project(), deployment.options().getEnvironment());
        }

        public static Owner of(Deployment deployment) {
            return new Owner(deployment.project(), deployment.options().getEnvironment());
        }

        private String key() {
            return Hashes.of(project, environment);
        }
    }

    /** Checks the connection, and puts the profile in force for as long as this command runs. */
    public void give(Profile profile, Owner owner) throws IOException, InterruptedException, WarehouseException {
        if (workspace.isEmbedded()) {
            workspace.connect(profile);
            enforce(profile, owner);
            TargetFiles.write(used(), owner.key(), profile);
        }
    }

    /** Puts back the profile that the owner last gave. */
    public void restore(Owner owner) throws IOException, InterruptedException {
        Optional<Profile> last = workspace.isEmbedded() ? TargetFiles.read(used(), owner.key()) : Optional.empty();
        if (last.isPresent()) {
            enforce(last.get(), owner);
        }
    }

    /** For a profile that comes with no work. Unfinished work keeps the one that it has. */
    public void offer(Profile profile) throws IOException, WarehouseException {
        workspace.connect(profile);
        attempt(profile, new Owner("", ""));
    }

    private void enforce(Profile profile, Owner owner) throws IOException, InterruptedException {
        if (!attempt(profile, owner)) {
            workspace
                    .screen()
                    .remark(Text.of(Style.YELLOW, "note: ")
                            .add("waiting for work that uses another profile for " + target
                                    + "; see `lockstep status`"));
            workspace.pipeline();
            do {
                Thread.sleep(RETRY_MILLIS);
            } while (!attempt(profile, owner));
        }
    }

    private boolean attempt(Profile profile, Owner owner) throws IOException {
        Profile full = completed(profile, owner);
        boolean free = !disturbs(full, owner) && workspace.stack().claim(target, profile);
        if (free) {
            TargetFiles.write(workspace.home().targets(), target, full);
        }
        return free;
    }

    /** Whether someone else's unfinished deployment would go on under this profile in place of its own. */
    private boolean disturbs(Profile full, Owner owner) throws IOException {
        return TargetFiles.read(workspace.home().targets(), target)
                        .filter(present -> !present.equals(full))
                        .isPresent()
                && workspace.present().fold().of(target).requests().open().stream()
                        .anyMatch(deployment -> !Owner.of(deployment).equals(owner));
    }

    /** The job also inspects the others' relations, and must be able to hide their secrets there. */
    private Profile completed(Profile profile, Owner owner) throws IOException {
        Map<String, String> secrets = new HashMap<>(profile.secrets());
        for (Profile other : TargetFiles.allBut(used(), owner.key())) {
            new TreeMap<>(other.secrets()).forEach((name, value) -> {
                if (!secrets.containsValue(value)) {
                    secrets.put(name + "_other" + secrets.size(), value);
                }
            });
        }
        return new Profile(workspace.reach(profile).settings(), secrets);
    }

    private Path used() throws IOException {
        return workspace.home().create().targets().resolve(Hashes.of(target));
    }
}
