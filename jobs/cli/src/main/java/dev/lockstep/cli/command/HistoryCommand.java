package dev.lockstep.cli.command;

import dev.lockstep.cli.audit.Feed;
import dev.lockstep.cli.show.Screen;
import dev.lockstep.cli.work.Exit;
import dev.lockstep.cli.work.Workspace;
import dev.lockstep.history.Chronicle;
import dev.lockstep.history.Event;
import java.time.Instant;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "history", description = "Show who changed what, when and why, with the differences and the SQL.")
final class HistoryCommand extends Action {
    @Mixin
    EventFilter filter = new EventFilter();

    @Mixin
    LogOptions log = new LogOptions();

    @Option(
            names = "--until",
            paramLabel = "TIME",
            order = 3,
            converter = Times.class,
            description = "Up to this time.")
    @Nullable
    Instant until;

    @Option(names = "--brief", order = 4, description = "Leave out the differences and the SQL.")
    boolean brief;

    private long shown;

    @Override
    Exit run(Workspace workspace) throws Exception {
        Predicate<Event> chosen = filter.predicate(workspace)
                .and(event -> until == null || !event.at().isAfter(until));
        Screen screen = workspace.screen();
        Feed feed = new Feed(!brief);
        Chronicle chronicle = new Chronicle(event -> {
            if (!chosen.test(event)) {
                return;
            }
            if (screen.json()) {
                screen.stream((shown == 0 ? "\n" : ",\n") + Feed.json(event), "]");
            } else {
                screen.print(feed.lines(event));
            }
            shown++;
        });
        if (screen.json()) {
            screen.stream("{\"events\": [", "]");
        }
        log.read(workspace, entry -> chronicle.accept(entry.offset(), entry.record()));
        if (screen.json()) {
            screen.endStream();
        } else if (shown == 0) {
            screen.print("The log holds nothing that matches.");
        }
        return Exit.DONE;
    }
}
