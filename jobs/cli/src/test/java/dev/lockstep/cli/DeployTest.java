package dev.lockstep.cli;

import static dev.lockstep.cli.Cli.await;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.embedded.EmbeddedClickHouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Projects go through real Kafka and Flink onto a real ClickHouse. */
@ExtendWith(SharedPipeline.class)
class DeployTest {
    @TempDir
    Path folder;

    @Test
    void aSecondApplyWritesNothingAlsoFromANewHome(Cli cli) throws IOException {
        try (EmbeddedClickHouse server = EmbeddedClickHouse.start(folder.resolve("server"))) {
            Sketch project = chain("again").on(server);
            assertThat(cli.ok("apply", project, "--json").outcomes())
                    .hasSize(6)
                    .allSatisfy((name, outcome) -> assertThat(outcome).isEqualTo("created"));
            String writes = writes(cli, project);
            assertThat(writes).contains("CREATE TABLE");

            for (Cli each : List.of(cli, new Cli(folder.resolve("new home")))) {
                Cli.Result second = each.ok("apply", project, "--json");
                assertThat(second.outcomes().values()).hasSize(6).containsOnly("unchanged");
                assertThat(second.statements()).isEmpty();
                assertThat(writes(cli, project).replace(writes, "")).isEmpty();
            }
            assertThat(folder.resolve("new home/lockstep.pid")).doesNotExist();
        }
    }

    @Test
    void viewsCatchUpOnceAndAnEditReachesOnlyWhatIsMadeFromIt(Cli cli) throws IOException {
        Sketch project = chain("edited");
        cli.ok("apply", project);
        assertThat(cli.sql(project, "SELECT count(), uniqExact(n) FROM edited.appended"))
                .isEqualTo("1000\t1000");
        assertThat(cli.sql(project, "SELECT count(), sum(n) FROM edited_far.last"))
                .isEqualTo("1000\t999000");

        String others =
                "SELECT uuid FROM system.tables WHERE database = 'edited' AND name IN ('base', 'appended', 'plain') ORDER BY name";
        String before = cli.sql(project, others);
        project.model("first", refreshable(false), "select n * 3 as n from {{ ref('base') }}");
        Cli.Result plan = cli.ok("plan", project);
        assertThat(plan.out())
                .containsSubsequence(
                        "edited.first", "select n * 2", "-> select n * 3", "| ", "edited_far.last", "3 unchanged")
                .doesNotContain("edited.appended");
        assertThat(cli.sql(project, "SELECT sum(n) FROM edited.first")).isEqualTo("999000");

        Map<String, String> outcomes = cli.ok("apply", project, "--json").outcomes();
        outcomes.values().removeIf("unchanged"::equals);
        assertThat(outcomes).containsOnlyKeys("first", "second", "last");
        assertThat(cli.sql(project, "SELECT count(), sum(n) FROM edited_far.last"))
                .isEqualTo("1000\t1498500");
        assertThat(cli.sql(project, others)).isEqualTo(before);
        assertThat(cli.ok("plan", project).out()).startsWith("No changes");
    }

    @Test
    void aReaderSeesOnlyTheOldOrTheNewRowsOfARebuild(Cli cli) throws IOException {
        Sketch project = Sketch.in(folder, "polled").table("rows", "select number as n from numbers(5)");
        cli.ok("apply", project);
        project.table(
                "rows",
                "select number + sleepEachRow(0.1) as n from numbers(20) settings max_block_size = 1, min_insert_block_size_rows = 1");

        List<String> seen = new ArrayList<>();
        CompletableFuture<Cli.Result> rebuild = CompletableFuture.supplyAsync(() -> cli.run("apply", project));
        await().pollInterval(Duration.ofMillis(5)).until(() -> {
            boolean done = rebuild.isDone();
            seen.add(cli.sql(project, "SELECT count() FROM polled.rows"));
            return done;
        });
        rebuild.join().exits(0);
        assertThat(seen.stream().distinct()).containsExactly("5", "20");
    }

    @Test
    void aFailingModelKeepsItsRelationAndStopsOnlyItsDescendants(Cli cli) throws IOException {
        Sketch project = Sketch.in(folder, "failing")
                .table("parent", "select 1 as n")
                .table("child", "select n from {{ ref('parent') }}")
                .table("other", "select 1 as n");
        cli.ok("apply", project);
        project.table("parent", "select throwIf(number = 5) as n from numbers(9)")
                .table("other", "select 2 as n");

        Cli.Result result = cli.run("apply", project, "--json").exits(1);
        assertThat(result.outcomes())
                .containsOnly(entry("parent", "failed"), entry("child", "skipped"), entry("other", "rebuilt"));
        assertThat(result.err())
                .contains("! failed    failing.parent", "Failed: 1 rebuilt, 1 failed, 1 skipped")
                .doesNotContain("\u001b");
        assertThat(cli.sql(project, "SELECT * FROM failing.parent, failing.child AS c, failing.other AS o"))
                .isEqualTo("1\t1\t2");
        assertThat(cli.sql(project, "SHOW TABLES FROM failing")).isEqualTo("child\nother\nparent");
        assertThat(cli.ok("status", project).out()).containsPattern("failed +failing.parent");
    }

    @Test
    void runRefreshesDataAndTheOptionsReachTheJob(Cli cli) throws IOException {
        Sketch project = Sketch.in(folder, "options")
                .table("stamp", "select generateUUIDv4() as id")
                .table("sized", "select 1 as n from numbers({{ var('size', 1) }})")
                .file("models/tests.yml", "models: [{name: sized, columns: [{name: n, data_tests: [unique]}]}]");
        assertThat(cli.ok("apply", "--json", "--select", "stamp", project).outcomes())
                .containsOnlyKeys("stamp");
        assertThat(cli.ok("apply", project, "--json", "--exclude", "stamp").outcomes())
                .containsOnlyKeys("sized");

        String stamp = cli.sql(project, "SELECT id FROM options.stamp");
        cli.ok("run", project, "-s", "stamp", "--threads", "1");
        assertThat(cli.sql(project, "SELECT id FROM options.stamp")).isNotEqualTo(stamp);

        cli.run("apply", project, "--vars", "{size: 2}").exits(1);
        assertThat(cli.sql(project, "SELECT count() FROM options.sized")).isEqualTo("1");
        cli.ok("apply", project, "--vars", "{size: 2}", "--no-test");
        assertThat(cli.sql(project, "SELECT count() FROM options.sized")).isEqualTo("2");

        project.without("stamp");
        assertThat(cli.ok("apply", project).out()).contains("options.stamp", "--prune");
        assertThat(cli.ok("apply", project, "--prune", "--json").outcomes()).containsEntry("stamp", "dropped");
        assertThat(cli.sql(project, "SHOW TABLES FROM options")).isEqualTo("sized");
    }

    @Test
    void aPipelineCanBeReachedByItsKafka(Cli cli) throws IOException {
        Sketch project = Sketch.in(folder, "remote").view("one", "select 1 as n");
        cli.ok("apply", project);
        project.view("two", "select 2 as n");
        Path settings = cli.home().resolve("kafka.properties");
        String kafka = Files.readAllLines(settings).get(0).replace("bootstrap.servers=", "");
        Path wrong = Files.writeString(
                folder.resolve("wrong.properties"), Files.readString(settings).replace("password=\"", "password=\"x"));
        Cli elsewhere = new Cli(folder.resolve("unused"));

        assertThat(elsewhere
                        .ok("apply", project, "--json", "--kafka", kafka, "--kafka-config", settings)
                        .outcomes())
                .containsEntry("two", "created");
        assertThat(elsewhere
                        .run("apply", project, "--kafka", kafka, "--kafka-config", settings, "--topic-prefix", "other")
                        .exits(2)
                        .err())
                .contains("other.");
        assertThat(elsewhere
                        .run("apply", project, "--kafka", kafka, "--kafka-config", wrong)
                        .exits(2)
                        .err())
                .contains("refused the connection");
        project.on(1, "nobody", "");
        assertThat(elsewhere
                        .run("apply", project, "--kafka", kafka, "--kafka-config", settings)
                        .exits(2)
                        .err())
                .containsPattern("clickhouse://\\w+:1\\b");
        assertThat(elsewhere.home()).doesNotExist();
    }

    @Test
    void aCompiledProjectDeploysAsItWasSaved(Cli cli) throws IOException {
        Sketch project = Sketch.in(folder, "saved").view("one", "select 1 as n");
        String file = cli.ok("compile", project, "--json").json().get("file").asText();
        project.view("one", "select 2 as n");

        cli.ok("apply", file, "--profiles-dir", project);
        assertThat(cli.sql(project, "SELECT n FROM saved.one")).isEqualTo("1");
    }

    @Test
    void sqlPrintsRowsForPrograms(Cli cli) throws IOException {
        Sketch project = Sketch.in(folder, "rows");
        String script = "\ufeff-- two; of them\r\nSELECT 'a;\tb' AS x, NULL AS y;\r\nSELECT 'é\\n' AS z;\r\n";
        assertThat(cli.feed(script, "sql", project, "-").exits(0).out()).isEqualTo("a;\\tb\t\\N\né\\n\n");
        assertThat(cli.ok("sql", project, script.substring(1), "--json").json().toString())
                .isEqualTo(
                        "{'results':[{'columns':['x','y'],'rows':[['a;\\tb',null]]},{'columns':['z'],'rows':[['é\\n']]}]}"
                                .replace('\'', '"'));
        assertThat(cli.run("sql", project, "SELECT 1; SELECT nothing").exits(2).err())
                .contains("statement 2 of 2", "nothing");
        assertThat(cli.run("sql", project, "SELECT 1; SELECT nothing", "--json")
                        .exits(2)
                        .json()
                        .fieldNames())
                .toIterable()
                .containsExactly("results", "error");
    }

    @Test
    void aSignalStopsTheStatementOfSql(Cli cli) throws Exception {
        Sketch project = Sketch.in(folder, "signalled");
        String running = "SELECT count() FROM system.processes WHERE query LIKE 'INSERT%signalled%'";
        Process sql = cli.spawn(
                folder.resolve("output"),
                "sql",
                project,
                "INSERT INTO FUNCTION null('signalled UInt8') SELECT sleepEachRow(0.1) FROM numbers(9000) SETTINGS max_block_size = 1");
        await().until(() -> cli.sql(project, running).equals("1"));

        sql.destroy();
        sql.waitFor();

        assertThat(cli.sql(project, running)).isEqualTo("0");
        assertThat(folder.resolve("output")).isEmptyFile();
    }

    private Sketch chain(String name) throws IOException {
        return Sketch.in(folder, name)
                .table("base", "select number as n from numbers(1000)")
                .view("plain", "select n from {{ ref('base') }}")
                .model("appended", refreshable(true), "select n from {{ ref('plain') }}")
                .model("first", refreshable(false), "select n * 2 as n from {{ ref('base') }}")
                .model("second", refreshable(false), "select n from {{ ref('first') }}")
                .model("last", "materialized='table', schema='far'", "select n from {{ ref('second') }}");
    }

    static String refreshable(boolean append) {
        return "materialized='materialized_view', refreshable={'interval': 'AFTER 1 YEAR', 'append': " + append + "}";
    }

    private static String writes(Cli cli, Sketch project) {
        return cli.sql(project, """
                SYSTEM FLUSH LOGS;
                SELECT query FROM system.query_log
                WHERE type = 'QueryStart' AND query_kind NOT IN ('Select', 'Describe', 'Show', 'Explain') AND NOT match(query, '^(EXISTS |SYSTEM FLUSH LOGS)')
                ORDER BY event_time_microseconds""");
    }
}
