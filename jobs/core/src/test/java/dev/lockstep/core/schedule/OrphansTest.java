package dev.lockstep.core.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.testing.Deployments;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class OrphansTest extends OnToyWarehouse {
    @Test
    void aCopyWhoseSchemasAVariableChoseIsLeftAlone() {
        prune("pull_1.a", "pull_1.b", "pull_1.c");
        prune("pull_2.a", "pull_2.b", "pull_2.d");

        assertThat(warehouse.names()).hasSize(6);
    }

    @Test
    void whatAMovedModelLeavesBehindIsPruned() {
        prune("s.a", "old.b");
        prune("s.a", "s.b");

        assertThat(warehouse.names()).containsExactly("s.a", "s.b");
    }

    private void prune(String... relations) {
        pipeline.deploy(Deployments.of(
                options -> options.setEnvironment("ci:s").setPrune(true),
                Arrays.stream(relations).map(name -> table(name, 1)).toList()));
    }
}
