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
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.message.BinaryMessageDecoder;
import org.apache.avro.message.BinaryMessageEncoder;
import org.apache.avro.message.MissingSchemaException;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.specific.SpecificRecord;

/** Avro's single-object encoding of one kind of record. Safe for many threads. */
public final class Codec<T extends SpecificRecord> {
    public static final Codec<Request> REQUEST = new Codec<>(Request.getClassSchema());
    public static final Codec<CatalogChange> CATALOG_CHANGE = new Codec<>(CatalogChange.getClassSchema());
    public static final Codec<LogRecord> LOG = new Codec<>(LogRecord.getClassSchema());
    public static final Codec<Notice> NOTICE = new Codec<>(Notice.getClassSchema());
    public static final Codec<DeadLetter> DEAD_LETTER = new Codec<>(DeadLetter.getClassSchema());
    public static final Codec<Dispatch> DISPATCH = new Codec<>(Dispatch.getClassSchema());
    public static final Codec<StateEntry> STATE = new Codec<>(StateEntry.getClassSchema());

    private static final int HEADER_BYTES = 10;

    private final Schema schema;
    private final BinaryMessageEncoder<T> encoder;
    private final BinaryMessageDecoder<T> decoder;

    public Codec(Schema schema) {
        SpecificData model = SpecificData.getForSchema(schema);
        this.schema = schema;
        encoder = new BinaryMessageEncoder<>(model, schema);
        decoder = new BinaryMessageDecoder<>(model, schema);
    }

    public byte[] encode(T record) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            encoder.encode(record, bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    /** Throws {@link BadInput} for bytes that are not such a record. */
    public T decode(byte[] bytes) {
        try {
            return decoder.decode(bytes);
        } catch (IOException | RuntimeException e) {
            throw malformed(e);
        }
    }

    /** Decodes what others wrote. Avro allocates whatever length a record states, so the lengths are walked first. */
    public T decodeForeign(byte[] bytes) {
        try {
            BinaryDecoder walk = DecoderFactory.get().binaryDecoder(bytes, null);
            walk.skipFixed(HEADER_BYTES);
            GenericDatumReader.skip(schema, walk);
        } catch (IOException | RuntimeException e) {
            throw malformed(e);
        }
        return decode(bytes);
    }

    private BadInput malformed(Exception cause) {
        return new BadInput(
                "not a " + schema.getName() + " in Avro's single-object encoding"
                        + (cause instanceof MissingSchemaException
                                ? ": its schema is not one that Lockstep knows"
                                : ""),
                cause);
    }
}
