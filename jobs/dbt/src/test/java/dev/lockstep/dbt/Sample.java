package dev.lockstep.dbt;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.core.model.BadInput;
import dev.lockstep.events.DeploymentModel;
import dev.lockstep.events.ModelDefinition;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractThrowableAssert;

/** A project in a temporary folder, with the options to read it. dbt is not on its path. */
final class Sample {
    static final Path RESOURCES = Path.of("src/test/resources").toAbsolutePath();
    static final String SALT = "pepper-4711";

    final Path root;
    final Map<String, String> environment = new HashMap<>(Map.of("SALT", SALT));
    String target;
    String vars;
    List<String> select = List.of();
    List<String> exclude = List.of();

    private Sample(Path root) {
        this.root = root;
        environment.put("HOME", root.resolve("home").toString());
    }

    /** A ClickHouse project called p, with the schema s and no models. */
    static Sample empty(Path root) {
        return new Sample(root).project("").output("type: clickhouse, schema: s");
    }

    static Sample copyOf(String project, Path root) {
        return copyOf(RESOURCES.resolve("projects").resolve(project), root);
    }

    static Sample copyOf(Path project, Path root) {
        Sample sample = new Sample(root);
        contents(project).forEach(sample::file);
        return sample;
    }

    /** A project's text files by their paths, less what commands leave behind and the Java examples. */
    static Map<String, String> contents(Path folder) {
        Map<String, String> contents = new HashMap<>();
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                String name = folder.relativize(file).toString();
                if (!name.contains(".lockstep/") && !name.startsWith("clients/")) {
                    contents.put(name, Files.readString(file));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return contents;
    }

    static String manifest(String name) {
        return contents(RESOURCES.resolve("manifests")).get(name + ".json");
    }

    Sample project(String more) {
        return file("dbt_project.yml", "name: p\nprofile: p\n" + more);
    }

    Sample output(String settings) {
        return file("profiles.yml", "p:\n  target: dev\n  outputs:\n    dev: {" + settings + "}\n");
    }

    Sample model(String name, String sql) {
        return file("models/" + name + ".sql", sql);
    }

    Sample yaml(String text) {
        return file("models/schema.yml", text);
    }

    Sample file(String name, String text) {
        try {
            Files.createDirectories(root.resolve(name).getParent());
            Files.writeString(root.resolve(name), text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return this;
    }

    ReadOptions options() {
        return new ReadOptions(null, target, vars, select, exclude, environment);
    }

    Project read() {
        return Projects.read(root, options());
    }

    Project read(String file) {
        return Projects.read(root.resolve(file), options());
    }

    ModelDefinition model(String name) {
        return model(read(), name);
    }

    static ModelDefinition model(Project project, String name) {
        return project.models().stream()
                .map(DeploymentModel::getModel)
                .filter(model -> model.getName().equals(name))
                .findFirst()
                .orElseThrow();
    }

    AbstractThrowableAssert<?, ?> refusal() {
        return refusal("");
    }

    AbstractThrowableAssert<?, ?> refusal(String file) {
        return assertThatThrownBy(() -> read(file)).isInstanceOf(BadInput.class);
    }
}
