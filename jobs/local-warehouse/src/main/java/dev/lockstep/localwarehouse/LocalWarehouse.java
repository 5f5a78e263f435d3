package dev.lockstep.localwarehouse;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.lockstep.localwarehouse.api.Server;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A stand-in for a Databricks SQL warehouse. It takes a data folder and a port (0 for any), prints the port once it
 * listens, and ends when its standard input closes, so that it cannot outlive whoever started it.
 */
public final class LocalWarehouse {
    private LocalWarehouse() {}

    public static void main(String[] arguments) {
        if (arguments.length != 2) {
            System.err.println("Usage: LocalWarehouse DATA_FOLDER PORT");
            System.exit(2);
        }
        try {
            serve(Path.of(arguments[0]).toAbsolutePath(), Integer.parseInt(arguments[1]));
        } catch (IOException | RuntimeException e) {
            System.err.println("The local warehouse cannot run: " + e);
            System.exit(1);
        }
        System.exit(0);
    }

    private static void serve(Path data, int port) throws IOException {
        PrintStream out = System.out;
        // Standard output carries the port and nothing else.
        System.setOut(System.err);
        try (FileChannel lock = FileChannel.open(Files.createDirectories(data).resolve("lock"), CREATE, WRITE)) {
            if (lock.tryLock() == null) {
                throw new IOException("Another local warehouse is using " + data + ".");
            }
            try (Server server = new Server(data, port)) {
                out.println(server.port());
                out.flush();
                System.in.transferTo(OutputStream.nullOutputStream());
            }
        }
    }
}
