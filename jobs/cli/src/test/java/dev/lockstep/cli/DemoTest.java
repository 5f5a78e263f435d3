package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The ClickHouse story is told from the release archive, in ReleaseTest. */
class DemoTest {
    @Test
    void theDatabricksStoryHolds(@TempDir Path home) {
        Cli.Result demo = new Cli(home).ok("demo", "--databricks", "--json");
        assertThat(demo.json().get("claims")).hasSize(9);
        assertThat(demo.err()).containsSubsequence("A first deploy", "no churn", "For comparison", "All 9 claims hold");
        assertThat(home).isDirectoryNotContaining("glob:**/demo-*");
    }
}
