package dev.lockstep.cli;

import dev.lockstep.cli.command.Commands;
import dev.lockstep.cli.show.Screen;
import dev.lockstep.cli.work.Interruption;
import dev.lockstep.cli.work.Surroundings;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.util.List;
import java.util.logging.LogManager;

/** The entry point of {@code bin/lockstep}. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        if (!List.of(arguments).contains("--verbose")) {
            System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", "off");
        }
        // The Databricks driver writes to this system's console handler.
        LogManager.getLogManager().reset();

        Screen screen = new Screen(
                new FileOutputStream(FileDescriptor.out),
                new FileOutputStream(FileDescriptor.err),
                Screen.Terminal.of(System.getProperty("lockstep.terminals", ""), System.getenv()));
        Interruption interruption = new Interruption();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            interruption.request();
            screen.live(List.of());
        }));
        int code;
        try {
            code = Commands.run(new Surroundings(System.getenv(), System.in, screen, interruption), arguments);
        } finally {
            interruption.finished();
        }
        System.exit(code);
    }
}
