package dev.lockstep.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** The embedded warehouses are large, so {@code libexec/engine} fetches each when it is first needed. */
public final class Engines {
    private Engines() {}

    /** Takes a warehouse's type, and gives its library or class path. A download's progress goes to standard error. */
    public static String fetch(String type) throws IOException {
        return fetch(Path.of(System.getProperty("lockstep.root", ".")), type, Map.of());
    }

    static String fetch(Path root, String type, Map<String, String> environment) throws IOException {
        ProcessBuilder script = new ProcessBuilder(
                        root.resolve("libexec/engine").toString(), type)
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        script.environment().putAll(environment);
        Process process = script.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
        if (process.onExit().join().exitValue() != 0) {
            throw new IOException("the embedded " + type + " is not available: "
                    + (output.isEmpty() ? "its download was stopped" : output)
                    + ". To use a server instead, replace `host: embedded` in profiles.yml with its address");
        }
        return output;
    }
}
