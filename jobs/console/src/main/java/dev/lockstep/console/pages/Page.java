package dev.lockstep.console.pages;

import static j2html.TagCreator.a;
import static j2html.TagCreator.body;
import static j2html.TagCreator.document;
import static j2html.TagCreator.each;
import static j2html.TagCreator.form;
import static j2html.TagCreator.h1;
import static j2html.TagCreator.head;
import static j2html.TagCreator.header;
import static j2html.TagCreator.html;
import static j2html.TagCreator.iff;
import static j2html.TagCreator.input;
import static j2html.TagCreator.link;
import static j2html.TagCreator.main;
import static j2html.TagCreator.meta;
import static j2html.TagCreator.p;
import static j2html.TagCreator.script;
import static j2html.TagCreator.span;
import static j2html.TagCreator.text;
import static j2html.TagCreator.title;

import j2html.tags.DomContent;
import java.util.Optional;

/** A page's own part. Pages are trees of elements, in which every text and attribute is escaped as it is written. */
public record Page(String name, DomContent content) {
    /** Empty when the address names nothing in the log. */
    public static Optional<Page> of(View view) {
        return switch (view.address().path()) {
            case "" -> Optional.of(new OverviewPage(view).page());
            case "deployment" ->
                view.activity()
                        .run(view.address().get("target"), view.address().get("id"))
                        .map(run -> new DeploymentPage(view, run).page());
            case "relation" ->
                Optional.ofNullable(view.activity().targets().get(view.address().get("target")))
                        .flatMap(state -> new RelationPage(view, state).page());
            case "search" -> Optional.of(new SearchPage(view).page());
            default -> Optional.empty();
        };
    }

    public static Page missing() {
        return new Page(
                "Not found",
                each(
                        h1("Not found"),
                        p(
                                text("The log holds nothing by that name. Search for it, or go to the "),
                                a("overview").withHref(Address.HOME.href()),
                                text("."))));
    }

    /** {@code source} names the log, {@code warning} is empty if all is well, and {@code version} changes when the page may have. */
    public String render(Address address, String source, String warning, String version) {
        return document(html(
                        head(
                                meta().withCharset("utf-8"),
                                meta().withName("viewport").withContent("width=device-width, initial-scale=1"),
                                title(name + " · Lockstep"),
                                link().withRel("icon").withHref("icon.svg"),
                                link().withRel("stylesheet").withHref("console.css"),
                                script().withSrc("console.js").isDefer()),
                        body(
                                header(
                                        a("Lockstep").withClass("brand").withHref(Address.HOME.href()),
                                        form(input().withType("search")
                                                        .withName("q")
                                                        .withValue(address.get("q"))
                                                        .withPlaceholder(
                                                                "Search models, columns, SQL and deployments  ( / )")
                                                        .attr("aria-label", "Search")
                                                        .attr("autocomplete", "off"))
                                                .withAction("search")
                                                .attr("role", "search"),
                                        span(source).withClass("source").withTitle(source)),
                                p("The console has stopped. This page is as it last was.")
                                        .withId("offline")
                                        .withClass("warning")
                                        .isHidden(),
                                main(iff(!warning.isEmpty(), p(warning).withClass("warning")), content)
                                        .withData("version", version)))
                .withLang("en"));
    }
}
