package dev.lockstep.embedded;

import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** What it takes to run a server in a JVM of its own. */
public final class ChildJvm {
    private ChildJvm() {}

    /** The program that runs this JVM. */
    public static String java() {
        return Path.of(System.getProperty("java.home"), "bin", "java").toString();
    }

    /** Closes the child's input, at which it ends by itself, and kills it if that takes too long. */
    static void stop(Process child, Duration patience) {
        try {
            child.getOutputStream().close();
            child.waitFor(patience.toMillis(), TimeUnit.MILLISECONDS);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            child.destroyForcibly().onExit().join();
        }
    }

    /** For the child: lets Ctrl-C reach the parent alone, which still needs the server to end its work in order. */
    public static void leaveTerminal() {
        NativeLibrary.getInstance(Platform.C_LIBRARY_NAME).getFunction("setsid").invokeInt(new Object[0]);
    }
}
