package dev.lockstep.dbt.profile;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.model.Config;
import dev.lockstep.core.warehouse.Profile;
import dev.lockstep.dbt.jinja.OutsideSubset;
import dev.lockstep.dbt.jinja.Scope;
import dev.lockstep.dbt.jinja.Template;
import dev.lockstep.dbt.jinja.Variables;
import dev.lockstep.dbt.text.Place;
import dev.lockstep.dbt.text.TextFile;
import dev.lockstep.dbt.text.Yaml;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@code profiles.yml}. Only the outputs that are asked for are rendered, as in dbt. */
public final class ProfilesFile {
    public static final String NAME = "profiles.yml";

    private static final String SECRET_PREFIX = "DBT_ENV_SECRET_";
    private static final String SECRET_LIST = "secret_env_vars";
    public static final Set<String> CREDENTIALS = Set.of("password", "token", "client_secret", "azure_client_secret");

    private final Path path;
    private final Yaml root;
    private final Map<String, String> environment;
    private final Scope.Lookup vars;

    public ProfilesFile(Path path, Map<String, String> environment, Scope.Lookup vars) {
        this.path = path;
        this.root = Yaml.readPrivate(TextFile.at(path));
        this.environment = environment;
        this.vars = vars;
    }

    /** dbt's order: the option, DBT_PROFILES_DIR, the project, the working folder, then {@code ~/.dbt}. */
    public static Path find(@Nullable Path option, Path project, Map<String, String> environment) {
        Path home = Path.of(environment.getOrDefault("HOME", System.getProperty("user.home")), ".dbt");
        List<Path> folders = Optional.ofNullable(option)
                .or(() -> Optional.ofNullable(environment.get("DBT_PROFILES_DIR"))
                        .filter(folder -> !folder.isEmpty())
                        .map(Path::of))
                .map(Stream::of)
                .orElseGet(() -> Stream.of(project, Path.of(""), home))
                .map(folder -> folder.toAbsolutePath().normalize())
                .distinct()
                .toList();
        return folders.stream()
                .map(folder -> folder.resolve(NAME))
                .filter(Files::isRegularFile)
                .findFirst()
                .orElseThrow(() -> new BadInput(
                        "there is no " + NAME + " in " + folders + "; name its folder with --profiles-dir"));
    }

    public List<String> names() {
        return root.entries().keySet().stream()
                .filter(name -> root.get(name).isDictionary()
                        && root.get(name).get("outputs").isPresent())
                .toList();
    }

    /** The output called {@code target}, or the profile's own choice. */
    public Target target(String profileName, @Nullable String target) {
        Yaml profile = root.get(profileName);
        if (!profile.isPresent()) {
            throw Place.of(path.toString()).error("there is no profile " + profileName + "; it has " + names());
        }
        Yaml chosen = profile.get("target");
        String name = target != null
                ? target
                : chosen.isPresent() ? render(chosen, new HashMap<>()).asText() : "default";
        Yaml outputs = profile.get("outputs");
        if (!outputs.get(name).isPresent()) {
            throw (target == null ? chosen : outputs)
                    .error("the profile " + profileName + " has no target " + name + "; choose one of "
                            + outputs.entries().keySet() + " with --target");
        }
        Profile output = output(name, outputs.get(name));
        Adapter adapter = Adapter.of(output.type())
                .orElseThrow(() -> outputs.get(name)
                        .get("type")
                        .error("the type " + output.type() + " is not supported; use clickhouse or databricks"));
        Set<String> listed = outputs.get(name).get(SECRET_LIST).elements().stream()
                .map(Yaml::text)
                .collect(Collectors.toSet());
        return new Target(path, profileName, name, adapter, output, listed);
    }

    public List<Profile> all() {
        List<Profile> all = new ArrayList<>();
        List<String> failures = new ArrayList<>();
        for (String profile : names()) {
            for (String target : root.get(profile).get("outputs").entries().keySet()) {
                try {
                    all.add(target(profile, target).profile());
                } catch (BadInput e) {
                    failures.add("\n" + e.getMessage());
                }
            }
        }
        if (all.isEmpty()) {
            throw Place.of(path.toString()).error("no output can be used" + String.join("", failures));
        }
        return all;
    }

    private Profile output(String name, Yaml output) {
        Map<String, String> secrets = new HashMap<>(environment);
        secrets.keySet().removeIf(variable -> !variable.startsWith(SECRET_PREFIX) || !variable.matches("\\w+"));
        for (Yaml listed : output.get(SECRET_LIST).elements()) {
            String variable = listed.text();
            if (!variable.matches("\\w+")) {
                throw listed.error(SECRET_LIST + " takes the names of environment variables, not their values");
            }
            // Without its value, a secret could not be found in what dbt has compiled.
            secrets.put(
                    variable,
                    Optional.ofNullable(environment.get(variable))
                            .orElseThrow(() -> listed.error("the secret variable " + variable + " is not set")));
        }
        ObjectNode settings = JsonNodeFactory.instance.objectNode();
        output.entries().forEach((key, value) -> {
            if (!key.equals(SECRET_LIST)) {
                settings.set(key, render(value, CREDENTIALS.contains(key) ? secrets : new HashMap<>()));
            }
        });
        return new Profile(new Config(output.place() + ": target " + name, settings), secrets);
    }

    /** Adds each environment variable that the value reads to {@code used}. */
    private JsonNode render(Yaml value, Map<String, String> used) {
        Scope.Lookup plain = Variables.environment(environment, Set.of());
        Scope.Lookup recording = (name, place) -> {
            var found = plain.find(name, place);
            found.filter(text -> name.matches("\\w+")).ifPresent(text -> used.put(name, text.asText()));
            return found;
        };
        Scope scope = new Scope(vars, recording, (key, place) -> Optional.empty(), null);
        try {
            return value.json((text, place) -> Template.value(text, place, scope));
        } catch (OutsideSubset e) {
            // The construct is not named, as a password that happens to hold braces ends up here.
            throw value.error("a profile's Jinja is limited to env_var(), var() and the filters int, as_number and"
                    + " as_bool; move this value into an environment variable");
        }
    }
}
