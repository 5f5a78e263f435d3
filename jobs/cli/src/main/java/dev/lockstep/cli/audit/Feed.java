package dev.lockstep.cli.audit;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lockstep.cli.show.Documents;
import dev.lockstep.cli.show.Results;
import dev.lockstep.cli.show.Style;
import dev.lockstep.cli.show.Text;
import dev.lockstep.events.ModelResult;
import dev.lockstep.history.Event;
import dev.lockstep.history.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Shows a series of events. Lines for people name a request once, above the events that belong to it. */
public final class Feed {
    private final boolean full;
    private Event.@Nullable Request heading;

    /** {@code full} adds each difference and statement. */
    public Feed(boolean full) {
        this.full = full;
    }

    public List<Text> lines(Event event) {
        List<Text> lines = new ArrayList<>();
        if (event instanceof Event.ModelEnded model) {
            head(model.request(), event, lines);
            ModelResult shown = model.asWritten();
            lines.addAll(full ? Results.full(shown) : Results.brief(shown));
        } else if (event instanceof Event.RequestEnded ended) {
            head(ended.request(), event, lines);
            lines.add(Text.of(Style.FAINT, Words.of(event.at()) + "  " + Words.of(ended.result())));
        } else if (event instanceof Event.Drifted drifted) {
            heading = null;
            lines.add(Text.of(""));
            lines.add(Text.of(Style.BOLD, Words.of(event.at())).add("  seen on " + event.target()));
            lines.addAll(Results.drift(drifted.drift()));
        }
        return lines;
    }

    public static ObjectNode json(Event event) {
        ObjectNode entry = Documents.object().put("at", event.at().toString()).put("target", event.target());
        if (event instanceof Event.ModelEnded model) {
            entry.put("event", "model").setAll(json(model.request()));
            entry.setAll(Documents.of(model.result()));
            entry.set("edits", Documents.of(model.edits()));
        } else if (event instanceof Event.RequestEnded ended) {
            entry.put("event", "deployment").setAll(json(ended.request()));
            entry.put("outcome", Words.of(ended.result().getOutcome()))
                    .put("message", ended.result().getMessage());
            ObjectNode counts = entry.putObject("counts");
            new TreeMap<>(ended.result().getCounts())
                    .forEach((key, count) -> counts.put(key.toLowerCase(Locale.ROOT), count));
        } else if (event instanceof Event.Drifted drifted) {
            entry.put("event", "drift").setAll(Documents.of(drifted.drift()));
        }
        return entry;
    }

    static ObjectNode json(Event.Request request) {
        return Documents.object()
                .put("deployment", request.id())
                .put("action", request.action())
                .put("requestedAt", request.at().toString())
                .set("requester", Documents.of(request.requester()));
    }

    static String describe(Event.Request request) {
        return request.id() + "  " + request.action() + ", by " + Words.of(request.requester());
    }

    private void head(Event.Request request, Event event, List<Text> lines) {
        if (!request.equals(heading)) {
            heading = request;
            lines.add(Text.of(""));
            lines.add(Text.of(Style.BOLD, Words.of(request.at()))
                    .add("  " + describe(request))
                    .add(Style.FAINT, "  " + event.target()));
        }
    }
}
