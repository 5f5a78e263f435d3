package dev.lockstep.console.pages;

import static j2html.TagCreator.each;
import static j2html.TagCreator.h1;
import static j2html.TagCreator.iff;
import static j2html.TagCreator.small;
import static j2html.TagCreator.td;
import static j2html.TagCreator.tr;

import dev.lockstep.console.activity.Run;
import dev.lockstep.core.model.Names;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.ObservedColumn;
import dev.lockstep.history.Event;
import dev.lockstep.history.Words;
import j2html.tags.DomContent;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Finds the models and deployments that hold every word. {@code is:held} and the like ask for a state. */
final class SearchPage {
    private static final int HITS = 50;
    private static final int RUNS = 10;
    private static final String STATE = "is:";

    private final View view;
    private final List<String> words;
    private final List<String> states;

    /** Where the words were found, best first. */
    private enum Place {
        WHOLE_NAME,
        NAME,
        COLUMNS,
        DESCRIPTION,
        SQL
    }

    private record Hit(Standing standing, Place place) {}

    SearchPage(View view) {
        this.view = view;
        List<String> all = Pattern.compile("\\s+")
                .splitAsStream(lower(view.address().get("q")))
                .filter(word -> !word.isEmpty())
                .distinct()
                .toList();
        words = all.stream().filter(word -> !word.startsWith(STATE)).toList();
        states = all.stream()
                .filter(word -> word.startsWith(STATE))
                .map(word -> word.substring(STATE.length()))
                .toList();
    }

    Page page() {
        Paged<Hit> hits = new Paged<>(
                Standing.all(view.activity())
                        .filter(standing -> states.stream().allMatch(standing::is))
                        .flatMap(standing -> place(standing).map(place -> new Hit(standing, place)).stream())
                        .sorted(Comparator.comparing(Hit::place)
                                .thenComparing(hit -> hit.standing().relation(), Names.ORDER))
                        .toList(),
                HITS,
                view.address(),
                "page");
        Paged<Run> runs = new Paged<>(
                words.isEmpty() || !states.isEmpty()
                        ? List.of()
                        : view.activity().runs().stream().filter(this::matches).toList(),
                RUNS,
                view.address(),
                "runs");
        return new Page(
                "Search",
                each(
                        iff(hits.all().isEmpty() && runs.all().isEmpty(), h1("Nothing matches")),
                        iff(
                                !hits.all().isEmpty(),
                                Parts.card(
                                        Words.count(hits.all().size(), "model"),
                                        Parts.grid(
                                                List.of("State", "Relation", "Materialized", ""),
                                                hits.items().stream().map(this::row)),
                                        hits.links())),
                        iff(
                                !runs.all().isEmpty(),
                                Parts.card(
                                        Words.count(runs.all().size(), "deployment"),
                                        Parts.runs(view, runs.items()),
                                        runs.links()))));
    }

    /** The worst place that any word needs. */
    private Optional<Place> place(Standing standing) {
        String name = lower(standing.relation().getName());
        if (words.equals(List.of(name))) {
            return Optional.of(Place.WHOLE_NAME);
        }
        List<String> missing = new ArrayList<>(words);
        for (Place place : EnumSet.range(Place.NAME, Place.SQL)) {
            missing.removeIf(lower(contents(standing, place))::contains);
            if (missing.isEmpty()) {
                return Optional.of(place);
            }
        }
        return Optional.empty();
    }

    private static String contents(Standing standing, Place place) {
        return switch (place) {
            case WHOLE_NAME, NAME ->
                Names.of(standing.relation()) + " " + standing.desired().getModel();
            case COLUMNS ->
                standing.state().observations().get(standing.relation()).stream()
                        .flatMap(observed -> observed.getColumns().stream())
                        .map(ObservedColumn::getName)
                        .collect(Collectors.joining(" "));
            case DESCRIPTION ->
                standing.model().map(ModelDefinition::getDescription).orElse("");
            case SQL -> standing.model().map(ModelDefinition::getSql).orElse("");
        };
    }

    private boolean matches(Run run) {
        Event.Request request = run.request();
        String about = String.join(
                " ",
                request.id(),
                request.action(),
                Words.of(request.requester()),
                Objects.requireNonNullElse(request.requester().getGitCommit(), ""));
        return words.stream().allMatch(lower(about)::contains);
    }

    private DomContent row(Hit hit) {
        Standing standing = hit.standing();
        String found = switch (hit.place()) {
            case WHOLE_NAME, NAME -> Words.oneLine(standing.reason());
            case COLUMNS -> "found in its columns";
            case DESCRIPTION -> "found in its description";
            case SQL -> "found in its SQL";
        };
        return tr(
                td(Parts.badge(standing.word())),
                td(
                        Parts.name(standing.target(), standing.relation()),
                        iff(view.activity().targets().size() > 1, small(standing.target()))),
                td(standing.model().map(ModelDefinition::getMaterialized).orElse("")),
                td(Parts.faint(found), Parts.approval(view, standing.desired())));
    }

    private static String lower(String words) {
        return words.toLowerCase(Locale.ROOT);
    }
}
