package dev.lockstep.examples;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lockstep.core.model.Config;
import dev.lockstep.core.warehouse.Profile;
import dev.lockstep.core.warehouse.Session;
import dev.lockstep.core.warehouse.Warehouse;
import dev.lockstep.embedded.EmbeddedClickHouse;
import dev.lockstep.embedded.EmbeddedFlink;
import dev.lockstep.embedded.EmbeddedKafka;
import dev.lockstep.embedded.Loopback;
import dev.lockstep.events.RelationName;
import dev.lockstep.pipeline.job.LockstepJob;
import dev.lockstep.pipeline.kafka.Topics;
import dev.lockstep.pipeline.profiles.TargetFiles;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Both examples, against the job on real Kafka, Flink and ClickHouse. */
class ClientsTest {
    @TempDir
    Path folder;

    @Test
    void theProducerDeploysAndTheConsumerAlerts() throws Exception {
        try (EmbeddedClickHouse clickHouse = EmbeddedClickHouse.start(folder.resolve("clickhouse"));
                EmbeddedKafka kafka = EmbeddedKafka.start(folder.resolve("kafka"));
                EmbeddedFlink flink = EmbeddedFlink.start(folder.resolve("flink"))) {
            Map<String, Object> settings = Map.of(
                    "type",
                    "clickhouse",
                    "host",
                    Loopback.HOST,
                    "port",
                    clickHouse.port(),
                    "user",
                    clickHouse.user(),
                    "password",
                    clickHouse.password());
            Profile profile = new Profile(new Config("profile", new ObjectMapper().valueToTree(settings)), Map.of());
            TargetFiles.write(folder.resolve("profiles"), profile.target(), profile);
            Topics topics = new Topics(kafka.bootstrapServers(), Map.of(), Topics.DEFAULT_PREFIX);
            topics.ensure();
            flink.run(environment -> LockstepJob.assemble(environment, topics, folder.resolve("profiles")));

            DeployView.deploy(
                    kafka.bootstrapServers(),
                    profile.target(),
                    new RelationName("", "shop", "good"),
                    "select 42 as answer");
            DeployView.deploy(
                    kafka.bootstrapServers(),
                    profile.target(),
                    new RelationName("", "shop", "bad"),
                    "select no_such_column");

            try (Alerts alerts = new Alerts(kafka.bootstrapServers());
                    Session session = Warehouse.of("clickhouse").open(profile)) {
                List<String> lines = Awaitility.await()
                        .pollInSameThread()
                        .atMost(Duration.ofSeconds(120))
                        .until(alerts::poll, polled -> !polled.isEmpty());
                assertThat(lines)
                        .singleElement()
                        .asString()
                        .startsWith("FAILED bad: ")
                        .contains("no_such_column");
                Awaitility.await()
                        .atMost(Duration.ofSeconds(120))
                        .ignoreExceptions()
                        .untilAsserted(() -> {
                            List<String> values = new ArrayList<>();
                            session.query("select answer from shop.good", header -> {}, values::addAll);
                            assertThat(values).containsExactly("42");
                        });
            }
        }
    }
}
