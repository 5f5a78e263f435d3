package dev.lockstep.databricks.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.testing.Models;
import dev.lockstep.databricks.sql.Setup;
import dev.lockstep.events.ModelDefinition;
import java.util.List;
import org.junit.jupiter.api.Test;

class HookSessionTest {
    @Test
    void aHookGetsWhatEarlierOnesHaveSetUpAndNoneOfTheirWrites() {
        List<String> session =
                List.of("USE CATALOG c", "DECLARE day DATE", "SET ansi_mode = false", "CREATE TEMP VIEW v AS SELECT 1");
        ModelDefinition model = Models.table("c.s.a", "select 1")
                .with(each -> each.setPreHooks(List.of(
                        session.get(0),
                        "DELETE FROM t",
                        session.get(1),
                        session.get(2),
                        "SET TAG ON TABLE t pii",
                        session.get(3))))
                .build();

        assertThat(Setup.from(new DatabricksPlanner().session(model)).statements())
                .isEqualTo(session);
    }
}
