package dev.lockstep.cli.stack;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import dev.lockstep.core.model.Hashes;
import dev.lockstep.core.warehouse.Profile;
import dev.lockstep.embedded.ChildJvm;
import dev.lockstep.embedded.Loopback;
import dev.lockstep.pipeline.kafka.Topics;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A command's hold on the embedded stack of a home. Closing the last hold stops the stack, unless it is kept. */
public final class Stack implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final long LOG_BYTES = 16 << 20;

    private final Home home;
    private final Line line;
    private final long pid;
    private final boolean current;

    private Stack(Home home, Line line, Map<String, String> greeting) {
        this.home = home;
        this.line = line;
        pid = Long.parseLong(greeting.get("pid"));
        current = StackProcess.BUILD.equals(greeting.get("build"));
    }

    /** Joins the stack that runs on this home, or starts one with no server in it yet. */
    public static Stack open(Home home) throws IOException {
        return reach(home.create(), true).orElseThrow();
    }

    /** Empty when no stack runs on this home. */
    public static Optional<Stack> find(Home home) throws IOException {
        return reach(home, false);
    }

    /** The bare line to the home's stack, if one takes commands now. */
    static Optional<Line> dial(Home home) throws IOException {
        return Optional.ofNullable(home.isUp() ? connect(home) : null).map(stack -> stack.line);
    }

    static IOException gone(Home home, IOException cause) {
        return new IOException(
                "the embedded pipeline has stopped (" + home.hint() + "). Unfinished work goes on when it next starts",
                cause);
    }

    public long pid() {
        return pid;
    }

    /** Starts the warehouse that {@code host: embedded} means, and gives the profile with its real address. */
    public Profile warehouse(Profile profile) throws IOException {
        return Services.located(profile, start(Service.warehouse(profile.type())));
    }

    /** Starts Kafka alone, which is enough to read the log. */
    public Topics kafka() throws IOException {
        return Services.topics(start(Service.KAFKA));
    }

    /** Starts the job, and all that it needs. */
    public Topics pipeline() throws IOException {
        return Services.topics(start(Service.PIPELINE));
    }

    /** Opens the console, and gives its address. */
    public String console() throws IOException {
        return Objects.requireNonNull(start(Service.CONSOLE).get("address"));
    }

    /** Keeps other profiles for the target out until this is closed. False while another command has one. */
    public boolean claim(String target, Profile profile) throws IOException {
        String hash = Hashes.of(profile.settings().texts(), profile.secrets());
        return Boolean.parseBoolean(ask(Line.Request.CLAIM.name(), target, hash).get("free"));
    }

    /** Has the stack outlive its commands. False when it did already. */
    public boolean keep() throws IOException {
        return !Boolean.parseBoolean(ask(Line.Request.KEEP.name()).get("already"));
    }

    /** Throws if the stack has gone. */
    public boolean runsPipeline() throws IOException {
        return Boolean.parseBoolean(ask(Line.Request.PING.name()).get("pipeline"));
    }

    /** Stops a home's stack, whoever is using it, and returns when it has gone. False when there was none. */
    public static boolean stop(Home home) throws IOException {
        Optional<Stack> found = find(home);
        if (found.isPresent()) {
            try (Stack stack = found.get()) {
                stack.ask(Line.Request.STOP.name());
                stack.awaitEnd();
            }
        }
        return found.isPresent();
    }

    @Override
    public synchronized void close() throws IOException {
        boolean stopping;
        try (line) {
            stopping = Boolean.parseBoolean(ask(Line.Request.LEAVE.name()).get("stopping"));
        } catch (IOException gone) {
            return;
        }
        if (stopping) {
            awaitEnd();
        }
    }

    private Map<String, String> start(Service service) throws IOException {
        if (!current) {
            throw new IOException(
                    "the pipeline under " + home.root() + " runs another build of Lockstep; run `lockstep down` first");
        }
        return ask(Line.Request.START.name(), service.name());
    }

    private synchronized Map<String, String> ask(String... request) throws IOException {
        Map<String, String> reply;
        try {
            line.say(request);
            reply = line.awaitReply();
        } catch (IOException e) {
            throw gone(home, e);
        }
        if (reply.containsKey(Line.ERROR)) {
            throw new IOException(reply.get(Line.ERROR));
        }
        return reply;
    }

    private void awaitEnd() throws IOException {
        Optional<ProcessHandle> process = ProcessHandle.of(pid);
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        // A process that nobody reaps counts as alive, and a home that is up may have a new stack by now.
        while (process.filter(ProcessHandle::isAlive).isPresent() && home.isUp()) {
            if (System.nanoTime() - deadline > 0) {
                throw new IOException("the embedded pipeline (process " + pid + ") does not stop");
            }
            pause();
        }
    }

    private static void pause() throws InterruptedIOException {
        try {
            Thread.sleep(10);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while waiting for the embedded pipeline");
        }
    }

    private static Optional<Stack> reach(Home home, boolean start) throws IOException {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        Process child = null;
        while (System.nanoTime() - deadline < 0) {
            if (home.isUp()) {
                Stack stack = connect(home);
                if (stack != null) {
                    return Optional.of(stack);
                }
            } else if (!start) {
                return Optional.empty();
            } else if (child == null || (!child.isAlive() && child.exitValue() == 0)) {
                child = spawn(home);
            } else if (!child.isAlive()) {
                throw new IOException("the embedded pipeline did not start; " + home.hint());
            }
            pause();
        }
        throw new IOException("the embedded pipeline does not answer; " + home.hint());
    }

    /** Null while the stack is starting or stopping. */
    private static @Nullable Stack connect(Home home) throws IOException {
        Socket socket = new Socket(Proxy.NO_PROXY);
        try {
            String[] control = Files.readString(home.control()).split(" ", 2);
            socket.connect(new InetSocketAddress(Loopback.address(), Integer.parseInt(control[0])));
            socket.setSoTimeout((int) PATIENCE.toMillis());
            Line line = new Line(socket);
            line.say(control[1]);
            Map<String, String> greeting = line.awaitReply();
            socket.setSoTimeout(0);
            return new Stack(home, line, greeting);
        } catch (IOException notNow) {
            socket.close();
            return null;
        }
    }

    private static Process spawn(Home home) throws IOException {
        Path log = home.log();
        if (Files.exists(log) && Files.size(log) > LOG_BYTES) {
            Files.move(log, log.resolveSibling(log.getFileName() + ".old"), REPLACE_EXISTING);
        }
        List<String> command = new ArrayList<>(List.of(ChildJvm.java()));
        ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(option -> option.startsWith("-X") || option.startsWith("-D") || option.startsWith("--"))
                .forEach(command::add);
        command.add("-Dlockstep.root=" + System.getProperty("lockstep.root"));
        command.addAll(List.of(
                "-cp",
                System.getProperty("java.class.path"),
                StackProcess.class.getName(),
                home.root().toString()));
        // It keeps this working folder, so that it can carry out later commands from here.
        Process child = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
                .start();
        child.getOutputStream().close();
        return child;
    }
}
