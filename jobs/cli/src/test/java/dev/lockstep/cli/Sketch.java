package dev.lockstep.cli;

import dev.lockstep.embedded.EmbeddedClickHouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A dbt project that a test writes. Its name is also its database's. As a command's argument, it is its folder. */
record Sketch(Path folder, String name) {
    static Sketch in(Path parent, String name) throws IOException {
        return new Sketch(parent.resolve(name), name)
                .file("dbt_project.yml", "name: %s\nprofile: %1$s\n".formatted(name))
                .output("host: embedded");
    }

    Sketch on(EmbeddedClickHouse server) throws IOException {
        return on(server.port(), server.user(), server.password());
    }

    Sketch on(int port, String user, String password) throws IOException {
        return output("host: 127.0.0.1, port: %d, user: %s, password: '%s'".formatted(port, user, password));
    }

    Sketch view(String model, String sql) throws IOException {
        return model(model, "materialized='view'", sql);
    }

    Sketch table(String model, String sql) throws IOException {
        return model(model, "materialized='table'", sql);
    }

    Sketch model(String model, String config, String sql) throws IOException {
        return file("models/" + model + ".sql", "{{ config(" + config + ") }}\n" + sql + "\n");
    }

    Sketch file(String path, String text) throws IOException {
        Files.createDirectories(folder.resolve(path).getParent());
        Files.writeString(folder.resolve(path), text);
        return this;
    }

    Sketch without(String model) throws IOException {
        Files.delete(folder.resolve("models/" + model + ".sql"));
        return this;
    }

    @Override
    public String toString() {
        return folder.toString();
    }

    private Sketch output(String address) throws IOException {
        return file("profiles.yml", """
                %s:
                  target: dev
                  outputs:
                    dev: {type: clickhouse, schema: %1$s, threads: 4, %s}
                """.formatted(name, address));
    }
}
