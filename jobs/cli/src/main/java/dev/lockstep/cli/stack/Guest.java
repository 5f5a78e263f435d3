package dev.lockstep.cli.stack;

import dev.lockstep.cli.command.Commands;
import dev.lockstep.cli.show.Screen;
import dev.lockstep.cli.work.Exit;
import dev.lockstep.cli.work.Interruption;
import dev.lockstep.cli.work.Surroundings;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** A command that the stack carries out for a {@link Relay}. It meets a signal, or its caller's death, as a process would. */
final class Guest {
    /** All that the relay says once the command has begun. */
    static final String SIGNAL = "signal";

    /** What the relay hears. Output is followed by its bytes, and the end by the exit code. */
    enum Frame {
        OUT,
        ERR,
        EXIT
    }

    private final Line line;
    private final Interruption interruption = new Interruption();

    Guest(Line line) {
        this.line = line;
    }

    /** Returns when the relay has gone. */
    void run() throws IOException {
        String terminals = line.hear();
        String[] arguments = line.hear().split("\0", -1);
        Map<String, String> environment = line.awaitReply();
        Screen screen = new Screen(stream(Frame.OUT), stream(Frame.ERR), Screen.Terminal.of(terminals, environment));
        Surroundings surroundings = new Surroundings(environment, InputStream.nullInputStream(), screen, interruption);
        Thread command = new Thread(
                () -> {
                    int code = Exit.UNUSABLE.code();
                    try {
                        code = Commands.run(surroundings, arguments);
                    } finally {
                        exit(code);
                        interruption.finished();
                    }
                },
                "guest");
        command.start();
        try {
            line.hear();
            interruption.request();
            screen.live(List.of());
            exit(Exit.INTERRUPTED.code());
        } finally {
            interruption.abandon(command);
        }
    }

    private void exit(int code) {
        try {
            line.say(Frame.EXIT.name(), Integer.toString(code));
        } catch (IOException gone) {
            // Nobody is left to hear it.
        }
    }

    private OutputStream stream(Frame frame) {
        return new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                write(new byte[] {(byte) value}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int from, int length) throws IOException {
                line.say(frame.name(), Arrays.copyOfRange(bytes, from, from + length));
            }
        };
    }
}
