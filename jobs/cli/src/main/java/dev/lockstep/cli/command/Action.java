package dev.lockstep.cli.command;

import dev.lockstep.cli.stack.Home;
import dev.lockstep.cli.work.Exit;
import dev.lockstep.cli.work.Surroundings;
import dev.lockstep.cli.work.Workspace;
import dev.lockstep.core.model.BadInput;
import dev.lockstep.pipeline.kafka.Topics;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** A command, with the options that all of them take. */
@Command(sortOptions = false, abbreviateSynopsis = true)
abstract class Action {
    private static final int LAST = 100;

    @Option(
            names = "--home",
            paramLabel = "DIR",
            order = LAST,
            description = "The embedded stack's data. Default: .lockstep")
    @Nullable
    Path home;

    @Option(names = "--kafka", paramLabel = "HOST:PORT", order = LAST + 1, description = "Use a deployed pipeline.")
    @Nullable
    String kafka;

    @Option(
            names = "--kafka-config",
            paramLabel = "FILE",
            order = LAST + 2,
            description = "Kafka client properties, as for TLS and SASL.")
    @Nullable
    Path kafkaConfig;

    @Option(
            names = "--topic-prefix",
            paramLabel = "PREFIX",
            order = LAST + 3,
            description = "The deployed pipeline's prefix. Default: lockstep")
    @Nullable
    String topicPrefix;

    @Option(
            names = "--wait",
            paramLabel = "SECONDS",
            order = LAST + 4,
            description = "How long the job may take to pick up a request. Default: 120")
    int waitSeconds = 120;

    @Option(names = "--json", order = LAST + 5, description = "Print one JSON document.")
    boolean json;

    @Option(names = "--verbose", order = LAST + 6, description = "Show every model and statement, and stack traces.")
    boolean verbose;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            order = LAST + 7,
            description = "Show this help.")
    boolean help;

    abstract Exit run(Workspace workspace) throws Exception;

    final Exit runIn(Surroundings surroundings) throws Exception {
        Home folder = new Home(home == null ? Home.DEFAULT : home);
        try (Workspace workspace =
                new Workspace(surroundings, folder, deployed(), Duration.ofSeconds(waitSeconds), verbose)) {
            return run(workspace);
        }
    }

    final void refuseKafka(String command) {
        if (kafka != null) {
            throw new BadInput(command + " is about the embedded pipeline; leave out --kafka");
        }
    }

    private Optional<Topics> deployed() {
        if (kafka == null && (kafkaConfig != null || topicPrefix != null)) {
            throw new BadInput("--kafka-config and --topic-prefix describe a deployed pipeline; add --kafka HOST:PORT");
        }
        return kafka == null
                ? Optional.empty()
                : Optional.of(Topics.of(kafka, kafkaConfig, topicPrefix == null ? Topics.DEFAULT_PREFIX : topicPrefix));
    }
}
