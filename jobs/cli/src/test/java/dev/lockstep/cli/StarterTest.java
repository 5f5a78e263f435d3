package dev.lockstep.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** What a newcomer sets up first. */
@ExtendWith(SharedPipeline.class)
class StarterTest {
    @TempDir
    Path folder;

    @Test
    void initWritesAProjectThatRunsAndOverwritesNothing(Cli cli) throws IOException {
        Path project = folder.resolve("1st: My Café!");
        assertThat(cli.ok("init", project, "--json").json().get("project").asText())
                .isEqualTo("st_my_caf");

        assertThat(cli.ok("plan", project, "--format", "markdown").out())
                .startsWith("### Lockstep plan: 3 to create")
                .contains("```sql\nCREATE");
        cli.run("plan", project, "--format", "markdown", "--json").exits(2);
        cli.ok("apply", project);
        cli.ok("run", project);
        assertThat(cli.sql(project, "SELECT count(), sum(orders) FROM daily_revenue"))
                .isEqualTo("7\t900");

        Files.delete(project.resolve("dbt_project.yml"));
        Files.writeString(project.resolve("models/orders.sql"), "mine");
        assertThat(cli.run("init", project).exits(2).err()).contains("exists, so nothing was written");
        assertThat(project.resolve("dbt_project.yml")).doesNotExist();
        assertThat(project.resolve("models/orders.sql")).hasContent("mine");
    }

    @Test
    void bashCompletesCommandsOptionsAndValues() throws Exception {
        Files.writeString(
                folder.resolve("script"), new Cli(folder).ok("completion").out());

        assertThat(complete("ro")).isEqualTo("rollback");
        assertThat(complete("apply --ful")).isEqualTo("--full-refresh");
        assertThat(complete("plan --format m")).isEqualTo("markdown");
    }

    private String complete(String typed) throws IOException {
        Process bash = new ProcessBuilder("bash", "-c", """
                source ./script
                COMP_LINE="lockstep $0"; COMP_WORDS=($COMP_LINE); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
                _complete_lockstep
                echo "${COMPREPLY[@]}"
                """, typed)
                .directory(folder.toFile())
                .start();
        return new String(bash.getInputStream().readAllBytes(), UTF_8).strip();
    }
}
