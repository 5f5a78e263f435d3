package dev.lockstep.cli.command;

import dev.lockstep.events.Command;
import dev.lockstep.events.DeploymentOptions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What a deployment may do. */
final class DeployOptions {
    @Option(
            names = {"-f", "--full-refresh"},
            order = 3,
            description = "Rebuild from scratch, even where that loses rows.")
    boolean fullRefresh;

    @Option(names = "--prune", order = 4, description = "Drop this project's relations whose models are gone.")
    boolean prune;

    @Option(names = "--no-test", order = 5, description = "Publish without running the models' tests.")
    boolean noTest;

    @Option(
            names = "--threads",
            paramLabel = "N",
            order = 6,
            description = "How many builds may overlap. Default: the profile's")
    @Nullable
    Integer threads;

    DeploymentOptions of(Command command) {
        return DeploymentOptions.newBuilder()
                .setCommand(command)
                .setFullRefresh(fullRefresh)
                .setPrune(prune)
                .setTest(!noTest)
                .setThreads(threads)
                .build();
    }
}
