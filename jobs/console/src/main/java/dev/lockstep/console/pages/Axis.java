package dev.lockstep.console.pages;

import static j2html.TagCreator.tag;
import static j2html.TagCreator.title;

import dev.lockstep.console.activity.Span;
import dev.lockstep.console.activity.Track;
import dev.lockstep.history.Words;
import j2html.tags.ContainerTag;
import j2html.tags.DomContent;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Draws times between a deployment's start and its end. Bars are SVG, since the pages' policy allows no inline style. */
record Axis(Instant start, Instant end) {
    private static final double THINNEST = 0.15;
    private static final List<Long> STEPS = Stream.concat(
                    Stream.of(1L, 2L, 5L, 10L, 20L, 50L, 100L, 200L, 500L),
                    Stream.of(1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600)
                            .map(seconds -> seconds * 1000L))
            .toList();
    private static final int MOST_TICKS = 8;

    DomContent ruler() {
        long step = STEPS.stream()
                .filter(millis -> millis * MOST_TICKS >= length())
                .findFirst()
                .orElse(length() / MOST_TICKS);
        ContainerTag<?> ruler = tag("svg").withClass("ruler");
        // The last part is left bare, where a label would not fit.
        for (long millis = 0; millis < length() * 0.95; millis += step) {
            String x = percent(place(start.plusMillis(millis)));
            ruler.with(
                    tag("rect").attr("x", x).attr("width", 1).attr("height", "100%"),
                    tag("text")
                            .attr("x", x)
                            .attr("dx", 4)
                            .attr("y", 12)
                            .withText(millis == 0 ? "0" : Parts.took(Duration.ofMillis(millis))));
        }
        return ruler;
    }

    /** A model's statements, on a line that shows how long it waited before and between them. */
    DomContent bars(Track track) {
        return tag("svg")
                .with(bar("wait", place(track.ready()), place(track.endOr(end)))
                        .attr("y", "45%")
                        .attr("height", "10%"))
                .with(merged(track.spans()));
    }

    /** Takes spans that do not overlap. */
    DomContent bars(List<Span> spans) {
        return tag("svg")
                .with(merged(
                        spans.stream().sorted(Comparator.comparing(Span::start)).toList()));
    }

    /** Spans that are too close to tell apart become one bar, so a lane's size does not grow with their number. */
    private List<DomContent> merged(List<Span> spans) {
        List<DomContent> bars = new ArrayList<>();
        for (int next = 0; next < spans.size(); ) {
            Span first = spans.get(next);
            Span last = first;
            int count = 1;
            for (next++; next < spans.size() && joins(first, spans.get(next)); next++, count++) {
                last = spans.get(next);
            }
            String hint = count > 1
                    ? Words.count(count, "statement")
                    : Parts.took(Span.between(first.start(), first.endOr(end))) + "  " + first.sql();
            bars.add(bar(style(first), place(first.start()), place(last.endOr(end)))
                    .attr("y", "15%")
                    .attr("height", "70%")
                    .attr("rx", 2)
                    .with(title(hint)));
        }
        return bars;
    }

    private boolean joins(Span first, Span next) {
        return style(first).equals(style(next)) && place(next.endOr(end)) - place(first.start()) < 2 * THINNEST;
    }

    static String style(Span span) {
        return span.problem().isEmpty() ? Words.of(span.kind()) : "problem";
    }

    private static ContainerTag<?> bar(String style, double from, double to) {
        return tag("rect")
                .withClass(style)
                .attr("x", percent(Math.min(from, 100 - THINNEST)))
                .attr("width", percent(Math.max(THINNEST, to - from)));
    }

    private double place(Instant at) {
        return Math.min(100, 100.0 * Span.between(start, at).toMillis() / length());
    }

    private long length() {
        return Math.max(1, Span.between(start, end).toMillis());
    }

    private static String percent(double value) {
        return Math.round(value * 100) / 100.0 + "%";
    }
}
