package dev.lockstep.embedded;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.MetadataVersion;

/** A real one-node Kafka (KRaft) in this JVM, on free loopback ports. Its topics stay in one folder. */
public final class EmbeddedKafka implements AutoCloseable {
    private static final int NODE = 1;
    private static final String CONTROLLER = "CONTROLLER";

    /** Room for a record of 96 MiB, with its batch's overhead. */
    private static final int MESSAGE_BYTES = 100 << 20;

    private final KafkaRaftServer server;
    private final String bootstrapServers;

    private EmbeddedKafka(KafkaRaftServer server, String bootstrapServers) {
        this.server = server;
        this.bootstrapServers = bootstrapServers;
    }

    /** Returns when the broker takes requests. */
    public static EmbeddedKafka start(Path folder) throws IOException {
        return start(folder, Map.of());
    }

    /** With broker settings that replace Lockstep's own. With other listeners, the caller knows the address. */
    public static EmbeddedKafka start(Path folder, Map<String, String> overrides) throws IOException {
        Path data = PrivateFiles.folder(folder);
        if (!Files.exists(data.resolve("meta.properties"))) {
            format(data);
        }
        String broker;
        String controller;
        try (ServerSocket first = Loopback.reserve(0);
                ServerSocket second = Loopback.reserve(0)) {
            broker = Loopback.HOST + ":" + first.getLocalPort();
            controller = Loopback.HOST + ":" + second.getLocalPort();
        }
        Properties settings = settings(data, broker, controller);
        settings.putAll(overrides);
        KafkaRaftServer server = new KafkaRaftServer(KafkaConfig.fromProps(settings, false), Time.SYSTEM);
        server.startup();
        return new EmbeddedKafka(server, broker);
    }

    /** False after a crash. Ask before starting. */
    public static boolean stoppedCleanly(Path folder) {
        return Files.exists(folder.resolve(".kafka_cleanshutdown"));
    }

    public String bootstrapServers() {
        return bootstrapServers;
    }

    @Override
    public void close() {
        server.shutdown();
        server.awaitShutdown();
    }

    private static void format(Path data) throws IOException {
        try {
            new Formatter()
                    .setPrintStream(new PrintStream(OutputStream.nullOutputStream()))
                    .setNodeId(NODE)
                    .setClusterId(Uuid.randomUuid().toString())
                    .setDirectories(List.of(data.toString()))
                    .setMetadataLogDirectory(data.toString())
                    .setControllerListenerName(CONTROLLER)
                    .setReleaseVersion(MetadataVersion.LATEST_PRODUCTION)
                    .run();
        } catch (Exception e) {
            throw new IOException("cannot prepare " + data + " for Kafka: " + e.getMessage(), e);
        }
    }

    private static Properties settings(Path data, String broker, String controller) {
        Properties settings = new Properties();
        settings.put("process.roles", "broker,controller");
        settings.put("node.id", Integer.toString(NODE));
        // As a list, since a comma in the text would split the path.
        settings.put("log.dirs", List.of(data.toString()));
        settings.put("controller.quorum.voters", NODE + "@" + controller);
        settings.put("controller.listener.names", CONTROLLER);
        settings.put("listeners", "PLAINTEXT://" + broker + "," + CONTROLLER + "://" + controller);
        settings.put("advertised.listeners", "PLAINTEXT://" + broker);
        settings.put("auto.create.topics.enable", "false");
        // With no replica, only the disk can keep what has been acknowledged through a power cut.
        settings.put("log.flush.interval.messages", "1");
        settings.put("message.max.bytes", MESSAGE_BYTES);
        settings.put("replica.fetch.max.bytes", MESSAGE_BYTES);
        settings.put("socket.request.max.bytes", MESSAGE_BYTES + (1 << 20));

        settings.put("offsets.topic.replication.factor", "1");
        settings.put("offsets.topic.num.partitions", "1");
        settings.put("transaction.state.log.replication.factor", "1");
        settings.put("transaction.state.log.min.isr", "1");
        settings.put("transaction.state.log.num.partitions", "1");
        settings.put("group.initial.rebalance.delay.ms", "0");
        settings.put("log.cleaner.dedupe.buffer.size", "2097152");
        settings.put("num.network.threads", "2");
        settings.put("num.io.threads", "2");
        settings.put("background.threads", "2");

        // After a crash the old registration must lapse first. Heartbeats are much of what an idle broker costs.
        settings.put("broker.heartbeat.interval.ms", "1000");
        settings.put("broker.session.timeout.ms", "3000");
        settings.put("metadata.max.idle.interval.ms", "0");
        return settings;
    }
}
