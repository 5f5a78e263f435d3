package dev.lockstep.core.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.report.Report;
import dev.lockstep.core.testing.Deployments;
import dev.lockstep.core.testing.Models;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.Observed;
import dev.lockstep.events.Requester;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** An inspection can cost as much as the catalog is large, so their number must not grow with the models. */
class LongDeploymentTest {
    @Test
    void inspectionsGrowWithTheTimeAndNotWithTheModels() {
        Random random = new Random(1);
        World world = new World(random);
        SimulatedJob job = new SimulatedJob(world, SimulatedJob.Checkpoint.NONE, 0);
        List<ModelDefinition> chain = IntStream.range(0, 400)
                .mapToObj(model -> Models.table("s.m" + model, "1")
                        .parents("s.m" + (model - 1))
                        .build())
                .toList();
        Deployments.apply(chain)
                .records("d", World.TARGET, new Requester("", null, null))
                .forEach(world::send);
        Instant start = world.now();

        while (job.move(random)) {
            world.pass(Duration.ofMillis(10));
        }

        Report report = new Report("d");
        world.log.forEach(report::accept);
        long seconds = Duration.between(start, world.now()).toSeconds();
        assertThat(report.result().getCounts()).isEqualTo(Map.of("created", 400));
        assertThat(seconds).isGreaterThan(90);
        assertThat(world.log.stream()
                        .filter(record -> record.getBody() instanceof Observed)
                        .count())
                .isLessThan(seconds / 3);
    }
}
