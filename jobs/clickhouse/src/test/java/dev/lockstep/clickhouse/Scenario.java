package dev.lockstep.clickhouse;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.admit.Deployment;
import dev.lockstep.core.report.Report;
import dev.lockstep.core.testing.Deployments;
import dev.lockstep.core.testing.LocalPipeline;
import dev.lockstep.core.testing.Models;
import dev.lockstep.events.DataTest;
import dev.lockstep.events.DeploymentOutcome;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.ModelResult;
import dev.lockstep.events.Outcome;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A test with a database of its own, written {@code $} in SQL and names, and a pipeline with an empty log. */
abstract class Scenario {
    final String db = TestServer.newSchema();
    LocalPipeline pipeline = new LocalPipeline(TestServer.PROFILE);

    @BeforeEach
    void createSource() {
        sql("CREATE DATABASE IF NOT EXISTS $");
        sql(
                "CREATE OR REPLACE TABLE $.src ENGINE = MergeTree ORDER BY id AS SELECT number AS id, number % 10 AS k FROM numbers(100)");
    }

    @AfterEach
    void closePipeline() {
        pipeline.close();
    }

    String in(String text) {
        return text.replace("$", db);
    }

    List<String> sql(String statement) {
        return TestServer.rows(in(statement));
    }

    String value(String query) {
        return String.join(", ", sql(query));
    }

    long count(String table) {
        return Long.parseLong(value("SELECT count() FROM $." + table));
    }

    List<String> relations() {
        return sql("SELECT name FROM system.tables WHERE database = '$' AND name != 'src' ORDER BY name");
    }

    String ddl(String name) {
        return value("SELECT create_table_query FROM system.tables WHERE database = '$' AND name = '" + name + "'");
    }

    /** Its parents are the relations that the query names. */
    Models model(String materialized, String name, String query) {
        String[] parents = Pattern.compile("\\$\\.\\w+")
                .matcher(query)
                .results()
                .map(parent -> in(parent.group()))
                .distinct()
                .toArray(String[]::new);
        return Models.of(materialized, db + "." + name, in(query)).parents(parents);
    }

    Models table(String name, String query) {
        return model("table", name, query);
    }

    Models mv(String name, String query) {
        return model("materialized_view", name, query);
    }

    /** Each branch is written {@code name:filter}. */
    static String branches(String... namesAndFilters) {
        return Arrays.stream(namesAndFilters)
                .map(branch -> branch.split(":"))
                .map(branch -> "--%1$s:begin\nselect id, k from $.src where %2$s\n--%1$s:end\n"
                        .formatted(branch[0], branch[1]))
                .collect(joining("union all\n"));
    }

    /** An empty table for views to write to. */
    Models target() {
        return table("t", "select id, k from $.src where 0");
    }

    Models feed(String name, String target, String query) {
        return mv(name, "-- materialization_target_table: $." + target + "\n" + query);
    }

    static Models test(Models model, String kind, String column) {
        return model.with(edit -> edit.setTests(List.of(DataTest.newBuilder()
                .setName(kind + "_" + column)
                .setKind(kind)
                .setColumn(column)
                .build())));
    }

    static List<ModelDefinition> built(Models... models) {
        return Arrays.stream(models).map(Models::build).toList();
    }

    static Deployment refreshing(Models... models) {
        return Deployments.of(options -> options.setFullRefresh(true), built(models));
    }

    Report attempt(Models... models) {
        return pipeline.deploy(Deployments.apply(built(models)));
    }

    Report apply(Models... models) {
        return succeeded(attempt(models));
    }

    Report run(Models... models) {
        return succeeded(pipeline.deploy(Deployments.run(built(models))));
    }

    Report fullRefresh(Models... models) {
        return succeeded(pipeline.deploy(refreshing(models)));
    }

    static Report succeeded(Report report) {
        assertThat(report.result().getOutcome()).as("%s", report).isEqualTo(DeploymentOutcome.SUCCEEDED);
        return report;
    }

    /** Why the last of the models ends with this outcome. */
    String reason(Outcome outcome, Models... models) {
        Report report = attempt(models);
        ModelResult result = report.model(models[models.length - 1].build().getName());
        assertThat(result.getOutcome()).as("%s", report).isEqualTo(outcome);
        return result.toString();
    }

    void forgetLog() {
        pipeline.close();
        pipeline = new LocalPipeline(TestServer.PROFILE);
    }

    /** Applying the models writes nothing, with this log or with none, and no staging is left. */
    void assertSettled(Models... models) {
        assertThat(apply(models).statements()).isEmpty();
        forgetLog();
        assertThat(apply(models).statements()).isEmpty();
        assertThat(relations()).noneMatch(name -> name.matches(".*__lockstep_(?!receipt).*"));
    }
}
