package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** What dbt's users rely on in a run, from their files to a real ClickHouse. */
@ExtendWith(SharedPipeline.class)
class DbtRunTest {
    @TempDir
    Path folder;

    @Test
    void aDataRunLeavesTheDefinitionAndOtherModelsAlone(Cli cli) throws IOException {
        Sketch project = Sketch.in(folder, "backfill")
                .model("days", "materialized='incremental'", "select toUInt8({{ var('day', 1) }}) as day")
                .table("other", "select {{ var('day', 1) }} as day");
        cli.ok("apply", project);

        assertThat(cli.ok("run", project, "--json", "--select", "days", "--vars", "{day: 7}")
                        .outcomes())
                .containsOnlyKeys("days");

        assertThat(cli.ok("apply", project, "--json").statements()).isEmpty();
        assertThat(cli.sql(project, "SELECT day FROM backfill.days ORDER BY day; SELECT day FROM backfill.other"))
                .isEqualTo("1\n7\n1");
    }

    @Test
    void frozenSqlRunsNeitherAfterAnotherWriterNorInARollback(Cli cli) throws IOException {
        String config = "materialized='incremental', pre_hook='insert into frozen.hooked select 1'";
        String rows = "SELECT (SELECT count() FROM frozen.events), (SELECT count() FROM frozen.hooked)";
        Sketch project = Sketch.in(folder, "frozen").model("events", config, "select 1 as n");
        cli.sql(project, "CREATE DATABASE frozen; CREATE TABLE frozen.hooked (n UInt8) ENGINE = Memory");
        cli.ok("apply", project);

        Path edited = frozen(cli, project.model("events", config, "select 2 as n"), Instant.now());
        cli.sql(project, "INSERT INTO frozen.events SELECT 2");
        Cli.Result late = cli.ok("run", edited, "--profiles-dir", project, "--json");
        assertThat(late.model("events").get("notes").toString()).contains("compile again");
        assertThat(cli.sql(project, rows)).isEqualTo("2\t1");

        Path fresh = frozen(cli, project, Instant.now().plusSeconds(3600));
        String id = cli.ok("run", fresh, "--profiles-dir", project, "--json").id();
        assertThat(cli.sql(project, rows)).isEqualTo("3\t2");

        cli.ok("apply", project.model("events", config, "select 3 as n"));
        assertThat(cli.sql(project, rows)).isEqualTo("4\t3");
        cli.ok("rollback", id);
        assertThat(cli.sql(project, rows)).isEqualTo("4\t3");
    }

    @Test
    void aSetReachesWhatFollowsIt(Cli cli) throws IOException {
        String seen = "toUInt64(getSetting('max_block_size'))";
        String record = "insert into settings.seen select '%s', " + seen;
        Sketch project = Sketch.in(folder, "settings")
                .model(
                        "sizes",
                        """
                        materialized='incremental',
                        pre_hook=["set max_block_size = {%% if is_incremental() %%}22{%% else %%}11{%% endif %%}", "%s"],
                        post_hook=["%s", "set max_block_size = 33", "%s"]""".formatted(record.formatted("a"), record.formatted("b"), record.formatted("c")),
                        "select " + seen + " as size")
                .file("tests/latest.sql", "select 1 from {{ ref('sizes') }} having max(size) != " + seen);
        cli.sql(
                project,
                "CREATE DATABASE settings; CREATE TABLE settings.seen (hook String, size UInt64) ENGINE = Memory");

        cli.ok("run", project);
        cli.ok("run", project);

        assertThat(cli.sql(project, "SELECT size FROM settings.sizes ORDER BY size"))
                .isEqualTo("11\n22");
        assertThat(cli.sql(project, "SELECT hook || toString(size) AS seen FROM settings.seen ORDER BY 1")
                        .lines())
                .containsExactly("a11", "a22", "b11", "b22", "c33", "c33");

        project.model("moved", "post_hook='use settings'", "select 1 as n");
        assertThat(cli.run("apply", project).exits(1).out()).contains("a hook cannot USE");
        assertThat(cli.sql(project, "EXISTS settings.moved")).isEqualTo("0");
    }

    @Test
    void theTestOfALongModelFailsWithAQueryThatCanBeRun(Cli cli) throws IOException {
        String sql = IntStream.range(0, 600)
                .mapToObj(index -> "-- line " + index)
                .collect(Collectors.joining("\n", "select 7 as id\n", "\nfrom numbers(2)"));
        Sketch project = Sketch.in(folder, "lengthy")
                .table("twice", "-- Two rows.\n" + sql)
                .file("models/tests.yml", "models: [{name: twice, columns: [{name: id, data_tests: [unique]}]}]");

        String reason = cli.run("apply", project, "--json")
                .exits(1)
                .model("twice")
                .get("reason")
                .asText();

        assertThat(reason).contains("failed with 1 offending row").endsWith("`lockstep plan` prints it");
        assertThat(cli.sql(project, reason.substring(reason.indexOf("SELECT")).replaceFirst("MODEL_SQL", sql)))
                .isEqualTo("7\t2");
    }

    /** A saved compile as dbt would give it if the model held a watermark from that time. */
    private Path frozen(Cli cli, Sketch project, Instant at) throws IOException {
        Path file = folder.resolve("saved.json");
        cli.ok("compile", project, "--output", file);
        String ready = "{\"kind\":\"READY\",\"detail\":\"\"}";
        assertThat(file).content().contains(ready);
        return Files.writeString(
                file, Files.readString(file).replace(ready, "{\"kind\":\"FROZEN\",\"detail\":\"" + at + "\"}"));
    }
}
