package dev.lockstep.pipeline.kafka;

import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.model.Limits;
import java.io.IOException;
import java.io.Reader;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.provider.FileConfigProvider;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/**
 * The five topics of one pipeline, and how to reach them.
 *
 * @param properties Kafka client settings, such as those for TLS and SASL
 */
public record Topics(String bootstrap, Map<String, String> properties, String prefix) implements Serializable {
    public static final String DEFAULT_PREFIX = "lockstep";

    private static final String PROVIDERS = AbstractConfig.CONFIG_PROVIDERS_CONFIG;

    public Topics {
        properties = Map.copyOf(properties);
        if (!prefix.matches("[A-Za-z0-9._-]{1,200}")) {
            throw new BadInput(
                    "the topic prefix " + prefix + " may hold only letters, digits, dots, dashes and underscores");
        }
    }

    /** Takes the client settings from a properties file, if one is given. */
    public static Topics of(String bootstrap, @Nullable Path settings, String prefix) {
        Map<String, String> properties = new HashMap<>();
        if (settings != null) {
            try (Reader reader = Files.newBufferedReader(settings)) {
                Properties loaded = new Properties();
                loaded.load(reader);
                loaded.stringPropertyNames().forEach(key -> properties.put(key, loaded.getProperty(key)));
            } catch (IOException | IllegalArgumentException e) {
                throw new BadInput("cannot read the Kafka settings in " + settings + ": " + e, e);
            }
        }
        return new Topics(bootstrap, properties, prefix);
    }

    /**
     * For a job graph, which Flink stores: each setting from the file becomes a reference to it, which Kafka's clients
     * follow in the process that needs the value.
     */
    public Topics referringTo(Path file) {
        Map<String, String> references = new HashMap<>(properties);
        references.replaceAll((key, value) -> key.startsWith(PROVIDERS) || value.contains("${")
                ? value
                : "${lockstep:" + file.toAbsolutePath() + ":" + key + "}");
        references.merge(PROVIDERS, "lockstep", (theirs, ours) -> theirs + "," + ours);
        references.put(PROVIDERS + ".lockstep.class", FileConfigProvider.class.getName());
        return new Topics(bootstrap, references, prefix);
    }

    /** The settings with their references followed, for those that Lockstep reads itself. */
    public Map<String, String> resolved() {
        return new AbstractConfig(new ConfigDef(), properties, false).originalsStrings();
    }

    public String modelConfig() {
        return prefix + ".model-config";
    }

    public String catalogChange() {
        return prefix + ".catalog-change";
    }

    public String log() {
        return prefix + ".log";
    }

    public String changesets() {
        return prefix + ".changesets";
    }

    public String deadLetter() {
        return prefix + ".dead-letter";
    }

    /** Creates the topics that are missing, and throws {@link BadInput} for one that would break a guarantee. */
    public void ensure() {
        new TopicSetup(this).run();
    }

    /** A record is acknowledged by all replicas, and a retry neither repeats nor reorders it. */
    public Producer<byte[], byte[]> producer() {
        // With one request in flight, records gather into batches under load.
        Properties settings = settings(Map.of(
                "linger.ms",
                Long.toString(Pacer.LONGEST.toMillis()),
                "batch.size",
                "262144",
                "max.in.flight.requests.per.connection",
                "1",
                "compression.type",
                "lz4"));
        settings.setProperty("acks", "all");
        settings.setProperty("enable.idempotence", "true");
        settings.setProperty("max.request.size", Integer.toString(Limits.RECORD_BYTES));
        settings.setProperty("buffer.memory", Long.toString(2L * Limits.RECORD_BYTES));
        return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    }

    /** In no group, and so with no committed offsets. */
    public KafkaConsumer<byte[], byte[]> consumer() {
        Properties settings = consumerSettings();
        settings.remove("group.id");
        // A request that waits at the broker holds up the next one.
        settings.putIfAbsent("fetch.max.wait.ms", "50");

        return new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    public Properties consumerSettings() {
        Properties settings = settings(Map.of("isolation.level", "read_committed", "max.poll.records", "2000"));
        settings.setProperty("enable.auto.commit", "false");
        settings.setProperty("allow.auto.create.topics", "false");
        settings.setProperty("auto.offset.reset", "earliest");
        return settings;
    }

    public Admin admin() {
        return Admin.create(settings(Map.of("default.api.timeout.ms", "30000", "request.timeout.ms", "15000")));
    }

    /** The settings may hold a password. */
    @Override
    public String toString() {
        return prefix + ".* at " + bootstrap;
    }

    private Properties settings(Map<String, String> defaults) {
        Properties settings = new Properties();
        settings.setProperty("enable.metrics.push", "false");
        settings.putAll(defaults);
        settings.putAll(properties);
        settings.setProperty("bootstrap.servers", bootstrap);
        return settings;
    }
}
