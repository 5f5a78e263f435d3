package dev.lockstep.clickhouse.plan;

import static java.util.stream.Collectors.joining;

import dev.lockstep.clickhouse.catalog.Question;
import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.clickhouse.model.Shape;
import dev.lockstep.clickhouse.sql.Code;
import dev.lockstep.clickhouse.sql.Spelling;
import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.core.model.Hooks;
import dev.lockstep.events.Answer;
import dev.lockstep.events.Change;
import dev.lockstep.events.Probe;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Compares what a model asks for with what is stored: by spelling first, and through the server where that differs. */
public record Comparison(Subject subject) {
    /** {@code frame} is a statement with %s where the two texts belong. */
    public boolean same(String frame, String wanted, String stored) {
        if (Spelling.same(wanted, stored)) {
            return true;
        }
        return !wanted.isEmpty()
                && !stored.isEmpty()
                && ask(Question.SAME.about(frame.formatted(wanted), Map.of(Question.OTHER, frame.formatted(stored))))
                        .getRows()
                        .equals(List.of(List.of("true")));
    }

    /** The server does not show a password in a view's query, so there the mark's {@code definition} decides. */
    public boolean sameQuery(String wanted, Stored view, String definition) {
        boolean edited = view.mark()
                .filter(mark -> !mark.getDefinition().equals(definition))
                .isPresent();
        return !(edited && view.query().contains("'[HIDDEN]'")) && same("%s", wanted, view.query());
    }

    public Answer describe(String query) {
        return ask(describing(query));
    }

    public Probe describing(String query) {
        return Question.COLUMNS.about(query, subject.spec().settings());
    }

    /** The types of a query's columns, in order. Empty in a preview that cannot know them yet. */
    public Optional<Map<String, String>> columns(String query) {
        Answer answer = describe(query);
        if (answer.getError() != null) {
            // A pre-hook may make what the query reads. The model is planned again once the hooks have run.
            boolean hooksDue = subject.existing().isPresent()
                    && !Hooks.before(
                                    subject.task().model(),
                                    false,
                                    subject.task().milestones())
                            .isEmpty();
            if (subject.task().provisional() || hooksDue) {
                return Optional.empty();
            }
            throw subject.spec().invalid(answer.getError());
        }
        Map<String, String> columns = new LinkedHashMap<>();
        answer.getRows().forEach(row -> columns.put(row.get(0), row.get(1)));
        return Optional.of(columns);
    }

    /** Fails the model unless the query gives exactly the columns of its contract. */
    public void enforceContract(String query) {
        if (!subject.spec().contracted()) {
            return;
        }
        String declared = Shape.contract(subject.spec()).stream()
                .map(column -> "defaultValueOfTypeName(%s) AS %s"
                        .formatted(Sql.literal(column.type()), Sql.identifier(column.name())))
                .collect(joining(", ", "SELECT ", ""));
        Map<String, String> promised = columns(declared).orElse(Map.of());
        List<Change> breaches = differences(promised, columns(query).orElse(promised));
        if (!breaches.isEmpty()) {
            throw subject.spec().invalid("its query breaks its contract: " + inWords(breaches));
        }
    }

    /** How the query's columns differ from those of the relation that an INSERT can name. */
    public List<Change> columnChanges(Stored relation, String query) {
        Map<String, String> present = new LinkedHashMap<>();
        relation.columns().forEach(column -> present.put(column.getName(), column.getType()));
        List<Change> changes =
                new ArrayList<>(differences(present, columns(query).orElse(present)));
        changes.removeIf(change -> change.getAfter() == null
                && relation.column(change.getSubject())
                        .filter(column -> column.getAttributes().containsKey("materialized")
                                || column.getAttributes().containsKey("alias"))
                        .isPresent());
        return changes;
    }

    private static List<Change> differences(Map<String, String> before, Map<String, String> after) {
        Map<String, String> flat = flatten(after);
        List<Change> changes = new ArrayList<>();
        Map<String, String> old = flatten(before);
        flat.forEach((name, type) -> {
            String was = old.remove(name);
            if (was == null || !Spelling.same(was, type)) {
                changes.add(new Change("column", name, was, type));
            }
        });
        old.forEach((name, type) -> changes.add(new Change("column", name, type, null)));
        return changes;
    }

    /** A table stores a Nested column as an array for each of its fields. */
    private static Map<String, String> flatten(Map<String, String> columns) {
        Map<String, String> flat = new LinkedHashMap<>();
        columns.forEach((name, type) -> {
            if (type.startsWith("Nested(")) {
                for (Code field : Code.of(type).inside(1).split(",")) {
                    flat.put(
                            name + "." + field.value(0),
                            "Array(" + field.from(1).text() + ")");
                }
            } else {
                flat.put(name, type);
            }
        });
        return flat;
    }

    public static String inWords(List<Change> changes) {
        return changes.stream()
                .map(change -> (change.getKind() + " " + change.getSubject()).strip()
                        + (change.getBefore() == null
                                ? " is new"
                                : change.getAfter() == null
                                        ? " is missing"
                                        : " goes from " + change.getBefore() + " to " + change.getAfter()))
                .collect(joining(", "));
    }

    private Answer ask(Probe probe) {
        return subject.draft().catalog().ask(probe);
    }
}
