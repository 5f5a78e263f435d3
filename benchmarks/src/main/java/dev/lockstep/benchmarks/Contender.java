package dev.lockstep.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** A tool, with a server and a copy of the project to itself. It times whole commands. */
final class Contender implements AutoCloseable {
    final Path project;
    final Server server;
    private final Path executable;

    record Timing(double seconds, long statements) {}

    Contender(Path executable, Path folder, Workload workload) throws IOException, InterruptedException {
        this.executable = executable.toAbsolutePath();
        project = folder.resolve("project");
        server = Server.start(folder.resolve("server"), workload);
        workload.write(project, server);
    }

    Timing time(String... arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(executable.toString()));
        command.addAll(List.of(arguments));
        Path errors = project.resolveSibling("errors");
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(project.toFile())
                .redirectOutput(output().toFile())
                .redirectError(errors.toFile());
        builder.environment().put("DO_NOT_TRACK", "1");
        long before = server.statements();
        long start = System.nanoTime();
        int status = builder.start().waitFor();
        double seconds = (System.nanoTime() - start) / 1e9;
        if (status != 0) {
            throw new IOException(command + " ended with " + status + "; see " + output() + " and " + errors);
        }
        Timing timing = new Timing(seconds, server.statements() - before);
        System.err.printf(
                Locale.ROOT, "%s %s: %.1f s%n", executable.getFileName(), String.join(" ", arguments), seconds);
        return timing;
    }

    /** What the last command printed. */
    Path output() {
        return project.resolveSibling("output");
    }

    @Override
    public void close() {
        server.close();
    }
}
