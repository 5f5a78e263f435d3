package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The macros that Lockstep adds to its copy of a project, which only dbt itself can run. */
@EnabledIfEnvironmentVariable(
        named = "LOCKSTEP_DBT",
        matches = ".+",
        disabledReason = "LOCKSTEP_DBT does not name a dbt with dbt-clickhouse, so macros.sql is not tested")
@ExtendWith(SharedPipeline.class)
class RealDbtTest {
    @TempDir
    Path folder;

    @Test
    void dbtGivesBothFormsTheHooksAndAWatermarkThatRunsOnce(Cli cli) throws Exception {
        Sketch project = Sketch.in(folder, "real")
                .file("macros/own.sql", """
                        {% macro record() %}
                          insert into real.hooked select '{{ this.name }} {{ "again" if is_incremental() else "first" }}'
                        {% endmacro %}
                        {% macro watermark() %}{{ run_query('select max(n) from ' ~ this).columns[0][0] }}{% endmacro %}
                        """)
                .model(
                        "kept",
                        "materialized='incremental', full_refresh=false, post_hook='{{ record() }}'",
                        "select {{ 2 if is_incremental() else 1 }} as n")
                .model(
                        "marked",
                        "materialized='incremental'",
                        "select {% if is_incremental() %}toUInt8({{ watermark() }} + 1){% else %}1{% endif %} as n");
        cli.sql(project, "CREATE DATABASE real; CREATE TABLE real.hooked (hook String) ENGINE = Memory");

        cli.ok("run", compile(cli, project), "--profiles-dir", project);
        Path saved = compile(cli, project);
        cli.ok("run", saved, "--profiles-dir", project);
        cli.ok("run", saved, "--profiles-dir", project, "--select", "marked");

        assertThat(cli.sql(project, "SELECT n FROM real.marked ORDER BY n")).isEqualTo("1\n2");
        cli.sql(project, "DROP TABLE real.kept");
        cli.ok("run", saved, "--profiles-dir", project, "--select", "kept");
        cli.ok("run", saved, "--profiles-dir", project, "--select", "kept");
        assertThat(cli.sql(project, "SELECT n FROM real.kept ORDER BY n")).isEqualTo("1\n2");
        assertThat(cli.sql(project, "SELECT hook, count() FROM real.hooked GROUP BY hook ORDER BY hook"))
                .isEqualTo("kept again\t2\nkept first\t2");
        assertThat(project.folder().resolve("target")).doesNotExist();
    }

    /** As a process, which has this one's environment. */
    private Path compile(Cli cli, Sketch project) throws Exception {
        Path file = folder.resolve("saved.json");
        Path output = folder.resolve("output");
        int code = cli.spawn(output, "compile", project, "--output", file).waitFor();
        assertThat(code).as(Files.readString(output)).isZero();
        return file;
    }
}
