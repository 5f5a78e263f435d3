package dev.lockstep.cli.work;

import dev.lockstep.core.warehouse.Profile;
import java.io.IOException;

/** The Databricks stand-in brings Spark, so the launcher leaves its build to the first command that needs it. */
final class StandIn {
    private StandIn() {}

    static void buildIfNeeded(Profile embedded) throws IOException {
        String script = System.getProperty("lockstep.build");
        if (script != null && embedded.type().equals("databricks")) {
            Process build = new ProcessBuilder(script, "local-warehouse")
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
            if (build.onExit().join().exitValue() != 0) {
                throw new IOException("the Databricks stand-in could not be built");
            }
        }
    }
}
