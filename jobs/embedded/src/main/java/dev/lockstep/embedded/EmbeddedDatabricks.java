package dev.lockstep.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/**
 * The local stand-in for a Databricks SQL warehouse, in a child process that ends with this one. It has a
 * class path of its own, so that Spark is on no other module's.
 */
public final class EmbeddedDatabricks implements AutoCloseable {
    private final Process process;
    private final int port;
    private final String token;

    private EmbeddedDatabricks(Process process, int port, String token) {
        this.process = process;
        this.port = port;
        this.token = token;
    }

    /** Starts on a free port, and returns when it listens. The first query then waits for Spark to start. */
    public static EmbeddedDatabricks start(Path folder) throws IOException {
        return start(folder, 0);
    }

    /** Starts on this port, as for a restart that clients should find again. */
    public static EmbeddedDatabricks start(Path folder, int port) throws IOException {
        String classPath = Engines.fetch("databricks");
        Path data = PrivateFiles.folder(folder).toAbsolutePath();
        Path log = data.resolve("server.log");
        ProcessBuilder child = new ProcessBuilder(
                        ChildJvm.java(),
                        "-Xmx1536m",
                        "-XX:TieredStopAtLevel=1",
                        "-XX:ReservedCodeCacheSize=256m",
                        "-XX:+UseSerialGC",
                        "-Xmn256m",
                        // Only in UTC does Delta keep the list of files that spares it a job for each version.
                        "-Duser.timezone=UTC",
                        "dev.lockstep.localwarehouse.LocalWarehouse",
                        data.toString(),
                        Integer.toString(port))
                .directory(data.toFile())
                .redirectError(ProcessBuilder.Redirect.appendTo(log.toFile()));
        child.environment().put("CLASSPATH", classPath);
        child.environment().put("SPARK_LOCAL_IP", Loopback.HOST);
        Process process = child.start();
        String listening = process.inputReader(UTF_8).readLine();
        if (listening == null) {
            process.onExit().join();
            throw new IOException("the local Databricks stand-in did not start: "
                    + Files.readString(log).lines().reduce("it gave no reason", (earlier, later) -> later) + " (see "
                    + log + ")");
        }
        return new EmbeddedDatabricks(process, Integer.parseInt(listening), Files.readString(data.resolve("token")));
    }

    public int port() {
        return port;
    }

    public String httpPath() {
        return "/sql/1.0/warehouses/local";
    }

    /** Generated at the first start, and kept in the folder. With a dot and a name after it, it is that principal's. */
    public String token() {
        return token;
    }

    public WarehouseControl control() {
        return new WarehouseControl(port, token);
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    @Override
    public void close() {
        ChildJvm.stop(process, Duration.ofSeconds(10));
    }
}
