package dev.lockstep.databricks.plan;

import static dev.lockstep.databricks.sql.Sql.SQL;
import static java.util.stream.Collectors.joining;

import dev.lockstep.databricks.sql.Column;
import dev.lockstep.databricks.traits.Check;
import dev.lockstep.databricks.traits.Trait;
import dev.lockstep.events.Answer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * A model's enforced contract. As in dbt, the query's names and types must match it. A decimal's digits, a collation
 * and a length may differ, and the contract then decides them.
 */
record Contract(Job job) {
    Query enforce(Query query) {
        Map<String, Column> promised = Column.index(promised());
        Map<String, Column> given = Column.index(query.columns());
        Map<String, Column> written = Column.index(job.declared().contract());
        List<String> faults = new ArrayList<>();
        given.keySet().stream()
                .filter(name -> !promised.containsKey(name))
                .forEach(name -> faults.add(name + " is not in the contract"));
        List<Column> result = new ArrayList<>();
        promised.forEach((name, column) -> {
            Column found = given.get(name);
            if (found == null || !family(found).equals(family(column))) {
                faults.add(name + " is " + (found == null ? "missing" : found.type() + ", not " + column.type()));
            } else {
                // Where the contract names no collation, the query's stands.
                String type = found.withoutCollation().sameType(column) ? found.type() : column.type();
                result.add(new Column(found.name(), type).withLengthsOf(written.getOrDefault(name, column)));
            }
        });
        if (!faults.isEmpty()) {
            throw job.declared().invalid("its query breaks its contract: " + String.join(", ", faults));
        }
        return job.declared().view() || result.equals(query.columns())
                ? query
                : convert(query, result, column -> !column.equals(given.get(column.key())));
    }

    /** CREATE ... AS cannot give a column a length, so each write checks the lengths itself. */
    Query convert(Query query, List<Column> columns, Predicate<Column> cast) {
        Map<String, Column> written = Column.index(job.declared().contract());
        List<String> selected = new ArrayList<>();
        for (Column column : columns) {
            String name = SQL.identifier(column.name());
            List<Trait> limit = Optional.ofNullable(written.get(column.key())).flatMap(Column::length).stream()
                    .<Trait>map(length -> new Check("", name + " IS NULL OR length(rtrim(" + name + ")) <= " + length))
                    .toList();
            selected.add(Gate.checked(
                    column,
                    cast.test(column)
                            ? "CAST(" + name + " AS " + column.withoutLengths().sqlType() + ")"
                            : name,
                    limit));
        }
        return new Query(
                "SELECT " + String.join(", ", selected) + " FROM " + query.rows() + " AS model",
                columns,
                query.checksum());
    }

    /** The warehouse spells the declared types, so that INTEGER is INT. */
    private List<Column> promised() {
        List<Column> declared = job.declared().contract();
        if (declared.isEmpty()) {
            throw job.declared().invalid("an enforced contract needs columns");
        }
        Answer answer =
                Query.describe(job, declared.stream().map(this::typedNull).collect(joining(", ", "SELECT ", "")));
        if (answer.getError() != null) {
            throw job.declared().invalid("a data_type in its contract is not valid: " + answer.getError());
        }
        return Query.columns(answer);
    }

    private String typedNull(Column column) {
        if (column.type().isEmpty()) {
            throw job.declared().invalid("its contract lacks the data_type of " + column.name());
        }
        return "CAST(NULL AS %s) AS %s".formatted(column.type(), SQL.identifier(column.name()));
    }

    private static String family(Column column) {
        return column.withoutCollation().type().replaceAll("decimal\\(\\d+,\\d+\\)", "decimal");
    }
}
