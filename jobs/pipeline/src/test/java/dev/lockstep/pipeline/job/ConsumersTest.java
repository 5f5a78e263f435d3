package dev.lockstep.pipeline.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.testing.Deployments;
import dev.lockstep.embedded.EmbeddedFlink;
import dev.lockstep.embedded.PrivateFiles;
import dev.lockstep.pipeline.client.PipelineClient;
import dev.lockstep.pipeline.kafka.Broker;
import dev.lockstep.pipeline.kafka.Topics;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

/** What other programs see of the topics. */
class ConsumersTest extends RunningJob {
    @Test
    void aRegistryCanBeAddedToAPipelineThatHasALog() throws Exception {
        Topics plain = topics;
        try (EmbeddedFlink flink = start(1, Map.of())) {
            deploy(Deployments.apply(BASE));
        }
        PrivateFiles.delete(folder.resolve("flink"));
        try (FakeServices services = new FakeServices()) {
            topics = new Topics(plain.bootstrap(), Map.of("schema.registry.url", services.url()), plain.prefix());
            byte[] unknownId = {0, 0, 0, 9, 9, 1, 2, 3};
            try (EmbeddedFlink flink = start(1, Map.of())) {
                Broker.send(topics, topics.modelConfig(), unknownId);
                assertThat(deploy(Deployments.apply(BASE, EVENTS)).result().getCounts())
                        .isEqualTo(Map.of("unchanged", 1, "created", 1));

                List<ConsumerRecord<byte[], byte[]>> notices = Broker.read(topics, topics.changesets(), 4);
                byte[] created = notices.stream()
                        .filter(record -> new String(record.key(), UTF_8).equals("two"))
                        .findFirst()
                        .orElseThrow()
                        .value();
                assertThat(((GenericRecord) asConfluent(created, services).get("body")).get("outcome"))
                        .hasToString("CREATED");
                GenericRecord letter = asConfluent(
                        Broker.read(topics, topics.deadLetter(), 1).get(0).value(), services);
                assertThat(letter.get("value")).isEqualTo(ByteBuffer.wrap(unknownId));
            }
            assertThat(services.subjects)
                    .containsExactlyInAnyOrder(
                            Stream.of(topics.modelConfig(), topics.log(), topics.changesets(), topics.deadLetter())
                                    .map(topic -> topic + "-value")
                                    .toArray(String[]::new));
        }
        try (PipelineClient client = new PipelineClient(plain)) {
            assertThatThrownBy(() -> client.readToEnd(entry -> {}))
                    .isInstanceOf(BadInput.class)
                    .hasMessageContaining("set schema.registry.url");
        }
    }

    @Test
    void noticesComeAsPlainJsonAndAsOpenLineageEvents() throws Exception {
        try (FakeServices services = new FakeServices()) {
            topics = new Topics(
                    topics.bootstrap(),
                    Map.of("lockstep.changesets.format", "json", "lockstep.openlineage.url", services.url()),
                    topics.prefix());
            try (EmbeddedFlink flink = start(1, Map.of())) {
                deploy(Deployments.apply(BASE, EVENTS));

                byte[] value = Broker.read(topics, topics.changesets(), 3).stream()
                        .filter(record -> new String(record.key(), UTF_8).equals("two"))
                        .findFirst()
                        .orElseThrow()
                        .value();
                JsonNode notice = new ObjectMapper().readTree(value);
                assertThat(Stream.of(
                                        "/type",
                                        "/requester/user",
                                        "/body/outcome",
                                        "/body/relation/name",
                                        "/definition/materialized")
                                .map(path -> notice.at(path).asText()))
                        .containsExactly("ModelResult", "tester", "CREATED", "events", "incremental");
                assertThat(Instant.parse(notice.get("at").asText())).isBefore(Instant.now());

                Awaitility.await().atMost(Broker.PATIENCE).until(() -> services.lineage.size() == 4);
                assertThat(Stream.of(
                                        "/eventType",
                                        "/job/name",
                                        "/inputs/0/name",
                                        "/outputs/0/name",
                                        "/outputs/0/namespace")
                                .map(path -> services.lineage.get(3).at(path).asText()))
                        .containsExactly("COMPLETE", "test.events", "one.base", "two.events", ToyService.TARGET);
            }
        }
    }

    /** Decodes as any registry-aware tool does, with none of Lockstep's classes. */
    private static GenericRecord asConfluent(byte[] value, FakeServices services) throws IOException {
        assertThat(value[0]).isZero();
        Schema schema = new Schema.Parser()
                .parse(services.schemas.get(ByteBuffer.wrap(value).getInt(1) - 1));
        return new GenericDatumReader<GenericRecord>(schema)
                .read(null, DecoderFactory.get().binaryDecoder(value, 5, value.length - 5, null));
    }
}
