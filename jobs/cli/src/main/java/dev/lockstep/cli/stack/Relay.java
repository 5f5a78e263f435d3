package dev.lockstep.cli.stack;

import dev.lockstep.cli.work.Interruption;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Has the process that {@code up} left running carry out a command, and shows its output. That JVM has its classes
 * loaded and compiled, which is most of what a short command costs. {@link Guest} is the other end.
 */
public final class Relay {
    private static final Set<String> COMMANDS =
            Set.of("plan", "apply", "run", "approve", "cancel", "rollback", "status", "drift", "history");
    /** Such a command needs its own process: for its logging, its open files, or because it has no use for the stack. */
    private static final Pattern STAYS = Pattern.compile("--verbose|--kafka.*|(.*=)?/(dev|proc)/.*");

    private static final String HOME = "--home";

    private final Invocation invocation;
    private final OutputStream out;
    private final OutputStream err;

    /** A command line and its surroundings. {@code terminals} lists the streams that are terminals. */
    public record Invocation(List<String> arguments, Map<String, String> environment, String terminals) {
        @Override
        public String toString() {
            return "Invocation";
        }
    }

    public Relay(Invocation invocation, OutputStream out, OutputStream err) {
        this.invocation = invocation;
        this.out = out;
        this.err = err;
    }

    /** The exit code, or nothing when this process must carry out the command itself. */
    public OptionalInt run(Interruption interruption) throws IOException {
        List<String> arguments = invocation.arguments();
        if (arguments.isEmpty()
                || !COMMANDS.contains(arguments.get(0))
                || arguments.stream().anyMatch(STAYS.asMatchPredicate())) {
            return OptionalInt.empty();
        }
        Home home = home(arguments);
        Optional<Line> found = Stack.dial(home);
        if (found.isEmpty()) {
            return OptionalInt.empty();
        }
        try (Line line = found.get()) {
            line.say(Line.Request.HOST.name(), setting());
            if (!Boolean.parseBoolean(line.hear())) {
                return OptionalInt.empty();
            }
            return OptionalInt.of(follow(line, interruption));
        } catch (IOException e) {
            throw Stack.gone(home, e);
        }
    }

    /** All that a command takes from its process and cannot bring along. Both ends must agree on it. */
    static String setting() throws IOException {
        Path folder = Path.of(".");
        return Stream.of(
                        StackProcess.BUILD,
                        folder.toAbsolutePath(),
                        Files.readAttributes(folder, BasicFileAttributes.class).fileKey(),
                        System.getProperty("java.home"),
                        System.getenv("LOCKSTEP_JAVA_OPTS"),
                        System.getenv("JAVA_TOOL_OPTIONS"),
                        System.getenv("TZ"))
                .map(String::valueOf)
                .collect(Collectors.joining("\0"));
    }

    private int follow(Line line, Interruption interruption) throws IOException {
        synchronized (line) {
            interruption.forward(() -> {
                try {
                    line.say(Guest.SIGNAL);
                } catch (IOException ended) {
                    // The command has ended already.
                }
            });
            line.say(invocation.terminals(), String.join("\0", invocation.arguments()));
            line.reply(invocation.environment());
        }
        while (true) {
            switch (Guest.Frame.valueOf(line.hear())) {
                case OUT -> show(out, line.hearBytes());
                case ERR -> show(err, line.hearBytes());
                case EXIT -> {
                    return Integer.parseInt(line.hear());
                }
            }
        }
    }

    private static void show(OutputStream stream, byte[] bytes) {
        try {
            stream.write(bytes);
        } catch (IOException readerHasGone) {
            // As after `| head`. A deployment must still be followed to its end.
        }
    }

    /** Only says where to look for a stack. The command parses its line in full, wherever it runs. */
    private static Home home(List<String> arguments) {
        String line = String.join("\0", arguments);
        Matcher named = Pattern.compile("\0" + HOME + "[\0=]([^\0]+)").matcher(line);
        return new Home(named.find() ? Path.of(named.group(1)) : Home.DEFAULT);
    }
}
