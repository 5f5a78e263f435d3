package dev.lockstep.localwarehouse.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializerBase;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Function;
import org.apache.spark.sql.types.DataType;

/** Objects by their dotted names, each kept in a file of its own. Readers need no lock. */
public final class Store<V> {
    private static final ObjectMapper JSON = new ObjectMapper()
            .setVisibility(PropertyAccessor.IS_GETTER, Visibility.NONE)
            .registerModule(new SimpleModule()
                    .addSerializer(DataType.class, new ToStringSerializerBase(DataType.class) {
                        @Override
                        public String valueToString(Object type) {
                            return ((DataType) type).json();
                        }
                    })
                    .addDeserializer(DataType.class, new JsonDeserializer<>() {
                        @Override
                        public DataType deserialize(JsonParser json, DeserializationContext context)
                                throws IOException {
                            return DataType.fromJson(json.getText());
                        }
                    }));

    private final ConcurrentSkipListMap<String, V> values = new ConcurrentSkipListMap<>();
    private final Path folder;
    private final Function<V, Object> naming;

    Store(Path folder, Class<V> type, Function<V, Object> naming) throws IOException {
        this.folder = Files.createDirectories(folder);
        this.naming = naming;
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "*.json")) {
            for (Path file : files) {
                V value = JSON.readValue(file.toFile(), type);
                values.put(naming.apply(value).toString(), value);
            }
        }
    }

    public Optional<V> find(Object name) {
        return Optional.ofNullable(values.get(name.toString()));
    }

    public Collection<V> all() {
        return values.values();
    }

    /** What lies in a catalog or a schema, at any depth. */
    public Collection<V> under(String namespace) {
        return values.subMap(namespace + ".", namespace + "/").values();
    }

    public synchronized void put(V value) {
        String name = naming.apply(value).toString();
        try {
            Path draft = Files.write(folder.resolve("draft"), JSON.writeValueAsBytes(value));
            Files.move(draft, file(name), ATOMIC_MOVE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        values.put(name, value);
    }

    public synchronized void remove(V value) {
        String name = naming.apply(value).toString();
        try {
            Files.deleteIfExists(file(name));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        values.remove(name);
    }

    private Path file(String name) {
        return folder.resolve(UUID.nameUUIDFromBytes(name.getBytes(UTF_8)) + ".json");
    }
}
