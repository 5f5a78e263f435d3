package dev.lockstep.clickhouse;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lockstep.core.model.Config;
import dev.lockstep.core.warehouse.Profile;
import dev.lockstep.core.warehouse.Session;
import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.embedded.EmbeddedClickHouse;
import dev.lockstep.embedded.Loopback;
import dev.lockstep.embedded.PrivateFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** The one server that all tests share. It ends with the JVM. */
final class TestServer {
    static final EmbeddedClickHouse SERVER = start();
    static final Profile PROFILE = profile(Map.of());
    static final Session SESSION = new ClickHouse().open(PROFILE);

    private static final AtomicInteger SCHEMAS = new AtomicInteger();

    private TestServer() {}

    static Profile profile(Map<String, Object> overrides) {
        Map<String, Object> keys = new HashMap<>(Map.of(
                "type",
                "clickhouse",
                "host",
                Loopback.HOST,
                "port",
                SERVER.port(),
                "user",
                SERVER.user(),
                "password",
                SERVER.password(),
                "threads",
                4));
        keys.putAll(overrides);
        return new Profile(
                new Config("profile", new ObjectMapper().valueToTree(keys)),
                Map.of("SALT", "pepper-4711", "WEAK", "rc"));
    }

    static String newSchema() {
        return "s" + SCHEMAS.incrementAndGet();
    }

    /** Each row, with its values joined by spaces. */
    static List<String> rows(String sql) {
        List<String> rows = new ArrayList<>();
        try {
            SESSION.query(sql, header -> {}, row -> rows.add(String.join(" ", row)));
        } catch (WarehouseException e) {
            throw new IllegalStateException(sql + ": " + e.getMessage(), e);
        }
        return rows;
    }

    private static EmbeddedClickHouse start() {
        try {
            Path folder = Path.of("target", "clickhouse").toAbsolutePath();
            PrivateFiles.delete(folder);
            return EmbeddedClickHouse.start(folder);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
