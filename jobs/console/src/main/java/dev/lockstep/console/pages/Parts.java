package dev.lockstep.console.pages;

import static j2html.TagCreator.a;
import static j2html.TagCreator.button;
import static j2html.TagCreator.code;
import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.h2;
import static j2html.TagCreator.pre;
import static j2html.TagCreator.section;
import static j2html.TagCreator.small;
import static j2html.TagCreator.span;
import static j2html.TagCreator.table;
import static j2html.TagCreator.tag;
import static j2html.TagCreator.tbody;
import static j2html.TagCreator.td;
import static j2html.TagCreator.text;
import static j2html.TagCreator.th;
import static j2html.TagCreator.thead;
import static j2html.TagCreator.time;
import static j2html.TagCreator.tr;

import dev.lockstep.console.activity.Run;
import dev.lockstep.console.activity.Span;
import dev.lockstep.core.model.Limits;
import dev.lockstep.core.model.Names;
import dev.lockstep.events.Change;
import dev.lockstep.events.DeploymentResult;
import dev.lockstep.events.RelationName;
import dev.lockstep.history.Diff;
import dev.lockstep.history.Event;
import dev.lockstep.history.Words;
import dev.lockstep.state.Desired;
import j2html.tags.DomContent;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The pieces that several pages show. */
final class Parts {
    /** A deployment may hold statements of megabytes, and a page lists many. */
    private static final int LONGEST_TEXT = 20_000;

    private Parts() {}

    /** The word is Lockstep's own, and names the colour too. */
    static DomContent badge(String word) {
        return span(word).withClasses("badge", word);
    }

    static DomContent badge(Optional<? extends Enum<?>> outcome) {
        return badge(outcome.map(Words::of).orElse("running"));
    }

    static DomContent name(String target, RelationName relation) {
        return a(span(Names.of(Names.schemaOf(relation)) + ".").withClass("faint"), text(relation.getName()))
                .withClass("name")
                .withHref(Address.of(target, relation).href());
    }

    static DomContent when(Instant at) {
        return time(Words.of(at).replace('T', ' ').replace("Z", " UTC")).attr("datetime", at);
    }

    static String took(Duration duration) {
        return duration.toSeconds() == 0 ? duration.toMillis() + "ms" : Words.of(duration);
    }

    static DomContent faint(String words) {
        return span(words).withClass("faint");
    }

    static DomContent card(String heading, DomContent... content) {
        return section(h2(heading)).with(content).withClass("card");
    }

    static DomContent grid(List<String> columns, Stream<DomContent> rows) {
        return div(table(thead(tr(each(columns, column -> th(column)))), tbody(each(rows))))
                .withClass("scroll");
    }

    static DomContent sql(String sql) {
        return pre(code(cut(sql.strip()))).withClass("sql");
    }

    static DomContent diffs(List<Change> changes) {
        return each(changes, change -> {
            Diff diff = Diff.of(change);
            return pre(
                            diffLine(diff.title()),
                            each(cut(String.join("\n", diff.rows())).lines().map(Parts::diffLine)))
                    .withClass("diff");
        });
    }

    /** A hold with no terms is one that approval does not help. Its reason says what does. */
    static DomContent approval(View view, Desired desired) {
        if (desired.getTerms() == null) {
            return text("");
        }
        return div(
                        code("lockstep approve " + desired.getChangeset() + view.options()),
                        button("Copy").withType("button"))
                .withClass("command");
    }

    static DomContent runs(View view, List<Run> runs) {
        return grid(
                List.of("Outcome", "Deployment", "Models", "By", "Started", "Took"),
                runs.stream().map(run -> row(view, run)));
    }

    static DomContent progress(Run run) {
        return run.result()
                .<DomContent>map(result -> text(Stream.of(Words.counts(result), result.getMessage())
                        .filter(part -> !part.isEmpty())
                        .collect(Collectors.joining("; "))))
                .orElseGet(() -> each(
                        tag("progress").attr("value", run.finished()).attr("max", Math.max(1, run.models())),
                        text(String.format(
                                Locale.ROOT, " %,d of %s done", run.finished(), Words.count(run.models(), "model")))));
    }

    private static DomContent row(View view, Run run) {
        Event.Request request = run.request();
        boolean opened = view.activity().run(run.target(), request.id()).equals(Optional.of(run));
        return tr(
                td(badge(run.result().map(DeploymentResult::getOutcome))),
                td(
                        opened ? a(request.action()).withHref(Address.of(run).href()) : text(request.action()),
                        small(request.id() + (view.activity().targets().size() > 1 ? " on " + run.target() : ""))),
                td(progress(run)),
                td(Words.of(request.requester())),
                td(when(request.at())),
                td(took(Span.between(request.at(), run.endOr(view.now())))).withClass("number"));
    }

    private static DomContent diffLine(String line) {
        String style = line.startsWith("+")
                ? "plus"
                : line.startsWith("-") ? "minus" : line.startsWith("~") ? "tilde" : "same";
        return span(line).withClass(style);
    }

    private static String cut(String whole) {
        return Limits.cut(whole, LONGEST_TEXT, "\n… cut here; `lockstep history` shows all of it");
    }
}
