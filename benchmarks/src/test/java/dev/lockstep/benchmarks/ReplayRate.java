package dev.lockstep.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.audit.LogFile;
import dev.lockstep.core.simulation.ToyWarehouse;
import dev.lockstep.core.testing.Deployments;
import dev.lockstep.core.testing.LocalPipeline;
import dev.lockstep.core.testing.Models;
import dev.lockstep.core.wire.LogEntry;
import dev.lockstep.events.LogRecord;
import dev.lockstep.events.ModelDefinition;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Times {@code replay} on a million records, with a small heap. It runs only by name: see docs/performance.md. */
class ReplayRate {
    private static final int RECORDS = 1_000_000;
    private static final int MODELS = 1791;

    @Test
    void measure(@TempDir Path folder) throws Exception {
        Path file = folder.resolve("log.avro");
        List<ModelDefinition> models = IntStream.range(0, MODELS)
                .mapToObj(index ->
                        Models.table("s" + index % 12 + ".m" + index, "1").build())
                .toList();
        List<LogRecord> log;
        try (LocalPipeline pipeline = new LocalPipeline(ToyWarehouse.PROFILE, new ToyWarehouse(new Random(1)));
                LogFile.Writer writer = new LogFile.Writer(file)) {
            do {
                pipeline.deploy(Deployments.run(models));
                log = pipeline.log();
            } while (log.size() < RECORDS);
            for (int offset = 0; offset < log.size(); offset++) {
                writer.add(new LogEntry(0, offset, log.get(offset)));
            }
            writer.finish();
        }

        Path output = folder.resolve("output");
        ProcessBuilder replay = new ProcessBuilder(
                        System.getProperty("lockstep.root") + "/bin/lockstep", "replay", "--from", file.toString())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile());
        replay.environment().put("LOCKSTEP_JAVA_OPTS", "-Xmx96m");
        long start = System.nanoTime();
        int status = replay.start().waitFor();
        double seconds = (System.nanoTime() - start) / 1e9;

        assertThat(Files.readString(output)).contains("m" + (MODELS - 1));
        assertThat(status).isZero();
        System.out.printf("%d records in %.1f s: %.0f a second%n", log.size(), seconds, log.size() / seconds);
    }
}
