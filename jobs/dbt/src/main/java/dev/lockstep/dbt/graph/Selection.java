package dev.lockstep.dbt.graph;

import dev.lockstep.core.model.BadInput;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Collectors;

/** dbt's {@code --select} and {@code --exclude}: a space is a union, and a comma an intersection. */
public final class Selection {
    private static final Pattern TERM = Pattern.compile(
            "(?<at>@)?(?<up>(?<upBy>\\d{0,9})\\+)?(?:(?<method>[\\w.]+):)?(?<value>.+?)(?<down>\\+(?<downBy>\\d{0,9}))?");
    private static final Pattern WILDCARD = Pattern.compile("\\*+|\\?|\\[(!?)([^]\\[\\\\]+)]|.");

    private final List<Criterion> select;
    private final List<Criterion> exclude;

    private record Criterion(String text, List<Term> intersection) {}

    /** One selector, whose {@code value} is what follows its method. */
    private record Term(String text, String value, Predicate<Resource> matches, Walk walk) {
        Set<String> matched(SelectorIndex index) {
            return index.candidates(value).stream()
                    .filter(matches)
                    .map(Resource::id)
                    .collect(Collectors.toSet());
        }
    }

    private record Walk(int up, int down, boolean parentsOfChildren) {
        static final Walk NONE = new Walk(0, 0, false);

        Set<String> from(Set<String> ids, Graph graph) {
            Set<String> found = reach(ids, down, graph::children);
            found.addAll(reach(parentsOfChildren ? found : ids, up, graph::parents));
            return found;
        }
    }

    public Selection(List<String> select, List<String> exclude) {
        this.select = parse(select);
        this.exclude = parse(exclude);
    }

    Set<String> of(Graph graph, Notes notes) {
        Set<String> chosen = new HashSet<>();
        SelectorIndex index = new SelectorIndex(select.isEmpty() && exclude.isEmpty() ? List.of() : graph.all());
        if (select.isEmpty()) {
            graph.all().forEach(resource -> chosen.add(resource.id()));
        } else {
            chosen.addAll(union(select, graph, index, notes));
            if (chosen.isEmpty()) {
                throw new BadInput("--select "
                        + String.join(" ", select.stream().map(Criterion::text).toList())
                        + " matches nothing that is enabled; check its spelling");
            }
        }
        chosen.removeAll(union(exclude, graph, index, notes));
        return chosen;
    }

    /** Selectors that walk the graph alike share one walk, so that a thousand times {@code name+} costs as one. */
    private static Set<String> union(List<Criterion> criteria, Graph graph, SelectorIndex index, Notes notes) {
        Map<Walk, Set<String>> starts = new HashMap<>();
        Map<String, Set<String>> expanded = new HashMap<>();
        for (Criterion criterion : criteria) {
            List<Term> terms = criterion.intersection();
            Set<String> found;
            if (terms.size() == 1) {
                found = terms.get(0).matched(index);
            } else {
                found = common(terms.stream()
                        .map(term -> expanded.computeIfAbsent(
                                term.text(), key -> term.walk().from(term.matched(index), graph)))
                        .toList());
            }
            if (found.isEmpty()) {
                notes.add("Selectors that match nothing", criterion.text());
            }
            starts.computeIfAbsent(terms.size() == 1 ? terms.get(0).walk() : Walk.NONE, key -> new HashSet<>())
                    .addAll(found);
        }
        Set<String> union = new HashSet<>();
        starts.forEach((walk, ids) -> union.addAll(walk.from(ids, graph)));
        return union;
    }

    private static Set<String> common(List<Set<String>> sets) {
        Set<String> common = new HashSet<>(Collections.min(sets, Comparator.comparingInt(Set::size)));
        sets.forEach(common::retainAll);
        return common;
    }

    private static Set<String> reach(Collection<String> from, int depth, Function<String, Collection<String>> edges) {
        Set<String> found = new HashSet<>(from);
        Collection<String> front = from;
        for (int step = 0; step < depth && !front.isEmpty(); step++) {
            List<String> next = new ArrayList<>();
            front.forEach(id -> edges.apply(id).stream().filter(found::add).forEach(next::add));
            front = next;
        }
        return found;
    }

    private static List<Criterion> parse(List<String> options) {
        return options.stream()
                .flatMap(option -> Arrays.stream(option.split("\\s+", -1)))
                .filter(text -> !text.isEmpty())
                .map(text -> new Criterion(
                        text,
                        Arrays.stream(text.split(",", -1)).map(Selection::term).toList()))
                .toList();
    }

    private static Term term(String text) {
        Matcher parts = TERM.matcher(text);
        if (!parts.matches() || (parts.group("at") != null && parts.group("down") != null)) {
            throw new BadInput("the selector \"" + text + "\" is not valid; write one such as +orders or tag:daily");
        }
        String value = parts.group("value");
        String method = parts.group("method") != null
                ? parts.group("method")
                : value.contains("/") ? "path" : value.matches("(?i).*\\.(sql|py|csv)") ? "file" : "fqn";
        boolean at = parts.group("at") != null;
        Walk walk = at
                ? new Walk(Integer.MAX_VALUE, Integer.MAX_VALUE, true)
                : new Walk(depth(parts, "up"), depth(parts, "down"), false);
        return new Term(text, value, method(method, value), walk);
    }

    private static int depth(Matcher parts, String direction) {
        String steps = parts.group(direction + "By");
        return steps == null ? 0 : steps.isEmpty() ? Integer.MAX_VALUE : Integer.parseInt(steps);
    }

    private static Predicate<Resource> method(String method, String value) {
        Predicate<String> like = glob(value, ".", "");
        return switch (method) {
            case "fqn" -> byName(value);
            case "tag" -> resource -> resource.tags().stream().anyMatch(like);
            case "path" -> {
                String path = value.replaceAll("^\\./|/+$", "");
                Predicate<String> within = glob(path, "[^/]", "(/.*)?");
                // dbt takes a model for its YAML file, but not for that file's folder.
                Predicate<String> file = glob(path, "[^/]", "");
                yield resource ->
                        within.test(resource.path()) || (!resource.yaml().isEmpty() && file.test(resource.yaml()));
            }
            case "file" ->
                resource -> {
                    String file = resource.path().substring(resource.path().lastIndexOf('/') + 1);
                    return like.test(file) || like.test(file.replaceFirst("\\.[^.]*$", ""));
                };
            case "source" -> bySource(List.of(value.split("\\.", -1)));
            case "package" -> resource -> like.test(resource.packageName());
            case "resource_type" -> resource -> resource.type().equals(value);
            case "config.materialized" -> resource -> resource.materialized().equals(value);
            default ->
                throw new BadInput("the selector method " + method + ": is not supported. Pass the names that"
                        + " `dbt ls --output name --select " + method + ":" + value + "` prints");
        };
    }

    /** A name, or the start of a dotted path through the folders, with or without the package. */
    private static Predicate<Resource> byName(String value) {
        Predicate<String> path = glob(value, ".", value.matches(".*[*?\\[].*") ? "" : "(\\..*)?");
        return resource -> {
            String dotted = String.join(".", resource.fqn());
            return !resource.type().equals("source")
                    && (resource.name().equals(value)
                            || resource.name().startsWith(value + ".v")
                            || path.test(dotted)
                            || path.test(dotted.substring(dotted.indexOf('.') + 1)));
        };
    }

    /** SOURCE, SOURCE.TABLE or PACKAGE.SOURCE.TABLE. */
    private static Predicate<Resource> bySource(List<String> parts) {
        int source = parts.size() > 2 ? 1 : 0;
        Predicate<String> inPackage = glob(source == 0 ? "*" : parts.get(0), ".", "");
        Predicate<String> inSource = glob(parts.get(source), ".", "");
        Predicate<String> table = glob(parts.size() == 1 ? "*" : parts.get(source + 1), ".", "");
        return resource -> resource.type().equals("source")
                && inPackage.test(resource.packageName())
                && inSource.test(resource.fqn().get(resource.fqn().size() - 2))
                && table.test(resource.name());
    }

    /** {@code any} is what a wildcard matches; two stars match anything. */
    private static Predicate<String> glob(String glob, String any, String suffix) {
        String regex = WILDCARD.matcher(glob.replace("**/", "**")).replaceAll(match -> {
            String part = match.group();
            if (match.group(2) != null) {
                return Matcher.quoteReplacement((match.group(1).isEmpty() ? "[" : "[^") + match.group(2) + "]");
            }
            return Matcher.quoteReplacement(
                    switch (part) {
                        case "?" -> any;
                        case "*" -> any + "*";
                        default -> part.startsWith("*") ? ".*" : Pattern.quote(part);
                    });
        });
        try {
            return Pattern.compile(regex + suffix).asMatchPredicate();
        } catch (PatternSyntaxException e) {
            throw new BadInput("the selector " + glob + " has a range in [ ] that is not valid", e);
        }
    }
}
