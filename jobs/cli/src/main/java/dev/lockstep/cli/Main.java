package dev.lockstep.cli;

import dev.lockstep.cli.command.Commands;
import dev.lockstep.cli.show.Screen;
import dev.lockstep.cli.stack.Relay;
import dev.lockstep.cli.work.Interruption;
import dev.lockstep.cli.work.Surroundings;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.util.List;

/** The entry point of {@code bin/lockstep}. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        if (!List.of(arguments).contains("--verbose")) {
            System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", "off");
        }
        // The Databricks driver writes to this system's console handler, which an empty configuration leaves out.
        System.setProperty("java.util.logging.config.file", "/dev/null");

        OutputStream out = new FileOutputStream(FileDescriptor.out);
        OutputStream err = new FileOutputStream(FileDescriptor.err);
        String terminals = System.getProperty("lockstep.terminals", "");
        Screen screen = new Screen(out, err, Screen.Terminal.of(terminals, System.getenv()));
        Relay relay = new Relay(new Relay.Invocation(List.of(arguments), System.getenv(), terminals), out, err);
        Interruption interruption = new Interruption();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            interruption.request();
            screen.live(List.of());
        }));
        int code;
        try {
            code = Commands.run(
                    new Surroundings(System.getenv(), System.in, screen, interruption),
                    () -> relay.run(interruption),
                    arguments);
        } finally {
            interruption.finished();
        }
        System.exit(code);
    }
}
