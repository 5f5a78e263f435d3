package dev.lockstep.cli.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.core.wire.LogEntry;
import dev.lockstep.events.Delayed;
import dev.lockstep.events.LogRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LogFileTest {
    private static final List<LogEntry> ENTRIES = IntStream.range(0, 5000)
            .mapToObj(offset -> new LogEntry(
                    0,
                    offset,
                    new LogRecord("toy://one", Instant.ofEpochMilli(offset), null, new Delayed("reason " + offset))))
            .toList();

    private Path file;
    private String digest;

    @BeforeEach
    void export(@TempDir Path folder) throws IOException {
        file = folder.resolve("log.avro");
        try (LogFile.Writer writer = new LogFile.Writer(file)) {
            ENTRIES.forEach(writer::add);
            digest = writer.finish();
        }
    }

    @Test
    void readsBackTheSameAfterAPlainAvroToolHasCopiedIt() throws IOException {
        rewrite(rows -> {});
        List<LogEntry> read = new ArrayList<>();
        assertThat(LogFile.read(file, read::add)).isEqualTo(digest);
        assertThat(read).isEqualTo(ENTRIES);
    }

    @Test
    void namesAnEditedRecord() throws IOException {
        rewrite(rows -> ((GenericRecord) rows.get(4000).get("record")).put("target", "toy://two"));
        assertAltered("after offset 3999");
    }

    @Test
    void namesARemovedRecord() throws IOException {
        rewrite(rows -> rows.remove(17));
        assertAltered("after offset 16");
    }

    @Test
    void noticesAMissingEnd() throws IOException {
        rewrite(rows -> rows.subList(100, rows.size()).clear());
        assertAltered("cut off or damaged after offset 99");
    }

    @Test
    void noticesRecordsAfterTheEnd() throws IOException {
        rewrite(rows -> rows.add(rows.get(0)));
        assertAltered("after its end");
    }

    @Test
    void noticesACopyThatBrokeOff() throws IOException {
        Files.write(file, Arrays.copyOf(Files.readAllBytes(file), (int) Files.size(file) - 1000));
        assertAltered("cut off");
    }

    private void assertAltered(String where) {
        assertThatThrownBy(() -> LogFile.read(file, entry -> {}))
                .isInstanceOf(LogFile.Altered.class)
                .hasMessageContaining(where);
    }

    private void rewrite(Consumer<List<GenericRecord>> edit) throws IOException {
        List<GenericRecord> rows = new ArrayList<>();
        try (DataFileReader<GenericRecord> reader = new DataFileReader<>(file.toFile(), new GenericDatumReader<>())) {
            reader.forEach(rows::add);
        }
        edit.accept(rows);
        try (DataFileWriter<GenericRecord> writer = new DataFileWriter<>(new GenericDatumWriter<>())) {
            writer.create(rows.get(0).getSchema(), file.toFile());
            for (GenericRecord row : rows) {
                writer.append(row);
            }
        }
    }
}
