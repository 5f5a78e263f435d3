package dev.lockstep.pipeline.job;

import dev.lockstep.core.admit.Deployment;
import dev.lockstep.core.report.Report;
import dev.lockstep.core.simulation.ToyWarehouse;
import dev.lockstep.core.testing.Models;
import dev.lockstep.embedded.EmbeddedFlink;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.pipeline.kafka.Broker;
import dev.lockstep.pipeline.kafka.Topics;
import dev.lockstep.pipeline.profiles.TargetFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Topics, a warehouse in memory and a folder, on which a test starts the job as often as it likes. */
abstract class RunningJob {
    static final ModelDefinition BASE = Models.table("one.base", "1").build();
    static final ModelDefinition EVENTS =
            Models.of("incremental", "two.events", "1").parents("one.base").build();

    @TempDir
    Path folder;

    Topics topics;
    final ToyWarehouse warehouse = new ToyWarehouse(new Random(1));

    @BeforeEach
    void prepare() throws IOException {
        ToyService.warehouse = warehouse;
        TargetFiles.write(folder.resolve("profiles"), ToyService.TARGET, ToyWarehouse.PROFILE);
        topics = newTopics();
        topics.ensure();
    }

    Topics newTopics() {
        return Broker.newTopics();
    }

    EmbeddedFlink start(int parallelism, Map<String, String> settings) throws Exception {
        Configuration configuration = Configuration.fromMap(settings);
        configuration.setString("parallelism.default", Integer.toString(parallelism));
        EmbeddedFlink flink = EmbeddedFlink.start(folder.resolve("flink"), configuration);
        flink.run(environment -> LockstepJob.assemble(environment, topics, folder.resolve("profiles")));
        return flink;
    }

    Report deploy(Deployment deployment) {
        return Broker.await(topics, Broker.submit(topics, ToyService.TARGET, deployment));
    }

    long count(Class<?> kind) {
        return Broker.log(topics).stream()
                .filter(entry -> kind.isInstance(entry.record().getBody()))
                .count();
    }
}
