package dev.lockstep.benchmarks;

import dev.lockstep.embedded.Loopback;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A dbt project and its sources, which are in the database {@code raw}. */
interface Fixture {
    /** The statement that makes each source, by its name. */
    Map<String, String> sources();

    /** The text of each model, by its name. */
    Map<String, String> files();

    /** The relation of each model. */
    List<String> relations();

    default void write(Path folder, Server server) throws IOException {
        Path models = Files.createDirectories(folder.resolve("models"));
        Files.writeString(folder.resolve("dbt_project.yml"), """
                name: bench
                version: "1.0.0"
                profile: bench
                flags:
                  send_anonymous_usage_stats: false
                """);
        Files.writeString(folder.resolve("profiles.yml"), """
                bench:
                  target: local
                  outputs:
                    local: {type: clickhouse, driver: http, host: %s, port: %d, user: "%s", password: "%s", schema: bench, threads: %d, use_lw_deletes: true}
                """.formatted(
                        Loopback.HOST,
                        server.engine().port(),
                        server.engine().user(),
                        server.engine().password(),
                        Server.THREADS));
        Files.writeString(
                models.resolve("sources.yml"),
                sources().keySet().stream()
                        .map(source -> "      - name: " + source + "\n")
                        .collect(Collectors.joining("", "version: 2\nsources:\n  - name: raw\n    tables:\n", "")));
        for (Map.Entry<String, String> model : files().entrySet()) {
            Files.writeString(file(folder, model.getKey()), model.getValue());
        }
    }

    static Path file(Path project, String model) {
        return project.resolve("models").resolve(model + ".sql");
    }
}
