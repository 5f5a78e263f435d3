package dev.lockstep.pipeline.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.model.Limits;
import dev.lockstep.events.Delayed;
import dev.lockstep.events.LogRecord;
import dev.lockstep.pipeline.client.PipelineClient;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopicSetupTest {
    private final Topics topics = Broker.newTopics();

    @Test
    void createsTopicsThatPassItsOwnChecks() {
        topics.ensure();
        writeToLog();
        topics.ensure();

        try (Admin admin = topics.admin()) {
            assertThat(Replies.await(admin.listTopics().names()))
                    .contains(
                            topics.modelConfig(),
                            topics.catalogChange(),
                            topics.log(),
                            topics.changesets(),
                            topics.deadLetter());
        }
    }

    @Test
    void refusesRequestsInSeveralPartitions() {
        create(new NewTopic(topics.modelConfig(), 2, (short) 1));
        assertRefused("has 2 partitions", "Delete the topic");
    }

    @ParameterizedTest
    @CsvSource({
        "cleanup.policy,compact,delete",
        "retention.ms,86400000,-1",
        "retention.bytes,1000000,-1",
        "max.message.bytes,1000000,100663296"
    })
    void refusesALogThatWouldLoseRecords(String key, String value, String mended) {
        Map<String, String> settings =
                new HashMap<>(Map.of("retention.ms", "-1", "max.message.bytes", "" + Limits.RECORD_BYTES));
        settings.put(key, value);
        create(new NewTopic(topics.log(), 1, (short) 1).configs(settings));
        assertRefused(key + "=" + value, "--add-config " + key + "=" + mended);
    }

    @Test
    void refusesALogWithoutItsBeginning() {
        topics.ensure();
        writeToLog();
        try (Admin admin = topics.admin()) {
            Replies.await(
                    admin.deleteRecords(Map.of(new TopicPartition(topics.log(), 0), RecordsToDelete.beforeOffset(1)))
                            .all());
        }
        assertRefused("has lost its beginning", "another prefix");
    }

    @Test
    void refusesToReplaceALogThatWasDeleted() {
        topics.ensure();
        writeToLog();
        Broker.send(topics, topics.changesets(), new byte[1]);
        topics.ensure();
        try (Admin admin = topics.admin()) {
            Replies.await(admin.deleteTopics(List.of(topics.log())).all());
            Awaitility.await()
                    .atMost(Broker.PATIENCE)
                    .until(() -> !Replies.await(admin.listTopics().names()).contains(topics.log()));
        }

        assertRefused("is missing or empty, though this pipeline has run");
        create(new NewTopic(topics.log(), 1, (short) 1));
        assertRefused("is missing or empty, though this pipeline has run");
    }

    @Test
    void refusesALogWhosePartitionCountHasChanged() {
        topics.ensure();
        writeToLog();
        try (Admin admin = topics.admin()) {
            Replies.await(admin.createPartitions(Map.of(topics.log(), NewPartitions.increaseTo(3)))
                    .all());
        }
        assertRefused("has 3 partitions and was written with 1");
    }

    @Test
    void aClientSaysWhenTheJobHasNeverRun() {
        assertThatThrownBy(() -> new PipelineClient(topics))
                .isInstanceOf(BadInput.class)
                .hasMessageContaining("has no topic " + topics.log());
    }

    private void create(NewTopic topic) {
        try (Admin admin = topics.admin()) {
            Replies.await(admin.createTopics(List.of(topic)).all());
        }
    }

    private void writeToLog() {
        try (LogWriter writer = new LogWriter(topics)) {
            Replies.await(writer.log(
                    new LogRecord("toy://memory", Instant.now(), null, new Delayed("")), (place, failure) -> {}));
        }
    }

    /** The broker learns of a change a moment after the controller has acknowledged it. */
    private void assertRefused(String... words) {
        Awaitility.await()
                .atMost(Broker.PATIENCE)
                .untilAsserted(() -> assertThatThrownBy(topics::ensure)
                        .isInstanceOf(BadInput.class)
                        .hasMessageContainingAll(words));
    }
}
