package dev.lockstep.core.wire;

import dev.lockstep.events.TrustedRecord;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;

/** The schemas of released versions, which records in topics and savepoints may still have. */
public final class Formats {
    /** The folders in {@code schemas/released}, oldest first. */
    public static final List<String> RELEASES = List.of("1");

    private Formats() {}

    /** The released versions of a top-level schema. */
    public static List<Schema> released(Schema current) {
        List<Schema> versions = new ArrayList<>();
        for (String release : RELEASES) {
            try (InputStream text = TrustedRecord.class.getResourceAsStream(
                    "/released/" + release + "/" + current.getName() + ".avsc")) {
                if (text != null) {
                    versions.add(new Schema.Parser().parse(text));
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return versions;
    }

    static long fingerprint(Schema schema) {
        return SchemaNormalization.parsingFingerprint64(schema);
    }
}
