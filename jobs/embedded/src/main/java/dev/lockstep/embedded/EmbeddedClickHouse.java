package dev.lockstep.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.NativeLibrary;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/**
 * The real ClickHouse engine, served over HTTP on loopback by a child process that ends with this one. Its data and its
 * generated password stay in one folder. The system logs start empty each time.
 */
public final class EmbeddedClickHouse implements AutoCloseable {
    private static final String USER = "lockstep";
    private static final Duration PATIENCE = Duration.ofMinutes(5);

    private final Process process;
    private final int port;
    private final String password;

    private EmbeddedClickHouse(Process process, int port, String password) {
        this.process = process;
        this.port = port;
        this.password = password;
    }

    /** Starts on a free port, and returns when it answers. */
    public static EmbeddedClickHouse start(Path folder) throws IOException {
        return start(folder, Loopback.freePort());
    }

    /** Starts on this port, as for a restart that clients should find again. */
    public static EmbeddedClickHouse start(Path folder, int port) throws IOException {
        Path library = Path.of(Engines.fetch("clickhouse"));
        Path data = PrivateFiles.folder(folder);
        try {
            awaitPredecessor(data);
            // Whoever held the port would be sent the password.
            Loopback.reserve(port).close();
            String password = prepare(data);
            StoredViews views = StoredViews.hold(data);
            EmbeddedClickHouse server = new EmbeddedClickHouse(launch(library, data, port, password), port, password);
            try {
                server.awaitAnswer(data);
                views.release();
                server.dropHalfBuiltTables();
            } catch (IOException | InterruptedException e) {
                server.kill();
                throw e;
            }
            return server;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while ClickHouse was starting");
        }
    }

    public int port() {
        return port;
    }

    public String user() {
        return USER;
    }

    public String password() {
        return password;
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    /** Ends the server as kill -9 does. */
    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    @Override
    public void close() {
        ChildJvm.stop(process, Duration.ofSeconds(5));
    }

    /** The server of a process that was killed outlives it by a moment. */
    private static void awaitPredecessor(Path data) throws IOException, InterruptedException {
        long deadline = System.nanoTime() + Duration.ofSeconds(30).toNanos();
        try (FileChannel lock = FileChannel.open(
                data.resolve(ClickHouseProcess.LOCK), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            while (lock.tryLock() == null) {
                if (System.nanoTime() - deadline > 0) {
                    throw new IOException("another ClickHouse is using " + data);
                }
                Thread.sleep(20);
            }
        }
    }

    /** Returns the password. */
    private static String prepare(Path data) throws IOException {
        // The engine cannot load its own system logs again, and would hang on flushing them.
        PrivateFiles.delete(data.resolve("data/system"));
        for (String name : List.of("clickhouse.xml", "users.xml", "start.sql")) {
            try (InputStream settings = Objects.requireNonNull(EmbeddedClickHouse.class.getResourceAsStream(name))) {
                Files.copy(settings, data.resolve(name), StandardCopyOption.REPLACE_EXISTING);
            }
        }
        Path password = data.resolve("password");
        if (!Files.exists(password)) {
            PrivateFiles.write(password, UUID.randomUUID().toString());
        }
        return Files.readString(password);
    }

    private static Process launch(Path library, Path data, int port, String password) throws IOException {
        ProcessBuilder child = new ProcessBuilder(
                        ChildJvm.java(),
                        "-Xmx32m",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-XX:-UsePerfData",
                        "--enable-native-access=ALL-UNNAMED",
                        "-cp",
                        origin(ClickHouseProcess.class) + File.pathSeparator + origin(NativeLibrary.class),
                        ClickHouseProcess.class.getName(),
                        library.toString(),
                        Integer.toString(port))
                .directory(data.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output(data).toFile());
        child.environment().put("LOCKSTEP_CLICKHOUSE_PASSWORD", password);
        return child.start();
    }

    private static Path origin(Class<?> type) throws IOException {
        try {
            return Path.of(
                    type.getProtectionDomain().getCodeSource().getLocation().toURI());
        } catch (URISyntaxException e) {
            throw new IOException(e);
        }
    }

    private static Path output(Path data) {
        return data.resolve("server.log");
    }

    private void awaitAnswer(Path data) throws IOException, InterruptedException {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (!answers()) {
            // The engine exits with 0 when it fails, and gives the cause only in its output.
            if (process.waitFor(10, TimeUnit.MILLISECONDS) || System.nanoTime() - deadline > 0) {
                String output = new String(Files.readAllBytes(output(data)), UTF_8);
                throw new IOException("the embedded ClickHouse did not start: "
                        + output.strip()
                                .lines()
                                .filter(line -> !line.startsWith("Picked up "))
                                .findFirst()
                                .orElse("it gave no reason")
                        + " (see " + output(data)
                        + ")");
            }
        }
    }

    /** The engine fills a new table under a temporary name, and never removes one that a crash has cut short. */
    private void dropHalfBuiltTables() throws IOException {
        String tables = send("", """
        SELECT concat('param_d=', encodeURLComponent(database), '&param_t=', name) FROM system.tables
        WHERE match(name, '^_tmp_replace_[0-9a-f]+_[a-z0-9]+$')""");
        for (String table : tables.lines().toList()) {
            send(table, "DROP TABLE {d:Identifier}.{t:Identifier} SETTINGS max_table_size_to_drop = 0");
        }
    }

    /** Only this server knows the password, so a stranger on the port is not mistaken for it. */
    private boolean answers() {
        try {
            return send("", "SELECT 1").equals("1\n");
        } catch (IOException notYet) {
            return false;
        }
    }

    private String send(String parameters, String sql) throws IOException {
        HttpURLConnection request =
                (HttpURLConnection) URI.create("http://" + Loopback.HOST + ":" + port + "/?" + parameters)
                        .toURL()
                        .openConnection(Proxy.NO_PROXY);
        request.setRequestProperty("X-ClickHouse-User", USER);
        request.setRequestProperty("X-ClickHouse-Key", password);
        request.setRequestProperty("Connection", "close");
        request.setReadTimeout((int) PATIENCE.toMillis());
        request.setDoOutput(true);
        request.getOutputStream().write(sql.getBytes(UTF_8));
        try (InputStream reply = request.getInputStream()) {
            return new String(reply.readAllBytes(), UTF_8);
        }
    }
}
