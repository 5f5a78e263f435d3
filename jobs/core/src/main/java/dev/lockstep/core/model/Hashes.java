package dev.lockstep.core.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Collection;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;
import org.apache.avro.Schema;
import org.apache.avro.generic.IndexedRecord;
import org.jspecify.annotations.Nullable;

/**
 * Hashes of texts, lists, maps and Avro records. Marks and logs store them, so they must stay the same across releases:
 * the order of a map does not count, nor does a record's field while it has its default.
 */
public final class Hashes {
    private static final int BYTES = 8;
    private static final MessageDigest UNUSED = lookUp();

    private final MessageDigest digest = sha256();

    /** A digest is slow to take a few bytes at a time. */
    private final byte[] pending = new byte[512];

    private int filled;

    private Hashes() {}

    /** Sixteen hex digits. */
    public static String of(@Nullable Object... parts) {
        Hashes hash = new Hashes();
        hash.add(Arrays.asList(parts));
        hash.flush();
        return HexFormat.of().formatHex(hash.digest.digest(), 0, BYTES);
    }

    public static MessageDigest sha256() {
        try {
            return (MessageDigest) UNUSED.clone();
        } catch (CloneNotSupportedException e) {
            return lookUp();
        }
    }

    private static MessageDigest lookUp() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    private void add(@Nullable Object value) {
        if (value instanceof String text) {
            addText(text);
        } else if (value == null) {
            put('0');
        } else if (value instanceof IndexedRecord record) {
            put('{');
            for (Schema.Field field : record.getSchema().getFields()) {
                Object content = record.get(field.pos());
                if (!isDefault(field, content)) {
                    addText(field.name());
                    add(content);
                }
            }
            put('}');
        } else if (value instanceof Map<?, ?> map) {
            Map<String, Object> sorted = new TreeMap<>();
            map.forEach((key, content) -> sorted.put(key.toString(), content));
            add(sorted.keySet());
            add(sorted.values());
        } else if (value instanceof Collection<?> list) {
            put('[');
            for (Object element : list) {
                add(element);
            }
            put(']');
        } else {
            addText(value.toString());
        }
    }

    private void addText(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        put('"');
        for (int shift = 24; shift >= 0; shift -= 8) {
            put(bytes.length >> shift);
        }
        if (bytes.length > pending.length - filled) {
            flush();
            digest.update(bytes);
        } else {
            System.arraycopy(bytes, 0, pending, filled, bytes.length);
            filled += bytes.length;
        }
    }

    private void put(int value) {
        if (filled == pending.length) {
            flush();
        }
        pending[filled++] = (byte) value;
    }

    private void flush() {
        digest.update(pending, 0, filled);
        filled = 0;
    }

    private static boolean isDefault(Schema.Field field, @Nullable Object content) {
        if (!field.hasDefaultValue()) {
            return false;
        }
        Schema.Type type = field.schema().getType();
        // In the schemas, every list and map defaults to empty, and every union to null.
        if (type == Schema.Type.UNION || content == null) {
            return type == Schema.Type.UNION && content == null;
        }
        if (content instanceof Collection<?> list) {
            return list.isEmpty();
        }
        return content instanceof Map<?, ?> map
                ? map.isEmpty()
                : content.toString().equals(String.valueOf(field.defaultVal()));
    }
}
