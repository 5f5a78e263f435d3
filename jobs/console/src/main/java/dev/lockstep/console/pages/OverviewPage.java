package dev.lockstep.console.pages;

import static j2html.TagCreator.a;
import static j2html.TagCreator.code;
import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.h1;
import static j2html.TagCreator.iff;
import static j2html.TagCreator.p;
import static j2html.TagCreator.span;
import static j2html.TagCreator.strong;
import static j2html.TagCreator.td;
import static j2html.TagCreator.text;
import static j2html.TagCreator.tr;

import dev.lockstep.console.activity.Activity;
import dev.lockstep.console.activity.Run;
import dev.lockstep.core.model.Names;
import dev.lockstep.core.state.TargetState;
import dev.lockstep.history.Words;
import j2html.tags.DomContent;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Each target, what needs attention, and the deployments. */
record OverviewPage(View view) {
    private static final int TROUBLES = 10;
    private static final int RUNS = 30;

    Page page() {
        Activity activity = view.activity();
        Paged<Run> runs = new Paged<>(
                activity.runs(), RUNS, Address.HOME.with("page", view.address().get("page")), "page");
        if (runs.all().isEmpty()) {
            return new Page(
                    "Overview",
                    each(
                            h1("Nothing has been deployed yet"),
                            p(
                                    text("Run "),
                                    code("lockstep apply" + view.options()),
                                    text(" in a dbt project, and follow it here."))));
        }
        return new Page(
                "Overview",
                each(
                        each(activity.targets(), (name, state) -> target(name, state)),
                        Parts.card("Deployments", Parts.runs(view, runs.items()), runs.links())));
    }

    private DomContent target(String name, TargetState state) {
        List<Standing> all = Standing.of(name, state).toList();
        List<Standing> troubled = all.stream()
                .filter(standing -> Standing.TROUBLES.stream().anyMatch(standing::is))
                .sorted(Comparator.comparing((Standing standing) -> !standing.is("held"))
                        .thenComparing(Standing::relation, Names.ORDER))
                .toList();
        return each(
                h1(name),
                iff(
                        state.delay(),
                        reason -> p("Waiting for the warehouse: " + reason).withClass("warning")),
                div(
                                figure(all.size(), "models", ""),
                                each(Stream.concat(Stream.of("running"), Standing.TROUBLES.stream())
                                        .map(word -> figure(
                                                all.stream()
                                                        .filter(standing -> standing.is(word))
                                                        .count(),
                                                word,
                                                "is:" + word))))
                        .withClass("figures"),
                iff(
                        !troubled.isEmpty(),
                        Parts.card(
                                "Needs attention",
                                Parts.grid(
                                        List.of("State", "Relation", "Why"),
                                        troubled.stream().limit(TROUBLES).map(this::trouble)),
                                iff(
                                        troubled.size() > TROUBLES,
                                        p(Parts.faint("And " + (troubled.size() - TROUBLES)
                                                + " more: the figures above lead to them."))))));
    }

    private static DomContent figure(long count, String word, String search) {
        return a(strong(String.format(Locale.ROOT, "%,d", count)), span(word))
                .withHref(Address.search(search).href())
                .withCondClass(count > 0, word);
    }

    private DomContent trouble(Standing standing) {
        return tr(
                td(Parts.badge(standing.word())),
                td(Parts.name(standing.target(), standing.relation())),
                td(text(Words.oneLine(standing.reason())), Parts.approval(view, standing.desired())));
    }
}
