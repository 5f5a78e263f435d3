package dev.lockstep.clickhouse.catalog;

import dev.lockstep.clickhouse.sql.Code;
import dev.lockstep.core.model.Marks;
import dev.lockstep.core.sql.Token;
import dev.lockstep.events.Mark;
import dev.lockstep.events.ObservedColumn;
import dev.lockstep.events.ObservedRelation;
import dev.lockstep.events.RelationName;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Turns the CREATE statement that the server stores into an observation. Column TTLs, indexes and schedules are found
 * nowhere else, and the statement holds the rest too, so one system table is enough.
 */
public final class Definitions {
    private static final List<String> CLAUSES = List.of(
            "ENGINE",
            "PARTITION BY",
            "PRIMARY KEY",
            "ORDER BY",
            "SAMPLE BY",
            "TTL",
            "SETTINGS",
            "COMMENT",
            "SOURCE",
            "LIFETIME",
            "LAYOUT",
            "RANGE",
            "DEFINER =",
            "SQL SECURITY");
    private static final List<String> COLUMN_CLAUSES = List.of(
            "DEFAULT", "MATERIALIZED", "ALIAS", "EPHEMERAL", "COMMENT", "CODEC", "STATISTICS", "TTL", "SETTINGS");

    private Definitions() {}

    /** A relation's comment: what people wrote, then the mark. */
    public static String comment(String description, Mark mark) {
        return (description.isEmpty() ? "" : description + "\n") + Marks.format(mark);
    }

    public static ObservedRelation parse(RelationName name, String statement, String comment) {
        Map<String, String> attributes = new TreeMap<>();
        int lastLine = comment.lastIndexOf('\n');
        Mark mark = Marks.parse(comment.substring(lastLine + 1)).orElse(null);
        attributes.put("comment", mark == null ? comment : comment.substring(0, Math.max(lastLine, 0)));

        Code code = Code.of(statement);
        boolean materialized = code.is(1, "materialized");
        String kind = materialized ? Stored.MATERIALIZED_VIEW : code.value(1).toLowerCase(Locale.ROOT);
        Code rest = code.from(materialized ? 6 : 5);
        if (kind.endsWith(Stored.VIEW)) {
            int as = rest.find("as");
            Code query = rest.from(as + 1);
            // Before 26.2, the comment follows the query.
            if (query.is(query.size() - 2, "comment") && query.isKind(query.size() - 1, Token.Kind.STRING)) {
                query = query.slice(0, query.size() - 2).bare();
            }
            attributes.put("query", query.text());
            rest = rest.slice(0, as);
        }
        int open = rest.find("(");
        if (materialized) {
            addScheduleAndTarget(rest.slice(0, open), attributes);
        }
        List<ObservedColumn> columns = new ArrayList<>();
        if (open < rest.size()) {
            Code elements = rest.inside(open);
            elements.split(",").forEach(element -> addElement(element, columns, attributes));
            rest = rest.from(open + elements.size() + 2);
            if (kind.equals(Stored.DICTIONARY)) {
                attributes.put("fields", elements.text());
            }
        }
        clauses(rest, CLAUSES).forEach((clause, body) -> addClause(clause, body, attributes));
        attributes.values().removeIf(String::isEmpty);
        Stored unlinked = new Stored(new ObservedRelation(name, kind, mark, columns, attributes, List.of()));
        return new ObservedRelation(name, kind, mark, columns, attributes, links(unlinked));
    }

    /** The parts of a statement that each of the keywords opens, by the keyword in snake case. */
    public static Map<String, Code> clauses(Code code, List<String> keywords) {
        Map<Integer, String> starts = new TreeMap<>();
        for (String keyword : keywords) {
            String[] words = keyword.split(" ", -1);
            // The server writes keywords in capitals, which tells them from a column named ttl or comment.
            code.outside(at -> code.is(at, words) && code.value(at).equals(words[0])).stream()
                    .findFirst()
                    .ifPresent(at -> starts.put(at, keyword));
        }
        Map<String, Code> clauses = new LinkedHashMap<>();
        List<Integer> bounds = new ArrayList<>(starts.keySet());
        bounds.add(code.size());
        starts.forEach((at, keyword) -> clauses.put(
                keyword.replace(" =", "").replace(' ', '_').toLowerCase(Locale.ROOT),
                code.slice(at + keyword.split(" ", -1).length, bounds.get(bounds.indexOf(at) + 1))));
        return clauses;
    }

    private static void addScheduleAndTarget(Code head, Map<String, String> attributes) {
        int to = head.find("to");
        attributes.put("target", head.slice(to + 1, to + 4).text());
        if (head.is(0, "refresh")) {
            boolean append = head.is(to - 1, "append");
            attributes.put("refresh", head.slice(1, append ? to - 1 : to).text());
            attributes.put("append", append ? "true" : "");
        }
    }

    private static void addElement(Code element, List<ObservedColumn> columns, Map<String, String> attributes) {
        if (!element.isKind(0, Token.Kind.QUOTED)) {
            attributes.put(
                    element.value(0).toLowerCase(Locale.ROOT) + "." + element.value(1),
                    element.from(2).text());
        } else if (Staging.isEpochColumn(element.value(0))) {
            attributes.put(element.value(0), element.from(1).text());
        } else {
            Code definition = element.from(1);
            Map<String, String> parts = new TreeMap<>();
            clauses(definition, COLUMN_CLAUSES)
                    .forEach((clause, body) -> parts.put(
                            clause,
                            clause.equals("comment")
                                    ? body.value(0)
                                    : body.bare().text()));
            int typeEnd = definition.outside(at -> COLUMN_CLAUSES.contains(definition.value(at))).stream()
                    .findFirst()
                    .orElse(definition.size());
            columns.add(new ObservedColumn(
                    element.value(0), definition.slice(0, typeEnd).text(), parts));
        }
    }

    private static void addClause(String clause, Code body, Map<String, String> attributes) {
        switch (clause) {
            case "comment" -> {}
            case "engine" -> attributes.put(clause, body.from(1).text());
            case "settings" ->
                body.split(",")
                        .forEach(setting -> attributes.put(
                                "setting." + setting.value(0), setting.from(2).text()));
            default -> attributes.put(clause, body.bare().text());
        }
    }

    private static List<RelationName> links(Stored relation) {
        Set<RelationName> links = new LinkedHashSet<>();
        Staging.owner(relation.name()).ifPresent(links::add);
        Mark mark = relation.observed().getMark();
        if (mark != null && Staging.isHalfBuilt(relation.name())) {
            links.add(mark.getRelation());
        }
        if (relation.is(Stored.MATERIALIZED_VIEW) && !relation.owner().equals(relation.name())) {
            links.add(relation.owner());
        }
        relation.target().ifPresent(links::add);
        relation.source().ifPresent(links::add);
        links.addAll(Details.relations(relation.detail(Details.CONCERNS)));
        return List.copyOf(links);
    }
}
