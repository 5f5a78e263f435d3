package dev.lockstep.cli.command;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** For commands whose only argument is PROJECT. */
final class ProjectArgument {
    @Parameters(
            arity = "0..1",
            paramLabel = "PROJECT",
            description = "A dbt project's folder or manifest, for its target.")
    @Nullable
    Path positional;

    @Mixin
    ProjectOptions options = new ProjectOptions();

    /** Call it once. */
    ProjectOptions take() {
        return options.with(positional);
    }
}
