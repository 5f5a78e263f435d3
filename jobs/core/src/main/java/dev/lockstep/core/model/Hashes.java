package dev.lockstep.core.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Collection;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.IndexedRecord;
import org.jspecify.annotations.Nullable;

/**
 * Hashes of texts, lists, maps and Avro records. Marks and logs store them, so they must stay the same across releases:
 * the order of a map does not count, nor does a record's field while it has its default.
 */
public final class Hashes {
    private static final int BYTES = 8;

    private Hashes() {}

    /** Sixteen hex digits. */
    public static String of(@Nullable Object... parts) {
        MessageDigest digest = sha256();
        add(digest, Arrays.asList(parts));
        return HexFormat.of().formatHex(digest.digest(), 0, BYTES);
    }

    public static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    private static void add(MessageDigest digest, @Nullable Object value) {
        if (value == null) {
            digest.update((byte) '0');
        } else if (value instanceof IndexedRecord record) {
            digest.update((byte) '{');
            for (Schema.Field field : record.getSchema().getFields()) {
                Object content = record.get(field.pos());
                if (!isDefault(field, content)) {
                    add(digest, field.name());
                    add(digest, content);
                }
            }
            digest.update((byte) '}');
        } else if (value instanceof Map<?, ?> map) {
            Map<String, Object> sorted = new TreeMap<>();
            map.forEach((key, content) -> sorted.put(key.toString(), content));
            add(digest, sorted.keySet());
            add(digest, sorted.values());
        } else if (value instanceof Collection<?> list) {
            digest.update((byte) '[');
            list.forEach(element -> add(digest, element));
            digest.update((byte) ']');
        } else {
            byte[] text = value.toString().getBytes(UTF_8);
            digest.update(
                    ByteBuffer.allocate(5).put((byte) '"').putInt(text.length).array());
            digest.update(text);
        }
    }

    private static boolean isDefault(Schema.Field field, @Nullable Object content) {
        if (!field.hasDefaultValue()) {
            return false;
        }
        Object absent = GenericData.get().getDefaultValue(field);
        if (content == null || absent == null) {
            return content == absent;
        }
        // Every list and map in the schemas defaults to empty.
        if (content instanceof Collection<?> list) {
            return list.isEmpty();
        }
        return content instanceof Map<?, ?> map
                ? map.isEmpty()
                : content.toString().equals(absent.toString());
    }
}
