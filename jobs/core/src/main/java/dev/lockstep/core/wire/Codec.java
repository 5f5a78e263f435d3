package dev.lockstep.core.wire;

import dev.lockstep.core.model.BadInput;
import dev.lockstep.dispatch.Dispatch;
import dev.lockstep.events.CatalogChange;
import dev.lockstep.events.DeadLetter;
import dev.lockstep.events.LogRecord;
import dev.lockstep.events.Notice;
import dev.lockstep.events.Request;
import dev.lockstep.state.StateEntry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.message.BinaryMessageEncoder;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.specific.SpecificDatumReader;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/**
 * Avro's single-object encoding of one kind of record: two marker bytes, the schema's fingerprint, and the body. It
 * reads each released version of the schema. Safe for many threads.
 */
public final class Codec<T extends SpecificRecord> {
    public static final int HEADER_BYTES = 10;

    public static final Codec<Request> REQUEST = new Codec<>(Request::getClassSchema);
    public static final Codec<CatalogChange> CATALOG_CHANGE = new Codec<>(CatalogChange::getClassSchema);
    public static final Codec<LogRecord> LOG = new Codec<>(LogRecord::getClassSchema);
    public static final Codec<Notice> NOTICE = new Codec<>(Notice::getClassSchema);
    public static final Codec<DeadLetter> DEAD_LETTER = new Codec<>(DeadLetter::getClassSchema);
    public static final Codec<Dispatch> DISPATCH = new Codec<>(Dispatch::getClassSchema);
    public static final Codec<StateEntry> STATE = new Codec<>(StateEntry::getClassSchema);

    private static final short MARKER = 0x01C3;

    private final Supplier<Schema> schema;
    private final Map<Long, SpecificDatumReader<T>> readers = new ConcurrentHashMap<>();
    private volatile @Nullable BinaryMessageEncoder<T> encoder;

    /** A schema is parsed only when it is needed, since that is a good part of a command's start. */
    public Codec(Supplier<Schema> schema) {
        this.schema = schema;
    }

    public static boolean isFramed(byte[] bytes) {
        return bytes.length >= HEADER_BYTES && header(bytes).getShort() == MARKER;
    }

    public Schema schema() {
        return schema.get();
    }

    /** Makes it read records written with another version of its schema, and returns their header. */
    public byte[] learn(Schema writer) {
        long fingerprint = Formats.fingerprint(writer);
        readers.computeIfAbsent(
                fingerprint, key -> new SpecificDatumReader<>(writer, schema(), SpecificData.getForSchema(schema())));
        return header(new byte[HEADER_BYTES])
                .putShort(MARKER)
                .putLong(fingerprint)
                .array();
    }

    public byte[] encode(T record) {
        BinaryMessageEncoder<T> current = encoder;
        if (current == null) {
            current = new BinaryMessageEncoder<>(SpecificData.getForSchema(schema()), schema());
            encoder = current;
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(256);
        try {
            current.encode(record, bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    /** Throws {@link BadInput} for bytes that are not such a record. */
    public T decode(byte[] bytes) {
        SpecificDatumReader<T> reader = reader(bytes);
        try {
            return reader.read(null, body(bytes));
        } catch (IOException | RuntimeException e) {
            throw malformed("it does not follow its schema", e);
        }
    }

    /** Decodes what others wrote. Avro allocates whatever length a record states, so the lengths are walked first. */
    public T decodeForeign(byte[] bytes) {
        Schema writer = reader(bytes).getSchema();
        try {
            GenericDatumReader.skip(writer, body(bytes));
        } catch (IOException | RuntimeException | StackOverflowError e) {
            throw malformed("it does not follow its schema", e);
        }
        return decode(bytes);
    }

    private SpecificDatumReader<T> reader(byte[] bytes) {
        if (!isFramed(bytes)) {
            throw malformed("it has no such header", null);
        }
        long fingerprint = header(bytes).getLong(2);
        if (!readers.containsKey(fingerprint)) {
            learn(schema());
        }
        if (!readers.containsKey(fingerprint)) {
            Formats.released(schema()).forEach(this::learn);
        }
        return Optional.ofNullable(readers.get(fingerprint))
                .orElseThrow(() -> malformed("its schema is not one that Lockstep knows", null));
    }

    private BadInput malformed(String why, @Nullable Throwable cause) {
        String message = "not a " + schema().getName() + " in Avro's single-object encoding: " + why;
        return cause == null ? new BadInput(message) : new BadInput(message, cause);
    }

    private static ByteBuffer header(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    private static BinaryDecoder body(byte[] bytes) {
        return DecoderFactory.get().binaryDecoder(bytes, HEADER_BYTES, bytes.length - HEADER_BYTES, null);
    }
}
