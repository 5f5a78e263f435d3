package dev.lockstep.console.pages;

import static j2html.TagCreator.a;
import static j2html.TagCreator.code;
import static j2html.TagCreator.details;
import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.h1;
import static j2html.TagCreator.h3;
import static j2html.TagCreator.iff;
import static j2html.TagCreator.li;
import static j2html.TagCreator.ol;
import static j2html.TagCreator.p;
import static j2html.TagCreator.section;
import static j2html.TagCreator.small;
import static j2html.TagCreator.span;
import static j2html.TagCreator.summary;
import static j2html.TagCreator.td;
import static j2html.TagCreator.text;
import static j2html.TagCreator.tr;
import static j2html.TagCreator.ul;

import dev.lockstep.console.activity.Run;
import dev.lockstep.console.activity.Span;
import dev.lockstep.console.activity.Track;
import dev.lockstep.core.model.Names;
import dev.lockstep.events.DeploymentResult;
import dev.lockstep.events.Outcome;
import dev.lockstep.history.Event;
import dev.lockstep.history.Words;
import dev.lockstep.state.Desired;
import j2html.tags.DomContent;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** A deployment's timeline. A large one shows each schema's most telling models, and leads to the rest. */
final class DeploymentPage {
    private static final int SCHEMAS = 20;
    private static final int ROWS = 200;
    private static final int NAMED_ON_PATH = 12;

    private final View view;
    private final Run run;
    private final Axis axis;
    private final List<Track> path;
    private final Set<Track> slowest;

    DeploymentPage(View view, Run run) {
        this.view = view;
        this.run = run;
        axis = new Axis(run.request().at(), run.endOr(view.now()));
        path = run.slowestPath(axis.end());
        slowest = Set.copyOf(path);
    }

    Page page() {
        Event.Request request = run.request();
        return new Page(
                request.action(),
                each(
                        h1(text(request.action()), Parts.badge(run.result().map(DeploymentResult::getOutcome))),
                        p(
                                        span(Parts.progress(run)),
                                        span(Parts.took(Span.between(axis.start(), axis.end()))),
                                        span("by " + Words.of(request.requester())),
                                        Parts.when(request.at()),
                                        span(run.target()),
                                        code(request.id()))
                                .withClass("facts"),
                        held(),
                        run.forgotten()
                                ? p(
                                        text("Only the latest timelines are kept. For its changes and their SQL: "),
                                        code("lockstep history --deployment " + request.id() + view.options()))
                                : each(iff(!path.isEmpty(), slowestPath()), timeline())));
    }

    private DomContent held() {
        Paged<Desired> held = new Paged<>(
                Objects.requireNonNull(view.activity().targets().get(run.target()))
                        .desires()
                        .held(run.request().id()),
                SCHEMAS,
                view.address(),
                "held");
        return held.all().isEmpty()
                ? text("")
                : Parts.card(
                        "Held for approval",
                        Parts.grid(
                                List.of("Relation", "Why"),
                                held.items().stream()
                                        .map(hold -> tr(
                                                td(Parts.name(run.target(), hold.getRelation())),
                                                td(text(hold.getReason()), Parts.approval(view, hold))))),
                        held.links());
    }

    private DomContent slowestPath() {
        Duration worked = path.stream().map(this::worked).reduce(Duration.ZERO, Duration::plus);
        Duration whole = Span.between(axis.start(), path.get(path.size() - 1).endOr(axis.end()));
        List<Track> named =
                best(path, NAMED_ON_PATH, Comparator.comparing(this::worked).reversed());
        return Parts.card(
                "Slowest path",
                ol(each(
                                named,
                                track -> li(
                                        Parts.name(run.target(), track.relation()),
                                        Parts.faint(" " + Parts.took(worked(track))))))
                        .withClass("path"),
                p(Parts.faint(Words.count(path.size(), "model")
                        + (named.size() < path.size() ? ", of which these took longest" : "")
                        + ": " + Parts.took(worked) + " in statements, and "
                        + Parts.took(Span.between(
                                axis.start().plus(worked), axis.start().plus(whole)))
                        + " waiting for inspections, plans and free slots.")));
    }

    private DomContent timeline() {
        String only = view.address().get("schema");
        Map<String, List<Track>> schemas = run.tracks().stream()
                .filter(track -> slowest.contains(track)
                        || !track.outcome().equals(Optional.of(Outcome.UNCHANGED))
                        || !track.spans().isEmpty())
                .collect(Collectors.groupingBy(
                        track -> Names.of(Names.schemaOf(track.relation())), LinkedHashMap::new, Collectors.toList()));
        if (schemas.isEmpty() && run.outages().isEmpty()) {
            return p(run.result().isPresent() ? "No statement was sent." : "No statement has been sent yet.");
        }
        Paged<String> names = new Paged<>(
                schemas.keySet().stream()
                        .filter(name -> only.isEmpty() || name.equals(only))
                        .toList(),
                SCHEMAS,
                view.address(),
                "page");
        return Parts.card(
                "Timeline",
                legend(),
                div(
                                row(
                                        only.isEmpty()
                                                ? span()
                                                : a("All schemas")
                                                        .withHref(
                                                                Address.of(run).href()),
                                        axis.ruler(),
                                        span()),
                                iff(!run.outages().isEmpty(), row(span("Warehouse"), axis.bars(run.outages()), span())),
                                each(
                                        names.items(),
                                        name -> schema(
                                                name,
                                                schemas.getOrDefault(name, List.of()),
                                                only.isEmpty()
                                                        ? ROWS / names.items().size()
                                                        : 0)))
                        .withClass("timeline"),
                names.links());
    }

    /** With a {@code limit} of 0 it shows all the models, a page at a time. */
    private DomContent schema(String name, List<Track> tracks, int limit) {
        List<Span> ddl = tracks.stream()
                .flatMap(track -> track.spans().stream())
                .filter(span -> span.kind() == Span.Kind.DDL)
                .toList();
        Paged<Track> all = new Paged<>(tracks, ROWS, view.address(), "rows");
        Comparator<Track> telling = Comparator.comparing((Track track) -> !slowest.contains(track))
                .thenComparing(track -> !track.outcome()
                        .map(Set.of(Outcome.FAILED, Outcome.HELD)::contains)
                        .orElse(!track.spans().isEmpty()))
                .thenComparing(this::worked, Comparator.reverseOrder());
        List<Track> shown = limit == 0 ? all.items() : best(tracks, limit, telling);
        DomContent more = p(a("All " + Words.count(tracks.size(), "model") + " of " + name)
                .withHref(Address.of(run).with("schema", name).href()));
        return section(
                row(h3(name), axis.bars(ddl), Parts.faint(String.format(Locale.ROOT, "%,d DDL, in order", ddl.size()))),
                each(shown, this::model),
                limit == 0 ? all.links() : iff(shown.size() < tracks.size(), more));
    }

    private DomContent model(Track track) {
        return details(
                        summary(
                                        span(track.relation().getName())
                                                .withTitle(track.relation().getName()),
                                        axis.bars(track),
                                        span(
                                                Parts.badge(track.outcome()),
                                                Parts.faint(track.spans().isEmpty() ? "" : Parts.took(worked(track)))))
                                .withClass("row"),
                        div(
                                p(
                                        Parts.name(run.target(), track.relation()),
                                        text("  " + track.reason()),
                                        iff(
                                                track.blocker(),
                                                parent -> Parts.faint("  after " + Names.of(parent.relation())))),
                                iff(
                                        !track.spans().isEmpty(),
                                        Parts.grid(
                                                List.of("At", "Took", "Kind", "Statement"),
                                                track.spans().stream().map(this::step)))))
                .withData("key", Names.of(track.relation()))
                .withCondClass(slowest.contains(track), "slowest");
    }

    private DomContent step(Span span) {
        return tr(
                td(Parts.took(Span.between(axis.start(), span.start()))).withClass("number"),
                td(Parts.took(Span.between(span.start(), span.endOr(axis.end()))))
                        .withClass("number"),
                td(span.kind().label()).withClass("number"),
                td(code(span.sql()), iff(!span.problem().isEmpty(), small(span.problem()))));
    }

    private DomContent legend() {
        return ul(
                        each(Arrays.stream(Span.Kind.values())
                                .filter(kind -> kind != Span.Kind.OUTAGE
                                        || !run.outages().isEmpty())
                                .map(kind -> li(kind.label()).withClass(Words.of(kind)))),
                        li("failed or sent again").withClass("problem"),
                        li("waiting").withClass("wait"),
                        li("slowest path").withClass("slowest"))
                .withClass("legend");
    }

    private static DomContent row(DomContent label, DomContent bars, DomContent end) {
        return div(label, bars, end).withClass("row");
    }

    private Duration worked(Track track) {
        return track.worked(axis.end());
    }

    /** The first few by rank, in the order that they had. */
    private static List<Track> best(List<Track> tracks, int limit, Comparator<Track> rank) {
        Set<Track> chosen = tracks.stream().sorted(rank).limit(limit).collect(Collectors.toSet());
        return tracks.stream().filter(chosen::contains).toList();
    }
}
