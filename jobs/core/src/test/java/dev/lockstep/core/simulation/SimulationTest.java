package dev.lockstep.core.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** {@code -Dsimulation.seeds=N} runs more seeds, and {@code -Dsimulation.first=SEED} starts at another. */
class SimulationTest {
    /** Seeds whose stories are too rare for the first thousand. */
    private static final long[] RARE = {37_495};

    /** For {@code src/test/guards/run}. */
    public static void main(String[] arguments) throws IOException {
        new SimulationTest().theInvariantsHoldUnderEverySeed();
    }

    @Test
    void theInvariantsHoldUnderEverySeed() throws IOException {
        long first = Long.getLong("simulation.first", 0);
        long seeds = Long.getLong("simulation.seeds", 1000);
        for (long seed : LongStream.concat(LongStream.range(first, first + seeds), LongStream.of(RARE))
                .toArray()) {
            Simulation simulation = new Simulation(seed);
            try {
                simulation.run();
            } catch (AssertionError | RuntimeException e) {
                Path story = Files.writeString(Path.of("target", "simulation.log"), simulation.story());
                throw new AssertionError("seed " + seed + " (its log is in " + story + "): " + e.getMessage(), e);
            }
        }
    }

    @Test
    void aSeedTellsTheSameStoryEachTime() {
        assertThat(story(7)).hasSizeGreaterThan(50).isEqualTo(story(7)).isNotEqualTo(story(8));
    }

    private static List<String> story(long seed) {
        // How long a step took is the one thing that comes from a real clock.
        return new Simulation(seed)
                .run().stream()
                        .map(record -> record.toString().replaceAll("\"millis\": \\d+", ""))
                        .toList();
    }
}
