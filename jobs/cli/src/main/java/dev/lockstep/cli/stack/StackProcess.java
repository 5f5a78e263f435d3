package dev.lockstep.cli.stack;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.embedded.ChildJvm;
import dev.lockstep.embedded.Loopback;
import dev.lockstep.embedded.PrivateFiles;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one process that runs a home's embedded servers, for any number of commands. It ends when the last of them has
 * left or died, unless {@code up} has told it to stay.
 */
public final class StackProcess {
    /** Names the build that this process runs. The launcher sets it. */
    static final String BUILD = System.getProperty("lockstep.built", "");

    private static final Logger LOG = LoggerFactory.getLogger(StackProcess.class);
    private static final int FIRST_COMMAND_MILLIS = 60_000;

    private final Home home;
    private final Services services;
    private final Claims claims = new Claims();
    private final String setting;
    private final String token = UUID.randomUUID().toString();
    private final CompletableFuture<String> end = new CompletableFuture<>();
    private int commands;
    private boolean kept;

    private StackProcess(Home home) throws IOException {
        setting = Relay.setting();
        this.home = home;
        services = new Services(home, end::complete);
    }

    /** Takes the home. Exits with 0 at once if another process has it. */
    public static void main(String[] arguments) throws IOException {
        Home home = new Home(Path.of(arguments[0]));
        try (FileChannel lock = home.openLock()) {
            if (home.occupy(lock)) {
                new StackProcess(home).run();
            }
        }
    }

    private void run() throws IOException {
        ChildJvm.leaveTerminal();
        ServerSocket listener = Loopback.reserve(0);
        PrivateFiles.write(home.pid(), ProcessHandle.current().pid() + "\n");
        PrivateFiles.write(home.control(), listener.getLocalPort() + " " + token);
        Runtime.getRuntime().addShutdownHook(new Thread(this::holdExit));
        new Thread(() -> accept(listener), "commands").start();
        try {
            LOG.info("Stopping: {}", end.join());
            Files.deleteIfExists(home.control());
            listener.close();
            services.close();
            Files.deleteIfExists(home.pid());
        } finally {
            Runtime.getRuntime().halt(0);
        }
    }

    /** On a signal, lets the main thread stop the servers. It halts the JVM when it is done. */
    private void holdExit() {
        end.complete("a signal was received");
        try {
            new CountDownLatch(1).await();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void accept(ServerSocket listener) {
        try {
            listener.setSoTimeout(FIRST_COMMAND_MILLIS);
            while (true) {
                try {
                    Socket socket = listener.accept();
                    new Thread(() -> serve(socket), "command").start();
                } catch (SocketTimeoutException e) {
                    // The command that started this process may have died before it connected.
                    count(0);
                }
            }
        } catch (IOException e) {
            end.complete("cannot take commands: " + e.getMessage());
        }
    }

    private void serve(Socket socket) {
        try (Line line = new Line(socket)) {
            if (!MessageDigest.isEqual(line.hear().getBytes(UTF_8), token.getBytes(UTF_8)) || count(1)) {
                return;
            }
            boolean stopping;
            try {
                converse(line);
            } finally {
                claims.release(line);
                stopping = count(-1);
            }
            line.reply(Map.of("stopping", Boolean.toString(stopping)));
        } catch (IOException e) {
            LOG.debug("A command has gone", e);
        }
    }

    /** Returns when the command leaves. */
    private void converse(Line line) throws IOException {
        line.reply(Map.of("pid", Long.toString(ProcessHandle.current().pid()), "build", BUILD));
        while (true) {
            Line.Request request = Line.Request.valueOf(line.hear());
            switch (request) {
                case START -> start(Service.valueOf(line.hear()), line);
                case CLAIM -> line.reply(Map.of("free", Boolean.toString(claims.take(line, line.hear(), line.hear()))));
                case KEEP -> line.reply(Map.of("already", Boolean.toString(keep())));
                case PING -> {
                    services.revive();
                    line.reply(Map.of("pipeline", Boolean.toString(services.runs(Service.PIPELINE))));
                }
                case HOST -> {
                    boolean welcome = line.hear().equals(setting) && isKept();
                    line.say(Boolean.toString(welcome));
                    if (welcome) {
                        new Guest(line).run();
                        return;
                    }
                }
                case STOP -> {
                    end.complete("a command asked for it");
                    line.reply(Map.of());
                }
                case LEAVE -> {
                    return;
                }
            }
        }
    }

    private void start(Service service, Line line) throws IOException {
        try {
            line.reply(services.address(service));
        } catch (CompletionException e) {
            LOG.error("Cannot start {}", service, e);
            line.reply(Map.of(Line.ERROR, String.valueOf(e.getMessage())));
        }
    }

    /** Counts commands in and out, and tells whether the stack is stopping. */
    private synchronized boolean count(int change) {
        commands += change;
        if (commands == 0 && !kept) {
            end.complete("its last command has left");
        }
        return end.isDone();
    }

    private synchronized boolean isKept() {
        return kept;
    }

    private synchronized boolean keep() {
        boolean already = kept;
        kept = true;
        return already;
    }
}
