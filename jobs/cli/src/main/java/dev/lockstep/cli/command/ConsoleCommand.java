package dev.lockstep.cli.command;

import dev.lockstep.cli.audit.ExportedLog;
import dev.lockstep.cli.audit.KafkaLog;
import dev.lockstep.cli.show.Documents;
import dev.lockstep.cli.show.Screen;
import dev.lockstep.cli.show.Spinner;
import dev.lockstep.cli.show.Style;
import dev.lockstep.cli.show.Text;
import dev.lockstep.cli.work.Exit;
import dev.lockstep.cli.work.Workspace;
import dev.lockstep.console.Console;
import dev.lockstep.console.Log;
import dev.lockstep.pipeline.kafka.Topics;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "console", description = "Serve read-only pages about the log on 127.0.0.1, until Ctrl-C.")
final class ConsoleCommand extends Action {
    private static final Duration CHECK = Duration.ofMillis(500);

    @Option(names = "--port", paramLabel = "PORT", order = 1, description = "Default: any that is free")
    int port;

    @Mixin
    LogOptions source = new LogOptions();

    @Override
    Exit run(Workspace workspace) throws Exception {
        Screen screen = workspace.screen();
        try (Console console = Console.open(log(workspace), port)) {
            try (Spinner waiting = Spinner.of(screen, "Reading the log")) {
                console.readLog();
            }
            workspace.interruption().defer();
            if (screen.json()) {
                screen.document(Documents.object().put("console", console.address()));
            } else {
                screen.print("The console is at " + console.address());
            }
            screen.remark(Text.of(Style.FAINT, "Ctrl-C ends it."));
            while (!workspace.interruption().requested()) {
                workspace.checkAlive();
                Thread.sleep(CHECK.toMillis());
            }
        }
        return Exit.DONE;
    }

    private Log log(Workspace workspace) throws IOException {
        if (source.from != null) {
            return new ExportedLog(source.from);
        }
        LogOptions.requireLog(workspace);
        Topics topics = workspace.kafka();
        if (kafka == null) {
            return KafkaLog.embedded(workspace.home().root(), topics);
        }
        List<String> options = new ArrayList<>(List.of("--kafka", kafka));
        if (kafkaConfig != null) {
            options.addAll(
                    List.of("--kafka-config", kafkaConfig.toAbsolutePath().toString()));
        }
        if (topicPrefix != null) {
            options.addAll(List.of("--topic-prefix", topicPrefix));
        }
        return new KafkaLog(topics.toString(), topics, options);
    }
}
