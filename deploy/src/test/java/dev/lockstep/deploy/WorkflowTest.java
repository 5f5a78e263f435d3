package dev.lockstep.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lockstep.deploy.rig.Program;
import dev.lockstep.deploy.rig.Projects;
import dev.lockstep.deploy.rig.Shipped;
import dev.lockstep.deploy.rig.Site;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Runs the scripts of the CI workflow's steps, each with only the variables that the workflow gives it. */
@ExtendWith(Site.Shared.class)
class WorkflowTest {
    private final JsonNode job = Shipped.yaml("deploy/github/lockstep.yml").at("/jobs/lockstep");

    @TempDir
    Path runner;

    @BeforeEach
    void checkOutLockstep() throws IOException {
        Files.createSymbolicLink(runner.resolve("lockstep"), Shipped.ROOT);
    }

    @AfterEach
    void unlink() throws IOException {
        Files.delete(runner.resolve("lockstep"));
    }

    @Test
    void aPullRequestIsPlannedAndAMergeIsApplied(Site site) throws Exception {
        Projects.write(
                runner.resolve("project"), """
                type: clickhouse
                host: 127.0.0.1
                port: %d
                secure: true
                schema: marts
                user: "{{ env_var('CLICKHOUSE_USER') }}"
                password: "{{ env_var('CLICKHOUSE_PASSWORD') }}"
                """.formatted(site.proxy.port()), Map.of("merged", "select 42 as answer"));

        run("Plan", site);

        assertThat(runner.resolve("summary.md"))
                .content()
                .contains("### Lockstep plan: 1 to create", "marts.merged", "42");
        assertThat(site.clickHouse.sql("SELECT name FROM system.tables WHERE name = 'merged'"))
                .isEmpty();

        run("Apply", site);

        assertThat(site.clickHouse.sql("SELECT answer FROM marts.merged")).isEqualTo("42");
    }

    private void run(String name, Site site) throws IOException {
        JsonNode step = job.get("steps")
                .valueStream()
                .filter(each -> each.path("name").asText().equals(name))
                .findFirst()
                .orElseThrow();
        Map<String, String> stored = new HashMap<>(site.warehouseLogin());
        stored.putAll(site.kafka.login("lockstep-deployer"));
        stored.put("KAFKA", site.kafka.bootstrap());
        Map<String, String> environment = Shipped.settings(job.get("env"));
        environment.putAll(Shipped.settings(step.get("env")));
        environment.replaceAll((variable, value) -> value.startsWith("${{") ? stored.get(variable) : value);
        environment.put("GITHUB_STEP_SUMMARY", runner.resolve("summary.md").toString());
        environment.put("LOCKSTEP_JAVA_OPTS", String.join(" ", site.certificate.trust()));
        new Program(runner, environment)
                .run("sh", "-ec", step.get("run").asText())
                .exits(0);
    }
}
