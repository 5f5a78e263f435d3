package dev.lockstep.pipeline.kafka;

import dev.lockstep.core.admit.Deployment;
import dev.lockstep.core.report.Report;
import dev.lockstep.core.wire.LogEntry;
import dev.lockstep.embedded.EmbeddedKafka;
import dev.lockstep.events.Requester;
import dev.lockstep.pipeline.client.PipelineClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.awaitility.Awaitility;

/** One real broker for all tests in this JVM. Each test has topics of its own. */
public final class Broker {
    public static final Duration PATIENCE = Duration.ofSeconds(120);

    private static final AtomicInteger PREFIXES = new AtomicInteger();
    private static EmbeddedKafka kafka;

    private Broker() {}

    public static synchronized Topics newTopics() {
        try {
            if (kafka == null) {
                kafka = EmbeddedKafka.start(Files.createTempDirectory(Path.of("target"), "kafka"));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new Topics(kafka.bootstrapServers(), Map.of(), "test" + PREFIXES.incrementAndGet());
    }

    /** Topics under a fixed prefix, whose earlier namesakes are gone. */
    public static Topics emptied(String prefix) {
        Topics topics = new Topics(newTopics().bootstrap(), Map.of(), prefix);
        try (Admin admin = topics.admin()) {
            Supplier<List<String>> existing =
                    () -> Replies.await(admin.listTopics().names()).stream()
                            .filter(name -> name.startsWith(prefix + "."))
                            .toList();
            Replies.await(admin.deleteTopics(existing.get()).all());
            Awaitility.await().atMost(PATIENCE).until(() -> existing.get().isEmpty());
        }
        return topics;
    }

    public static void send(Topics topics, String topic, byte[]... values) {
        try (Producer<byte[], byte[]> producer = topics.producer()) {
            for (byte[] value : values) {
                Replies.await(producer.send(new ProducerRecord<>(topic, value)));
            }
        }
    }

    /** Reads a topic from its beginning until it has given at least that many records. */
    public static List<ConsumerRecord<byte[], byte[]>> read(Topics topics, String topic, int count) {
        List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
        try (KafkaConsumer<byte[], byte[]> consumer = topics.consumer()) {
            consumer.assign(consumer.partitionsFor(topic).stream()
                    .map(partition -> new TopicPartition(topic, partition.partition()))
                    .toList());
            Awaitility.await().pollInSameThread().atMost(PATIENCE).until(() -> {
                consumer.poll(Duration.ofMillis(100)).forEach(records::add);
                return records.size() >= count;
            });
        }
        return records;
    }

    public static List<LogEntry> log(Topics topics) {
        List<LogEntry> entries = new ArrayList<>();
        try (LogReader reader = new LogReader(topics)) {
            reader.readToEnd(entries::add);
        }
        return entries;
    }

    /** Waits for the end of a request, whenever it was sent. */
    public static Report await(Topics topics, String id) {
        Report report = new Report(id);
        try (PipelineClient client = new PipelineClient(topics)) {
            Awaitility.await()
                    .pollInSameThread()
                    .pollInterval(Duration.ofMillis(1))
                    .atMost(PATIENCE)
                    .until(() -> {
                        client.poll(Duration.ofMillis(100)).forEach(entry -> report.accept(entry.record()));
                        return report.ended();
                    });
        }
        return report;
    }

    public static String submit(Topics topics, String target, Deployment deployment) {
        try (PipelineClient client = new PipelineClient(topics)) {
            return client.submit(target, deployment, new Requester("tester", null, null))
                    .id();
        }
    }
}
