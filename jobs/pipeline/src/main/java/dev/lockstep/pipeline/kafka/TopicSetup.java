package dev.lockstep.pipeline.kafka;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.model.Limits;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.TopicExistsException;

/** Creates missing topics, and refuses those on which requests would lose their order or the log its past. */
final class TopicSetup {
    private static final int CHANGESET_PARTITIONS = 4;

    private static final String REMEDY =
            ". Restore the topic, or start a new log under another prefix (or in a new --home): the marks in the warehouse let it carry on";

    private final Topics topics;

    TopicSetup(Topics topics) {
        this.topics = topics;
    }

    void run() {
        try (Admin admin = topics.admin()) {
            Set<String> existing = Replies.await(admin.listTopics().names());
            checkLogIsThere(admin, existing);
            create(admin, existing);
            if (existing.contains(topics.modelConfig())) {
                checkRequests(admin);
            }
            Stream.of(topics.log(), topics.changesets(), topics.deadLetter())
                    .filter(existing::contains)
                    .forEach(name -> checkRecordSize(admin, name));
            if (existing.contains(topics.log())) {
                checkLog(admin);
            }
        } catch (KafkaException e) {
            throw Replies.explain(topics, e);
        }
    }

    /** With a new log, every request that Kafka still holds would be carried out again. A notice proves an old one. */
    private void checkLogIsThere(Admin admin, Set<String> existing) {
        if (existing.contains(topics.changesets())
                && written(admin, topics.changesets())
                && !(existing.contains(topics.log()) && written(admin, topics.log()))) {
            throw new BadInput(topics.log() + " is missing or empty, though this pipeline has run" + REMEDY);
        }
    }

    private static boolean written(Admin admin, String name) {
        Map<TopicPartition, OffsetSpec> ends = new HashMap<>();
        for (int partition = partitions(admin, name) - 1; partition >= 0; partition--) {
            ends.put(new TopicPartition(name, partition), OffsetSpec.latest());
        }
        return Replies.await(admin.listOffsets(ends).all()).values().stream().anyMatch(end -> end.offset() > 0);
    }

    private static int partitions(Admin admin, String name) {
        return Replies.await(admin.describeTopics(List.of(name)).allTopicNames()).values().stream()
                .mapToInt(topic -> topic.partitions().size())
                .sum();
    }

    private void create(Admin admin, Set<String> existing) {
        Map<String, String> forever = Map.of("retention.ms", "-1", "retention.bytes", "-1");
        List<NewTopic> missing = Stream.of(
                        topic(topics.modelConfig(), 1, Map.of()),
                        topic(topics.catalogChange(), 1, Map.of()),
                        topic(topics.log(), 1, forever),
                        topic(topics.changesets(), CHANGESET_PARTITIONS, Map.of()),
                        topic(topics.deadLetter(), 1, Map.of()))
                .filter(topic -> !existing.contains(topic.name()))
                .toList();
        if (missing.isEmpty()) {
            return;
        }
        try {
            Replies.await(admin.createTopics(missing).all());
        } catch (TopicExistsException e) {
            // Another starter was faster, and made them alike.
        }
    }

    private static NewTopic topic(String name, int partitions, Map<String, String> special) {
        Map<String, String> settings = new HashMap<>(special);
        settings.put("cleanup.policy", "delete");
        settings.put("max.message.bytes", Integer.toString(Limits.RECORD_BYTES));
        return new NewTopic(name, Optional.of(partitions), Optional.empty()).configs(settings);
    }

    private void checkRequests(Admin admin) {
        String name = topics.modelConfig();
        int partitions = partitions(admin, name);
        if (partitions != 1) {
            throw new BadInput(name + " has " + partitions + " partitions, so requests would have no single order."
                    + " Delete the topic and let the job create it again; the log keeps all that was admitted");
        }
    }

    /** A record that its topic will not take would stop the job again at each restart. */
    private void checkRecordSize(Admin admin, String name) {
        String limit = config(admin, name).get("max.message.bytes").value();
        if (Integer.parseInt(limit) < Limits.RECORD_BYTES) {
            throw misconfigured(
                    name,
                    "max.message.bytes",
                    limit,
                    Integer.toString(Limits.RECORD_BYTES),
                    "refuse a large model's records");
        }
    }

    private static Config config(Admin admin, String name) {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, name);
        return requireNonNull(
                Replies.await(admin.describeConfigs(List.of(resource)).all()).get(resource));
    }

    private BadInput misconfigured(String name, String key, String found, String wanted, String harm) {
        return new BadInput(name + " has " + key + "=" + found + ", so Kafka would " + harm
                + ". Mend it with: kafka-configs --bootstrap-server " + topics.bootstrap() + " --alter --topic " + name
                + " --add-config " + key + "=" + wanted);
    }

    private void checkLog(Admin admin) {
        String name = topics.log();
        Config config = config(admin, name);
        Map<String, String> required =
                new TreeMap<>(Map.of("cleanup.policy", "delete", "retention.ms", "-1", "retention.bytes", "-1"));
        required.forEach((key, value) -> {
            if (!value.equals(config.get(key).value())) {
                throw misconfigured(name, key, config.get(key).value(), value, "remove history from it");
            }
        });

        try (LogReader reader = new LogReader(topics)) {
            if (reader.truncated()) {
                throw new BadInput(name + " has lost its beginning" + REMEDY);
            }
            reader.writtenWith().filter(count -> count != reader.partitions()).ifPresent(count -> {
                throw new BadInput(name + " has " + reader.partitions() + " partitions and was written with " + count
                        + ", so a target's records would lose their order" + REMEDY);
            });
        }
    }
}
