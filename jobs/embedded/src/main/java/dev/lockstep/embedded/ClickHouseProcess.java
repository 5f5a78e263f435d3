package dev.lockstep.embedded;

import com.sun.jna.NativeLibrary;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** The child JVM that hosts the engine. It serves until its standard input closes, as it does when the parent dies. */
final class ClickHouseProcess {
    /** Held for as long as the engine runs. */
    static final String LOCK = "server.lock";

    private ClickHouseProcess() {}

    /** Takes the engine's library and the port. The working folder holds the data. */
    public static void main(String[] arguments) throws IOException {
        ChildJvm.leaveTerminal();
        // The engine waits for running statements before it stops, and they may take hours.
        ProcessHandle parent = ProcessHandle.current().parent().orElseThrow();
        Thread watch = new Thread(() -> {
            parent.onExit().join();
            Runtime.getRuntime().halt(0);
        });
        watch.setDaemon(true);
        watch.start();

        Path folder = Path.of("").toAbsolutePath();
        String[] command = {
            "clickhouse",
            "--path=" + folder,
            "--config-file=" + folder.resolve("clickhouse.xml"),
            "--listen_host=" + Loopback.HOST,
            "--http_port=" + arguments[1],
            "--queries-file=start.sql",
            "--queries-file=/dev/stdin"
        };
        try (FileChannel lock = FileChannel.open(folder.resolve(LOCK), StandardOpenOption.WRITE)) {
            lock.lock();
            NativeLibrary engine = NativeLibrary.getInstance(arguments[0]);
            engine.getFunction("chdb_set_signal_handlers_enabled").invokeVoid(new Object[] {0});
            engine.getFunction("chdb_query_cmdline").invokePointer(new Object[] {command.length, command});
        }
        Runtime.getRuntime().halt(0);
    }
}
