package dev.lockstep.cli.command;

import dev.lockstep.cli.audit.Feed;
import dev.lockstep.cli.show.Screen;
import dev.lockstep.cli.show.Style;
import dev.lockstep.cli.show.Text;
import dev.lockstep.cli.work.Exit;
import dev.lockstep.cli.work.Workspace;
import dev.lockstep.core.wire.LogEntry;
import dev.lockstep.history.Chronicle;
import dev.lockstep.history.Event;
import dev.lockstep.pipeline.client.PipelineClient;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Predicate;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "tail", description = "Show changes as they happen, until Ctrl-C.")
final class TailCommand extends Action {
    private static final Duration POLL = Duration.ofMillis(200);

    @Mixin
    EventFilter filter = new EventFilter();

    private boolean caughtUp;

    @Override
    Exit run(Workspace workspace) throws Exception {
        Predicate<Event> chosen = filter.predicate(workspace);
        Screen screen = workspace.screen();
        Feed feed = new Feed(verbose);
        Chronicle chronicle = new Chronicle(event -> {
            if ((caughtUp || filter.since != null || filter.deployment != null) && chosen.test(event)) {
                if (screen.json()) {
                    screen.raw().println(Feed.json(event));
                } else {
                    screen.print(feed.lines(event));
                }
            }
        });
        Consumer<LogEntry> sink = entry -> chronicle.accept(entry.offset(), entry.record());
        try (PipelineClient client = new PipelineClient(workspace.kafka())) {
            client.readToEnd(sink);
            caughtUp = true;
            workspace.interruption().defer();
            screen.remark(Text.of(Style.FAINT, "Following the log; Ctrl-C ends."));
            while (!workspace.interruption().requested() && !screen.isClosed()) {
                workspace.checkAlive();
                client.poll(POLL).forEach(sink);
            }
        }
        return Exit.DONE;
    }
}
