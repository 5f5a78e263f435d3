package dev.lockstep.cli.audit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.model.Hashes;
import dev.lockstep.core.wire.LogEntry;
import dev.lockstep.events.LogRecord;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.function.Consumer;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.specific.SpecificDatumReader;
import org.apache.avro.specific.SpecificDatumWriter;
import org.jspecify.annotations.Nullable;

/**
 * A log as an Avro container file. Each row ends with a SHA-256 over the digest before it and its own bytes, and a row
 * with no record closes the file. So a change shows at the row where it begins, and the last digest stands for them all.
 */
public final class LogFile {
    private static final int DIGEST_BYTES = 32;
    private static final Schema ROW = SchemaBuilder.record("dev.lockstep.export.Row")
            .fields()
            .requiredInt("partition")
            .requiredLong("offset")
            .name("record")
            .type()
            .unionOf()
            .nullType()
            .and()
            .type(LogRecord.getClassSchema())
            .endUnion()
            .noDefault()
            .name("digest")
            .type()
            .fixed("Digest")
            .size(DIGEST_BYTES)
            .noDefault()
            .endRecord();

    private LogFile() {}

    /** The file is not as it was exported. */
    public static final class Altered extends IOException {
        private static final long serialVersionUID = 1;

        Altered(Path file, String where) {
            super(file + " is not as it was exported: " + where);
        }
    }

    /** Writes a file that takes its place only once it is whole. */
    public static final class Writer implements AutoCloseable {
        private final Path file;
        private final Path draft;
        private final DataFileWriter<Object> rows = new DataFileWriter<>(new GenericDatumWriter<>(ROW));
        private final SpecificDatumWriter<LogRecord> records = new SpecificDatumWriter<>(LogRecord.class);
        private final Chain chain = new Chain(ROW.toString().getBytes(UTF_8));

        public Writer(Path file) throws IOException {
            this.file = file;
            draft = Files.createTempFile(file.toAbsolutePath().resolveSibling("."), "log", ".draft");
            rows.setCodec(CodecFactory.deflateCodec(1)).create(ROW, draft.toFile());
        }

        public void add(LogEntry entry) {
            try {
                append(entry.partition(), entry.offset(), entry.record());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        /** Gives the digest. */
        public String finish() throws IOException {
            append(-1, -1, null);
            rows.close();
            Files.move(draft, file, ATOMIC_MOVE);
            return chain.hex();
        }

        @Override
        public void close() throws IOException {
            rows.close();
            Files.deleteIfExists(draft);
        }

        private void append(int partition, long offset, @Nullable LogRecord record) throws IOException {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            var encoder = EncoderFactory.get().directBinaryEncoder(bytes, null);
            encoder.writeInt(partition);
            encoder.writeLong(offset);
            encoder.writeIndex(record == null ? 0 : 1);
            if (record != null) {
                records.write(record, encoder);
            }
            bytes.write(chain.extend(bytes.toByteArray(), 0, bytes.size()));
            rows.appendEncoded(ByteBuffer.wrap(bytes.toByteArray()));
        }
    }

    /** Passes on each record once its digest is checked, and gives the file's. */
    public static String read(Path file, Consumer<LogEntry> sink) throws IOException {
        try (InputStream input = Files.newInputStream(file);
                DataFileStream<Object> blocks = open(file, input)) {
            Schema stored = blocks.getSchema().getField("record").schema();
            var records = new SpecificDatumReader<LogRecord>(
                    stored.getTypes().get(1), LogRecord.getClassSchema(), SpecificData.getForClass(LogRecord.class));
            Chain chain = new Chain(blocks.getMeta("avro.schema"));
            String place = "at its start";
            for (byte[] block = next(blocks); block != null; block = next(blocks)) {
                for (int at = 0; at < block.length; ) {
                    int end = checkedEnd(block, at, stored, chain);
                    if (end < 0) {
                        throw new Altered(file, "the record " + place + " does not match its digest");
                    }
                    BinaryDecoder row = DecoderFactory.get().binaryDecoder(block, at, end - at, null);
                    int partition = row.readInt();
                    long offset = row.readLong();
                    if (row.readIndex() == 0) {
                        if (end < block.length || next(blocks) != null) {
                            throw new Altered(file, "it goes on after its end");
                        }
                        return chain.hex();
                    }
                    sink.accept(new LogEntry(partition, offset, records.read(null, row)));
                    place = "after offset " + offset + " of partition " + partition;
                    at = end;
                }
            }
            throw new Altered(file, "it is cut off or damaged " + place);
        }
    }

    private static DataFileStream<Object> open(Path file, InputStream input) {
        try {
            DataFileStream<Object> blocks = new DataFileStream<>(input, new GenericDatumReader<>());
            if (blocks.getSchema().getFullName().equals(ROW.getFullName())) {
                return blocks;
            }
        } catch (IOException | AvroRuntimeException e) {
            throw new BadInput(file + " is not an exported log; `lockstep replay --export` writes one", e);
        }
        throw new BadInput(file + " is not an exported log, but Avro of another kind");
    }

    /** Null at the end, and where the container is damaged. */
    private static byte @Nullable [] next(DataFileStream<Object> blocks) {
        try {
            if (!blocks.hasNext()) {
                return null;
            }
            ByteBuffer block = blocks.nextBlock().duplicate();
            byte[] bytes = new byte[block.remaining()];
            block.get(bytes);
            return bytes;
        } catch (IOException | AvroRuntimeException e) {
            return null;
        }
    }

    /** Where the row that begins at {@code at} ends, or -1 if it does not match its digest. */
    private static int checkedEnd(byte[] block, int at, Schema record, Chain chain) {
        try {
            BinaryDecoder row = DecoderFactory.get().binaryDecoder(block, at, block.length - at, null);
            row.readInt();
            row.readLong();
            GenericDatumReader.skip(record, row);
            int length = block.length - at - row.inputStream().available();
            byte[] digest = new byte[DIGEST_BYTES];
            row.readFixed(digest);
            return Arrays.equals(digest, chain.extend(block, at, length)) ? at + length + DIGEST_BYTES : -1;
        } catch (IOException | RuntimeException e) {
            return -1;
        }
    }

    private static final class Chain {
        private final MessageDigest sha = Hashes.sha256();
        private byte[] last;

        Chain(byte[] schema) {
            last = sha.digest(schema);
        }

        byte[] extend(byte[] bytes, int from, int length) {
            sha.update(last);
            sha.update(bytes, from, length);
            last = sha.digest();
            return last;
        }

        String hex() {
            return HexFormat.of().formatHex(last);
        }
    }
}
