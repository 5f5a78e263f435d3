package dev.lockstep.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A tool, with a server and a copy of the project to itself. It times whole commands. */
final class Contender implements AutoCloseable {
    final Path project;
    final Server server;
    final Map<String, String> environment = new HashMap<>(Map.of("DO_NOT_TRACK", "1"));
    private final Path executable;
    private boolean up;

    Contender(Path executable, Path folder, Fixture fixture) throws IOException, InterruptedException {
        this.executable = executable.toAbsolutePath();
        project = folder.resolve("project");
        server = Server.start(folder.resolve("server"), fixture);
        fixture.write(project, server);
    }

    /** Starts Lockstep's pipeline, which stays until this is closed. */
    Timing up() throws Exception {
        up = true;
        return time("up");
    }

    Timing time(String... arguments) throws Exception {
        return time(executable, arguments);
    }

    Timing time(Path program, String... arguments) throws Exception {
        List<String> command = new ArrayList<>(List.of(program.toAbsolutePath().toString()));
        command.addAll(List.of(arguments));
        Path errors = project.resolveSibling("errors");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(project.toFile())
                .redirectOutput(output().toFile())
                .redirectError(errors.toFile());
        builder.environment().putAll(environment);
        Timing timing = server.time(() -> {
            int status = builder.start().waitFor();
            if (status != 0) {
                throw new IOException(command + " ended with " + status + "; see " + output() + " and " + errors);
            }
        });
        System.err.printf(
                Locale.ROOT, "%s %s: %.2f s%n", program.getFileName(), String.join(" ", arguments), timing.seconds());
        return timing;
    }

    /** The middle one of five runs, for a command that is over in seconds and can be repeated. */
    Timing median(Server.Work before, String... arguments) throws Exception {
        List<Timing> timings = new ArrayList<>();
        for (int run = 0; run < 5; run++) {
            before.run();
            timings.add(time(arguments));
        }
        timings.sort(Comparator.comparingDouble(Timing::seconds));
        return timings.get(2);
    }

    /** What the last command printed. */
    Path output() {
        return project.resolveSibling("output");
    }

    @Override
    public void close() throws IOException {
        try (server) {
            if (up) {
                time("down");
            }
        } catch (Exception e) {
            throw new IOException("the pipeline under " + project + " did not stop", e);
        }
    }
}
