package dev.lockstep.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedKafkaTest {
    private static final int LARGEST = 96 << 20;

    @Test
    void theLargestRecordSurvivesAKillAndAChangeOfPorts(@TempDir Path folder) throws Exception {
        Path data = folder.resolve("one, two");
        Process doomed = new ProcessBuilder(
                        ChildJvm.java(),
                        "-XX:TieredStopAtLevel=1",
                        "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Writer.class.getName(),
                        data.toString())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try {
            assertThat(doomed.inputReader().readLine()).isEqualTo("written");
        } finally {
            doomed.destroyForcibly().waitFor();
        }

        try (EmbeddedKafka kafka = EmbeddedKafka.start(data);
                KafkaConsumer<byte[], byte[]> consumer = new KafkaConsumer<>(
                        Map.of("bootstrap.servers", kafka.bootstrapServers(), "auto.offset.reset", "earliest"),
                        new ByteArrayDeserializer(),
                        new ByteArrayDeserializer())) {
            consumer.assign(List.of(new TopicPartition("kept", 0)));
            List<Integer> sizes = new ArrayList<>();
            await().pollInSameThread().atMost(Duration.ofSeconds(120)).until(() -> {
                consumer.poll(Duration.ofSeconds(1)).forEach(record -> sizes.add(record.value().length));
                return !sizes.isEmpty();
            });
            assertThat(sizes).containsExactly(LARGEST);
        }
    }

    static final class Writer {
        public static void main(String[] arguments) throws Exception {
            String servers = EmbeddedKafka.start(Path.of(arguments[0])).bootstrapServers();
            Admin.create(Map.of("bootstrap.servers", servers))
                    .createTopics(List.of(new NewTopic("kept", 1, (short) 1)))
                    .all()
                    .get();
            new KafkaProducer<>(
                            Map.of(
                                    "bootstrap.servers",
                                    servers,
                                    "max.request.size",
                                    2 * LARGEST,
                                    "buffer.memory",
                                    2 * LARGEST),
                            new ByteArraySerializer(),
                            new ByteArraySerializer())
                    .send(new ProducerRecord<>("kept", new byte[LARGEST]))
                    .get();
            System.out.println("written");
            System.in.read();
            Runtime.getRuntime().halt(0);
        }
    }
}
