package dev.lockstep.embedded;

import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import java.nio.file.Path;

/** What it takes to run a server in a JVM of its own. */
public final class ChildJvm {
    private ChildJvm() {}

    /** The program that runs this JVM. */
    public static String java() {
        return Path.of(System.getProperty("java.home"), "bin", "java").toString();
    }

    /** For the child: lets Ctrl-C reach the parent alone, which still needs the server to end its work in order. */
    public static void leaveTerminal() {
        NativeLibrary.getInstance(Platform.C_LIBRARY_NAME).getFunction("setsid").invokeInt(new Object[0]);
    }
}
