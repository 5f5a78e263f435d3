package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Two outputs of one profile share a server and a home. A setting that only one of them has shows which was used. */
@ExtendWith(SharedPipeline.class)
class EnvironmentsTest {
    private static final String SETTING = "select 1 as id, toUInt64(getSetting('max_block_size')) as size";

    @TempDir
    Path folder;

    @Test
    void anApprovalAndARollbackUseTheProfileOfTheirOwnEnvironment(Cli cli) throws IOException {
        Sketch project = project("approved")
                .table("copy", SETTING)
                .model("rows", "materialized='incremental', order_by='id'", SETTING);
        String first = cli.ok("apply", project, "-t", "prod", "--json").id();
        project.model("rows", "materialized='incremental', order_by='size'", SETTING)
                .table("copy", SETTING + ", 2 as more");
        String held = cli.run("apply", project, "-t", "prod", "--json").exits(3).id();

        cli.ok("apply", project, "-t", "dev");
        cli.ok("approve", held);
        assertThat(cli.sql(project, "SELECT size FROM approved_prod.rows")).isEqualTo("2222");

        cli.ok("apply", project, "-t", "dev");
        cli.ok("rollback", first, "--full-refresh");
        assertThat(cli.sql(project, "SELECT * FROM approved_prod.copy")).isEqualTo("1\t2222");
    }

    @Test
    void commandsThatStartTogetherEachKeepTheirProfile(Cli cli) throws IOException {
        Sketch project = project("together")
                .table("slow", "select sleep(1) as id")
                .table("rows", SETTING + " from {{ ref('slow') }}");

        CompletableFuture<Cli.Result> prod =
                CompletableFuture.supplyAsync(() -> cli.run("apply", project, "-t", "prod"));
        cli.ok("apply", project, "-t", "dev");
        prod.join().exits(0);

        assertThat(cli.sql(project, "SELECT size FROM together_dev.rows; SELECT size FROM together_prod.rows")
                        .lines())
                .containsExactly("1111", "2222");
    }

    private Sketch project(String name) throws IOException {
        return Sketch.in(folder, name).file("profiles.yml", """
                %s:
                  target: dev
                  outputs:
                    dev: {type: clickhouse, host: embedded, schema: %1$s_dev, custom_settings: {max_block_size: 1111}}
                    prod: {type: clickhouse, host: embedded, schema: %1$s_prod, custom_settings: {max_block_size: 2222}}
                """.formatted(name));
    }
}
