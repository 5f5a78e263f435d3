package dev.lockstep.pipeline.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.report.Report;
import dev.lockstep.core.testing.Deployments;
import dev.lockstep.core.testing.Models;
import dev.lockstep.core.wire.Codec;
import dev.lockstep.core.wire.Formats;
import dev.lockstep.embedded.EmbeddedFlink;
import dev.lockstep.embedded.PrivateFiles;
import dev.lockstep.events.DeploymentOutcome;
import dev.lockstep.events.Published;
import dev.lockstep.pipeline.kafka.Broker;
import dev.lockstep.pipeline.kafka.Topics;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

/**
 * Records the schemas, a log and a savepoint of the last format in {@link Formats#RELEASES}. It runs only by name:
 * {@code mvn -pl jobs/pipeline -am test -Dtest=ReleaseRecorder}.
 */
class ReleaseRecorder extends RunningJob {
    /** A savepoint names its topics. */
    static final String PREFIX = "released";

    @Test
    void record() throws Exception {
        String release = Formats.RELEASES.get(Formats.RELEASES.size() - 1);
        Path schemas =
                Files.createDirectories(Path.of(System.getProperty("lockstep.root"), "schemas", "released", release));
        for (Codec<?> codec : ReleasedFormatsTest.STORED) {
            Files.writeString(schemas.resolve(codec.schema().getName() + ".avsc"), codec.schema() + "\n");
        }
        Path fixtures = ReleasedFormatsTest.fixtures(release);
        PrivateFiles.delete(fixtures);
        try (EmbeddedFlink flink = start(1, Map.of())) {
            deploy(Deployments.apply(BASE, EVENTS));
            Report held = deploy(Deployments.apply(
                    Models.table("one.base", "2").config("precious", true).build(), EVENTS));
            assertThat(held.result().getOutcome()).isEqualTo(DeploymentOutcome.HELD);
            Awaitility.await().atMost(Broker.PATIENCE).until(() -> count(Published.class) == 6);
            // The state is small enough to stand in the metadata file.
            Files.copy(
                    flink.savepoint(folder).resolve("_metadata"),
                    Files.createDirectories(fixtures.resolve("savepoint")).resolve("_metadata"));
        }
        for (String topic : List.of("log", "model-config")) {
            Files.write(
                    fixtures.resolve(topic + ".base64"),
                    Broker.read(topics, PREFIX + "." + topic, 1).stream()
                            .map(record -> Base64.getEncoder().encodeToString(record.value()))
                            .toList());
        }
    }

    @Override
    Topics newTopics() {
        return Broker.emptied(PREFIX);
    }
}
