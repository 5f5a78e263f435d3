package dev.lockstep.core.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.testing.Models;
import dev.lockstep.events.DataTest;
import dev.lockstep.events.Step;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowTestTest {
    @ParameterizedTest
    @CsvSource({
        "error, !=0, !=0, 0, pass",
        "error, !=0, !=0, 1, error",
        "WARN, !=0, !=0, 1, warn",
        "error, >10, >=3, 2, pass",
        "error, >10, >=3, 3, warn",
        "error, >10, >=3, 10, warn",
        "error, >10, >=3, 11, error"
    })
    void judgesAsDbtDoes(String severity, String errorIf, String warnIf, long failures, String verdict) {
        DataTest test = DataTest.newBuilder()
                .setName("t")
                .setKind("sql")
                .setSql("select 1")
                .setConfig(Map.of(
                        "severity",
                        Models.json(severity),
                        "error_if",
                        Models.json(errorIf),
                        "warn_if",
                        Models.json(warnIf)))
                .build();
        Step step = RowTest.afterwards(
                        Models.table("s.a", "")
                                .with(model -> model.setTests(List.of(test)))
                                .build(),
                        Set.of())
                .get(0);

        assertThat(RowTest.judge(step.getArguments(), failures)
                        .map(finding -> finding.error() ? "error" : "warn")
                        .orElse("pass"))
                .isEqualTo(verdict);
    }
}
