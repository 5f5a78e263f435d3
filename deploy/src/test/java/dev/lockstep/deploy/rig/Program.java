package dev.lockstep.deploy.rig;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Stream;

/** Runs programs to their end, in one folder and with some variables set. */
public record Program(Path folder, Map<String, String> environment) {
    /** Both streams are in {@code output}. */
    public record Ended(int code, String output) {
        public String exits(int expected) {
            assertThat(code).as("the exit code after:%n%s", output).isEqualTo(expected);
            return output;
        }
    }

    public Ended lockstep(Object... words) throws IOException {
        return run(Stream.concat(Stream.of(Shipped.ROOT.resolve("bin/lockstep")), Arrays.stream(words))
                .toArray());
    }

    public Ended run(Object... words) throws IOException {
        Path output = Files.createTempFile("lockstep", ".out");
        ProcessBuilder builder = new ProcessBuilder(
                        Arrays.stream(words).map(Object::toString).toList())
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile());
        builder.environment().putAll(environment);
        Process process = builder.start();
        try {
            Waiting.await("the end of " + builder.command()).until(() -> !process.isAlive());
            return new Ended(process.exitValue(), Files.readString(output));
        } finally {
            process.destroyForcibly();
            Files.delete(output);
        }
    }
}
