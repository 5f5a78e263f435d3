package dev.lockstep.core.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** {@code -Dsimulation.seeds=N} runs more seeds, and {@code -Dsimulation.first=SEED} starts at another. */
class SimulationTest {

    /** For {@code src/test/guards/run}. */
    public static void main(String[] arguments) throws IOException {
        new SimulationTest().theInvariantsHoldUnderEverySeed();
        new SimulationTest().aCancelledRunHoldsUpNoOtherWhereverTheJobDies();
    }

    @Test
    void theInvariantsHoldUnderEverySeed() throws IOException {
        long first = Long.getLong("simulation.first", 0);
        long seeds = Long.getLong("simulation.seeds", 1000);
        for (long seed = first; seed < first + seeds; seed++) {
            Simulation simulation = new Simulation(seed);
            try {
                simulation.run();
            } catch (AssertionError | RuntimeException e) {
                Path story = Files.writeString(Path.of("target", "simulation.log"), simulation.story());
                throw new AssertionError("seed " + seed + " (its log is in " + story + "): " + e.getMessage(), e);
            }
        }
    }

    /** One of these moments is too short for random crashes to find. */
    @Test
    void aCancelledRunHoldsUpNoOtherWhereverTheJobDies() {
        for (int moves = 0; moves < 40; moves++) {
            new Simulation(0).runCancelled(moves);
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
