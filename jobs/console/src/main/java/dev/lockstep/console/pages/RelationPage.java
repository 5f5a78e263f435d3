package dev.lockstep.console.pages;

import static j2html.TagCreator.a;
import static j2html.TagCreator.article;
import static j2html.TagCreator.code;
import static j2html.TagCreator.details;
import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.h1;
import static j2html.TagCreator.h2;
import static j2html.TagCreator.iff;
import static j2html.TagCreator.li;
import static j2html.TagCreator.p;
import static j2html.TagCreator.section;
import static j2html.TagCreator.span;
import static j2html.TagCreator.summary;
import static j2html.TagCreator.td;
import static j2html.TagCreator.text;
import static j2html.TagCreator.tr;
import static j2html.TagCreator.ul;

import dev.lockstep.console.activity.Past;
import dev.lockstep.core.model.Names;
import dev.lockstep.core.state.TargetState;
import dev.lockstep.events.Drift;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.ModelResult;
import dev.lockstep.events.ObservedRelation;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.RelationName;
import dev.lockstep.history.Event;
import dev.lockstep.history.Words;
import j2html.tags.DomContent;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** A relation as it stands, its neighbours, and its past. A source or a dropped model has a page too. */
final class RelationPage {
    private static final int NEIGHBOURS = 30;

    private final View view;
    private final TargetState state;
    private final String target;
    private final RelationName relation;

    RelationPage(View view, TargetState state) {
        this.view = view;
        this.state = state;
        target = view.address().get("target");
        relation = view.address().relation();
    }

    Optional<Page> page() {
        Optional<Standing> standing = standing(relation);
        Optional<ModelDefinition> model = standing.flatMap(Standing::model);
        Optional<ObservedRelation> observed = state.observations().get(relation);
        Past past = view.activity().past(target, relation);
        List<RelationName> children = Standing.of(target, state)
                .filter(other -> other.model()
                        .filter(child -> child.getParents().contains(relation))
                        .isPresent())
                .map(Standing::relation)
                .toList();
        if (standing.isEmpty()
                && observed.isEmpty()
                && children.isEmpty()
                && past.entries().isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(new Page(
                Names.of(relation),
                each(
                        h1(text(Names.of(relation)), badge(relation)),
                        p(
                                        span(model.map(ModelDefinition::getMaterialized)
                                                .orElse("no model")),
                                        iff(
                                                model.map(ModelDefinition::getPath)
                                                        .filter(path -> !path.isEmpty()),
                                                path -> code(path)),
                                        iff(
                                                standing,
                                                found -> span("project "
                                                        + found.desired().getProject())),
                                        span(target))
                                .withClass("facts"),
                        iff(
                                model.map(ModelDefinition::getDescription).filter(words -> !words.isBlank()),
                                words -> p(words)),
                        iff(
                                standing.filter(found -> found.is("held") || found.is("failed") || found.is("skipped")),
                                this::stopped),
                        iff(standing.flatMap(Standing::drift), this::drift),
                        div(
                                        neighbours(
                                                "Parents",
                                                model.map(ModelDefinition::getParents)
                                                        .orElse(List.of())),
                                        neighbours("Children", children))
                                .withClass("pair"),
                        div(
                                        each(model.stream()
                                                .map(found -> Parts.card(
                                                        "Query, as last asked for", Parts.sql(found.getSql())))),
                                        iff(observed, RelationPage::columns))
                                .withClass("pair"),
                        iff(!past.entries().isEmpty(), history(past)))));
    }

    private DomContent stopped(Standing standing) {
        return section(
                        h2(
                                standing.is("held")
                                        ? "A change is held"
                                        : "Its last deployment " + (standing.is("failed") ? "failed" : "skipped it")),
                        p(standing.reason()),
                        Parts.approval(view, standing.desired()))
                .withClasses("card", standing.word());
    }

    private DomContent drift(Drift drift) {
        return section(
                        h2("It has drifted"),
                        p(drift.getReason()),
                        Parts.diffs(drift.getChanges()),
                        p(text("To repair it: "), code("lockstep apply" + view.options())))
                .withClasses("card", "drifted");
    }

    private DomContent neighbours(String heading, List<RelationName> relations) {
        Paged<RelationName> paged = new Paged<>(
                relations.stream().distinct().sorted(Names.ORDER).toList(),
                NEIGHBOURS,
                view.address(),
                heading.toLowerCase(Locale.ROOT));
        return Parts.card(
                heading,
                relations.isEmpty()
                        ? p(Parts.faint("None"))
                        : ul(each(paged.items(), other -> li(Parts.name(target, other), badge(other))))
                                .withClass("neighbours"),
                paged.links());
    }

    private static DomContent columns(ObservedRelation observed) {
        return Parts.card(
                "Columns, as last seen",
                Parts.grid(
                        List.of("Name", "Type"),
                        observed.getColumns().stream()
                                .map(column -> tr(td(code(column.getName())), td(code(column.getType()))))));
    }

    private DomContent history(Past past) {
        return Parts.card(
                "History",
                each(past.entries(), this::entry),
                iff(past.cut(), p(Parts.faint("`lockstep history` shows the earlier changes."))));
    }

    private DomContent entry(Past.Entry entry) {
        if (entry.event() instanceof Event.ModelEnded ended) {
            return change(ended, entry.repeats());
        }
        Drift drift = ((Event.Drifted) entry.event()).drift();
        return article(
                p(
                                Parts.badge(drift.getDrifted() ? "drifted" : "matches"),
                                Parts.when(entry.event().at()))
                        .withClass("facts"),
                p(drift.getReason()),
                Parts.diffs(drift.getChanges()));
    }

    private DomContent change(Event.ModelEnded ended, int repeats) {
        ModelResult result = ended.asWritten();
        Event.Request request = ended.request();
        List<String> statements = result.getStatements();
        return article(
                p(
                                Parts.badge(Words.of(result.getOutcome())),
                                Parts.when(ended.at()),
                                a(request.action())
                                        .withHref(Address.deployment(target, request.id())
                                                .href()),
                                span("by " + Words.of(request.requester())),
                                iff(repeats > 0, span("and " + Words.count(repeats, "time") + " before")))
                        .withClass("facts"),
                p(result.getReason()),
                Parts.diffs(result.getChanges()),
                each(result.getNotes(), note -> p(Parts.faint("Note: " + note))),
                iff(
                        !statements.isEmpty(),
                        details(
                                        summary(Words.count(statements.size(), "statement")
                                                + (result.getOutcome() == Outcome.HELD ? ", not sent" : "")),
                                        Parts.sql(String.join(";\n\n", statements)))
                                .withData("key", request.id())));
    }

    private Optional<Standing> standing(RelationName name) {
        return state.desires().get(name).map(desired -> new Standing(target, state, desired));
    }

    private DomContent badge(RelationName name) {
        return Parts.badge(standing(name).map(Standing::word).orElse("unmanaged"));
    }
}
