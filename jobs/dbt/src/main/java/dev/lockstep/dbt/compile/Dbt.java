package dev.lockstep.dbt.compile;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.model.Secrets;
import dev.lockstep.core.warehouse.Profile;
import dev.lockstep.dbt.folder.ProjectFile;
import dev.lockstep.dbt.graph.Compiled;
import dev.lockstep.dbt.manifest.Header;
import dev.lockstep.dbt.manifest.Inputs;
import dev.lockstep.dbt.manifest.Manifest;
import dev.lockstep.dbt.manifest.ManifestReader;
import dev.lockstep.dbt.manifest.Node;
import dev.lockstep.dbt.manifest.SecondPass;
import dev.lockstep.dbt.profile.ProfilesFile;
import dev.lockstep.dbt.profile.Target;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;

/**
 * Has the user's dbt compile a copy of a project: once for the full form of every model, and once more only for what
 * {@link SecondPass} lists.
 *
 * @param profile the target's profile as dbt can reach it
 * @param vars the text of {@code --vars}
 */
public record Dbt(Path executable, Target target, Profile profile, String vars, Map<String, String> environment) {
    private static final String AGAIN = "lockstep_again";
    private static final int SHOWN_CHARACTERS = 4000;

    /** Compiling these can run queries, and Lockstep needs only some of them. */
    private static final List<String> NOT_MODELS = Stream.of("test", "unit_test", "operation", "snapshot", "analysis")
            .map(type -> "resource_type:" + type)
            .toList();

    /** The program that LOCKSTEP_DBT names, or else {@code dbt} on the path. */
    public static Optional<Path> find(Map<String, String> environment) {
        String named = environment.getOrDefault("LOCKSTEP_DBT", "");
        if (!named.isEmpty()) {
            return Optional.of(Path.of(named).toAbsolutePath());
        }
        return Arrays.stream(environment.getOrDefault("PATH", "").split(File.pathSeparator, -1))
                .filter(folder -> !folder.isEmpty())
                .map(folder -> Path.of(folder, "dbt").toAbsolutePath())
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .findFirst();
    }

    public Compiled compile(ProjectFile project, Inputs inputs, List<String> select, List<String> exclude) {
        try (Scratch scratch = new Scratch(Files.createTempDirectory("lockstep-dbt"))) {
            ProjectCopy copy = new ProjectCopy(scratch.folder().resolve("project"), project);
            List<String> first = new ArrayList<>(List.of("--full-refresh"));
            select.forEach(selector -> first.addAll(List.of("--select", selector)));
            Stream.concat(exclude.stream(), NOT_MODELS.stream())
                    .forEach(selector -> first.addAll(List.of("--exclude", selector)));
            ManifestReader reader = new ManifestReader(run(scratch.folder(), copy, first), target, inputs);
            SecondPass pass = reader.secondPass();
            if (pass.isEmpty()) {
                return reader.read(null);
            }
            for (Node model : pass.models()) {
                String tags = "'" + AGAIN + "'" + (pass.certain().contains(model.id()) ? ", 'lockstep_certain'" : "");
                copy.append(
                        model,
                        SecondPass.MARKER + "{{ config(tags=[" + tags + "]) }}{{ lockstep_rendered() if execute }}");
            }
            List<String> second = new ArrayList<>(List.of("--indirect-selection", "empty", "--select", "tag:" + AGAIN));
            // A space would end a selector, but a wildcard matches one.
            pass.others()
                    .forEach(node -> second.add("resource_type:" + node.type() + ",fqn:"
                            + String.join(".", node.fqn()).replaceAll("[\\s,]", "?")));
            return reader.read(run(scratch.folder(), copy, second));
        } catch (IOException e) {
            throw new BadInput("could not run " + executable + ": " + e, e);
        }
    }

    private Manifest run(Path scratch, ProjectCopy copy, List<String> arguments) throws IOException {
        Path output = scratch.resolve("output");
        Path manifest = scratch.resolve("target").resolve("manifest.json");
        List<String> command = new ArrayList<>(List.of(executable.toString(), "compile", "--quiet", "--no-use-colors"));
        command.addAll(List.of("--write-json", "--log-level-file", "none", "--log-path", scratch.toString()));
        command.addAll(List.of("--target-path", String.valueOf(manifest.getParent())));
        command.addAll(List.of("--project-dir", copy.root().toString(), "--profiles-dir", profiles(scratch)));
        command.addAll(List.of("--profile", target.profileName(), "--target", target.name(), "--vars", vars));
        command.addAll(arguments);
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(copy.root().toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile());
        builder.environment().clear();
        builder.environment().putAll(environment);
        // Counting its use, dbt would write a file beside the user's profiles.
        builder.environment().put("DO_NOT_TRACK", "1");
        builder.environment().remove("DBT_FULL_REFRESH");
        Files.deleteIfExists(manifest);
        Process process = builder.start();
        try {
            process.getOutputStream().close();
            if (process.waitFor() != 0 || !Files.exists(manifest)) {
                throw new BadInput("dbt could not compile the project:\n" + said(output));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException("interrupted while dbt was compiling");
        } finally {
            process.destroy();
        }
        return new Manifest(Header.read(manifest));
    }

    /** dbt reads the user's own file, unless that says {@code host: embedded}. */
    private String profiles(Path scratch) throws IOException {
        if (!target.profile().embedded()) {
            return String.valueOf(target.file().getParent());
        }
        ObjectNode file = JsonNodeFactory.instance.objectNode();
        ObjectNode output = file.putObject(target.profileName())
                .put("target", target.name())
                .putObject("outputs")
                .putObject(target.name());
        profile.settings()
                .keys()
                .forEach(key -> profile.settings().raw(key).ifPresent(value -> output.set(key, value)));
        output.put("port", profile.settings().number("port", 0)).put("driver", "http");
        Files.writeString(scratch.resolve(ProfilesFile.NAME), file.toPrettyString());
        return scratch.toString();
    }

    private String said(Path output) throws IOException {
        Map<String, String> secrets = new HashMap<>(profile.secrets());
        ProfilesFile.CREDENTIALS.forEach(key -> profile.settings().text(key).ifPresent(text -> secrets.put(key, text)));
        String text = new Secrets(secrets).hide(new String(Files.readAllBytes(output), UTF_8).strip());
        return text.substring(Math.max(0, text.length() - SHOWN_CHARACTERS));
    }

    /** Private to its user, and gone afterwards: dbt's files hold the values of secrets. */
    private record Scratch(Path folder) implements AutoCloseable {
        @Override
        public void close() throws IOException {
            try (Stream<Path> files = Files.walk(folder)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        }
    }
}
