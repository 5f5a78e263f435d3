package dev.lockstep.pipeline.kafka;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.wire.Codec;
import dev.lockstep.events.LogRecord;
import dev.lockstep.events.Notice;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.Schema;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * How records stand in Kafka: in Avro's single-object encoding, or with a schema registry in Confluent's wire format.
 * The two differ only in their header, and reading takes both, so a registry can be added to a pipeline that has a log.
 */
public final class Framing {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final int CONFLUENT_HEADER = 5;

    private final @Nullable SchemaRegistry registry;
    private final boolean jsonNotices;
    private final Map<String, byte[]> headersByTopic = new ConcurrentHashMap<>();
    private final Map<List<Object>, byte[]> headersById = new ConcurrentHashMap<>();

    public Framing(Topics topics) {
        Map<String, String> settings = topics.resolved();
        String url = settings.get("schema.registry.url");
        registry = url == null ? null : new SchemaRegistry(url, settings.get("basic.auth.user.info"));
        String format = settings.getOrDefault("lockstep.changesets.format", "avro");
        if (!format.equals("avro") && !format.equals("json")) {
            throw new BadInput("lockstep.changesets.format must be avro or json");
        }
        jsonNotices = format.equals("json");
    }

    /** Takes a value in single-object encoding. */
    public byte[] outgoing(String topic, Codec<?> codec, byte[] value) {
        SchemaRegistry ids = registry;
        if (ids == null) {
            return value;
        }
        byte[] header = headersByTopic.computeIfAbsent(
                topic,
                name -> ByteBuffer.allocate(CONFLUENT_HEADER)
                        .putInt(1, ids.id(name, codec.schema()))
                        .array());
        return join(header, value, Codec.HEADER_BYTES);
    }

    /** Gives a value in single-object encoding. One that cannot be turned into it is left for the codec to refuse. */
    public byte[] incoming(Codec<?> codec, byte[] value) {
        SchemaRegistry schemas = registry;
        if (schemas == null || !isConfluent(value)) {
            return value;
        }
        int id = ByteBuffer.wrap(value).getInt(1);
        byte[] header = headersById.computeIfAbsent(
                List.of(codec, id),
                key -> schemas.schema(id)
                        .filter(writer -> isVersionOf(codec.schema(), writer))
                        .map(codec::learn)
                        .orElse(null));
        return header == null ? value : join(header, value, CONFLUENT_HEADER);
    }

    /** Empty for bytes with neither header. One with a header that cannot be read is an error: it may be history. */
    public Optional<LogRecord> logRecord(byte[] value) {
        if (registry == null && isConfluent(value)) {
            throw new KafkaException(
                    "the log is in Confluent's wire format; set schema.registry.url in the Kafka settings");
        }
        try {
            return Optional.of(Codec.LOG.decodeForeign(incoming(Codec.LOG, value)));
        } catch (BadInput e) {
            if (isConfluent(value) || Codec.isFramed(value)) {
                throw new KafkaException(
                        "the log holds a record that this version of Lockstep cannot read: " + e.getMessage());
            }
            return Optional.empty();
        }
    }

    byte[] notice(String topic, Notice notice) {
        if (!jsonNotices) {
            return outgoing(topic, Codec.NOTICE, Codec.NOTICE.encode(notice));
        }
        try {
            // Avro's own JSON encoding wraps each optional value in its type's name, which tools such as jq stumble
            // over.
            ObjectNode plain = (ObjectNode) JSON.readTree(notice.toString());
            return JSON.writeValueAsBytes(
                    plain.put("type", notice.getBody().getClass().getSimpleName()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static boolean isVersionOf(Schema ours, Schema writer) {
        return writer.getFullName().equals(ours.getFullName());
    }

    private static boolean isConfluent(byte[] value) {
        return value.length >= CONFLUENT_HEADER && value[0] == 0;
    }

    private static byte[] join(byte[] header, byte[] value, int from) {
        return ByteBuffer.allocate(header.length + value.length - from)
                .put(header)
                .put(value, from, value.length - from)
                .array();
    }
}
