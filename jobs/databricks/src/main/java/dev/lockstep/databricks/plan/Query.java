package dev.lockstep.databricks.plan;

import static dev.lockstep.databricks.sql.Sql.SQL;
import static java.util.stream.Collectors.joining;

import dev.lockstep.databricks.catalog.Existing;
import dev.lockstep.databricks.sql.Actions;
import dev.lockstep.databricks.sql.Column;
import dev.lockstep.databricks.sql.Sql;
import dev.lockstep.databricks.sql.Syntax;
import dev.lockstep.events.Answer;
import dev.lockstep.events.ColumnDefinition;
import dev.lockstep.events.Probe;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** A form of the model's query, with the columns that the warehouse says it gives. */
record Query(String sql, List<Column> columns) {
    static Query full(Job job) {
        return described(job, job.task().model().getSql());
    }

    static Query described(Job job, String text) {
        String sql = Syntax.LEXER.trim(text);
        Answer answer = job.catalog().ask(probe(job, sql));
        if (answer.getError() == null && !answer.getRows().isEmpty()) {
            Query query = new Query(sql, columns(answer));
            if (Column.index(query.columns).size() < query.columns.size()) {
                throw job.declared().invalid("its query gives two columns of one name; rename one");
            }
            boolean enforced = job.declared().config().section("contract").flag("enforced", false);
            return enforced && !job.task().provisional() ? query.underContract(job) : query;
        }
        if (job.task().provisional()) {
            return new Query(sql, guess(job));
        }
        throw job.declared().invalid(Objects.toString(answer.getError(), "its query gives no columns"));
    }

    /** The query as it stands after FROM. */
    String rows() {
        return "(" + sql + ")";
    }

    private static Probe probe(Job job, String sql) {
        Map<String, String> arguments = job.task().provisional() ? Map.of(Actions.PROVISIONAL, "true") : Map.of();
        return new Probe(Actions.COLUMNS, sql, job.declared().setup().with(arguments));
    }

    private static List<Column> columns(Answer answer) {
        return answer.getRows().stream()
                .map(row -> new Column(row.get(0), row.get(1)))
                .toList();
    }

    /** For a preview below a parent that is not built: the columns of today, and any that the model speaks of. */
    private static List<Column> guess(Job job) {
        Map<String, Column> columns =
                Column.index(job.existing().map(Existing::columns).orElse(List.of()));
        List<String> mentioned = new ArrayList<>();
        job.declared().traits().forEach(trait -> mentioned.addAll(trait.columns()));
        mentioned.addAll(job.declared().partitioning());
        job.declared()
                .increment()
                .ifPresent(increment -> mentioned.addAll(increment.strategy().key()));
        mentioned.forEach(name -> columns.putIfAbsent(name, new Column(name, "string")));
        return List.copyOf(columns.values());
    }

    /** As in dbt, names and types must match but for a decimal's digits, which the contract then decides. */
    private Query underContract(Job job) {
        Map<String, Column> promised = Column.index(promised(job));
        Map<String, Column> given = Column.index(columns);
        List<String> faults = new ArrayList<>();
        given.keySet().stream()
                .filter(name -> !promised.containsKey(name))
                .forEach(name -> faults.add(name + " is not in the contract"));
        List<Column> result = new ArrayList<>();
        List<String> selected = new ArrayList<>();
        promised.forEach((name, column) -> {
            Column found = given.get(name);
            if (found == null || !family(found).equals(family(column))) {
                faults.add(name + " is " + (found == null ? "missing" : found.type() + ", not " + column.type()));
            } else {
                String quoted = SQL.identifier(found.name());
                result.add(new Column(found.name(), column.type()));
                selected.add(
                        found.sameType(column)
                                ? quoted
                                : "CAST(%1$s AS %2$s) AS %1$s".formatted(quoted, column.sqlType()));
            }
        });
        if (!faults.isEmpty()) {
            throw job.declared().invalid("its query breaks its contract: " + String.join(", ", faults));
        }
        return job.declared().view() || result.equals(columns)
                ? this
                : new Query("SELECT " + String.join(", ", selected) + " FROM " + rows() + " AS model", result);
    }

    /** The warehouse spells the declared types, so that INTEGER is INT. */
    private static List<Column> promised(Job job) {
        List<ColumnDefinition> declared = job.task().model().getColumns();
        if (declared.isEmpty()) {
            throw job.declared().invalid("an enforced contract needs columns");
        }
        Answer answer = job.catalog()
                .ask(probe(
                        job,
                        declared.stream()
                                .map(column -> "CAST(NULL AS %s) AS %s"
                                        .formatted(typeOf(job, column), SQL.identifier(Syntax.name(column.getName()))))
                                .collect(joining(", ", "SELECT ", ""))));
        if (answer.getError() != null) {
            throw job.declared().invalid("a data_type in its contract is not valid: " + answer.getError());
        }
        return columns(answer);
    }

    private static String typeOf(Job job, ColumnDefinition column) {
        return Optional.ofNullable(column.getDataType())
                .map(Syntax.LEXER::trim)
                .orElseThrow(() -> job.declared().invalid("its contract lacks the data_type of " + column.getName()));
    }

    private static String family(Column column) {
        return Sql.fold(column.shape()).replaceAll("decimal\\(\\d+,\\d+\\)", "decimal");
    }
}
