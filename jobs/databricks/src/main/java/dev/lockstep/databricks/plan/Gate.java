package dev.lockstep.databricks.plan;

import static dev.lockstep.databricks.sql.Sql.SQL;
import static java.util.stream.Collectors.joining;

import dev.lockstep.core.model.Marks;
import dev.lockstep.core.sql.RowTest;
import dev.lockstep.databricks.catalog.Memory;
import dev.lockstep.databricks.sql.Actions;
import dev.lockstep.databricks.sql.Column;
import dev.lockstep.databricks.sql.Syntax;
import dev.lockstep.databricks.traits.Check;
import dev.lockstep.databricks.traits.NotNull;
import dev.lockstep.databricks.traits.Property;
import dev.lockstep.databricks.traits.Target;
import dev.lockstep.databricks.traits.Trait;
import dev.lockstep.databricks.traits.Traits;
import dev.lockstep.events.Lane;
import dev.lockstep.events.Mark;
import dev.lockstep.events.Recovery;
import dev.lockstep.events.Step;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Keeps rows from readers when they fail a test, or break a rule that the table does not enforce yet. */
final class Gate {
    private final Job job;
    private final List<RowTest> tests;
    private boolean staged;

    Gate(Job job) {
        this.job = job;
        this.tests = job.task().options().getTest() ? RowTest.gating(job.task().model(), SQL) : List.of();
    }

    boolean hasTests() {
        return !tests.isEmpty();
    }

    /**
     * Tests what the table would become, and gives the query to publish from. Protected rows are not staged: without
     * the policies the copy would expose them, and with them it could hand masked values to the publishing statement.
     */
    Query pass(Query query, UnaryOperator<String> becomes) {
        if (tests.isEmpty()) {
            return query;
        }
        staged = Stream.concat(
                        job.declared().traits().stream(),
                        job.existing().stream().flatMap(found -> found.traits().stream()))
                .noneMatch(Traits::protects);
        Query rows = staged ? stage(query) : query;
        test(becomes.apply(rows.rows()), becomes.apply(query.rows()));
        return rows;
    }

    /** {@code shown} are the same rows as a user can query them afterwards. */
    void test(String rows, String shown) {
        tests.forEach(test -> read(test.count(rows), Actions.TEST, test.arguments(shown)));
    }

    /** Fails unless all of the rows keep the rules. It goes ahead of steps that could not be taken back. */
    void verify(String rows, List<Trait> rules) {
        String alarms = alarms(rules);
        String value = alarms.isEmpty() ? "*" : "CASE" + alarms + " ELSE 1 END";
        read("SELECT count(" + value + ") FROM " + rows + " AS model", "", Map.of());
    }

    /** Removes the staging, once it has been published. */
    void close() {
        if (staged) {
            job.draft().ddl(job.stage(), new Target(job.stage(), false, List.of()).drop());
        }
    }

    static boolean isRule(Trait trait) {
        return trait instanceof NotNull || trait instanceof Check;
    }

    /**
     * The query, made to fail on a row that breaks one of the rules, so that its statement commits nothing. The alarm
     * is part of a column's value: as a filter, it could be moved to rows that a later join discards.
     *
     * @param used columns that the statement is sure to read, if it may leave some out
     */
    static Query guarded(Query query, List<Trait> rules, List<String> used) {
        if (alarms(rules).isEmpty() || query.columns().isEmpty()) {
            return query;
        }
        String carrier = used.isEmpty() ? query.columns().get(0).key() : used.get(0);
        return new Query(
                query.columns().stream()
                        .map(column -> checked(
                                column,
                                SQL.identifier(column.name()),
                                column.key().equals(carrier) ? rules : List.of()))
                        .collect(joining(", ", "SELECT ", " FROM " + query.rows() + " AS model")),
                query.columns());
    }

    private Query stage(Query query) {
        Mark mark = new Mark(
                job.stage(), job.name(), job.task().project(), "", job.task().build(), "", false, Map.of());
        Map<String, String> properties = new TreeMap<>(Map.of(Memory.PROPERTY, Marks.format(mark)));
        if (query.columns().stream().anyMatch(column -> !column.name().matches("\\w+"))) {
            properties.put(Property.COLUMN_MAPPING, "name");
        }
        String stage = SQL.relation(job.stage());
        job.runQuery(
                job.stage(),
                "CREATE OR REPLACE TABLE %s USING DELTA TBLPROPERTIES %s AS %s"
                        .formatted(stage, SQL.pairs(properties), query.sql()),
                Lane.DATA,
                Recovery.REPEAT,
                null);
        return new Query("SELECT * FROM " + stage, query.columns());
    }

    private void read(String sql, String action, Map<String, String> arguments) {
        job.draft()
                .add(new Step(
                        sql,
                        job.name(),
                        Lane.DATA,
                        Recovery.REPEAT,
                        false,
                        action,
                        job.declared().setup().with(arguments),
                        null));
    }

    /** An item of a select list that gives the column this value, or fails for a row that breaks one of the rules. */
    static String checked(Column column, String value, List<Trait> rules) {
        String name = SQL.identifier(column.name());
        String alarms = alarms(rules);
        String checked = alarms.isEmpty() ? value : "CASE%s ELSE %s END".formatted(alarms, value);
        return checked.equals(name) ? name : checked + " AS " + name;
    }

    private static String alarms(List<Trait> rules) {
        return Stream.concat(
                        Traits.only(NotNull.class, rules).stream()
                                .map(rule -> alarm(
                                        SQL.identifier(rule.column()) + " IS NULL", "NOT NULL on " + rule.column())),
                        Traits.only(Check.class, rules).stream()
                                .map(rule -> alarm(
                                        Syntax.enclosed(rule.expression()) + " IS NOT TRUE", "CHECK " + rule.show())))
                .collect(joining());
    }

    private static String alarm(String broken, String rule) {
        String message = Actions.BROKEN_RULE + "rows break " + rule.replaceAll("[;\\s]+", " ") + ";";
        return " WHEN " + broken + " THEN raise_error(" + SQL.literal(message) + ")";
    }
}
