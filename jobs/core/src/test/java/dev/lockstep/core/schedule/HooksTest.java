package dev.lockstep.core.schedule;

import static dev.lockstep.events.Outcome.CREATED;
import static dev.lockstep.events.Outcome.FAILED;
import static dev.lockstep.events.Outcome.SKIPPED;
import static dev.lockstep.events.Outcome.UNCHANGED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.admit.Deployment;
import dev.lockstep.core.report.Report;
import dev.lockstep.core.testing.Deployments;
import dev.lockstep.core.testing.Models;
import dev.lockstep.events.Command;
import dev.lockstep.events.DataTest;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.ModelResult;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class HooksTest extends OnToyWarehouse {
    private static final ModelDefinition HOOKED = Models.of("incremental", "s.events", "1")
            .with(model -> model.setPreHooks(List.of("set x = 1", "before"))
                    .setPostHooks(List.of("after"))
                    .setIncrementalPreHooks(List.of("delete recent")))
            .build();

    private static Deployment withProjectHooks(Command command, String start) {
        return Deployments.of(
                options -> options.setCommand(command)
                        .setOnRunStart(List.of(start))
                        .setOnRunEnd(List.of("end")),
                List.of(HOOKED));
    }

    @Test
    void hooksRunOnlyWhenTheirModelDoes() {
        pipeline.deploy(withProjectHooks(Command.APPLY, "start"));
        assertThat(pipeline.deploy(withProjectHooks(Command.APPLY, "start")).statements())
                .isEmpty();
        pipeline.deploy(withProjectHooks(Command.RUN, "start"));

        assertThat(warehouse.hooks())
                .containsExactly("start", "before", "after", "end", "start", "delete recent", "after", "end");
    }

    @Test
    void aFailedStartHookSkipsEveryModel() {
        Report report = pipeline.deploy(withProjectHooks(Command.APPLY, "fail"));

        assertThat(outcomes(report)).containsEntry("on-run-start", FAILED).containsEntry("events", SKIPPED);
        assertThat(warehouse.names()).isEmpty();
    }

    @Test
    void aHookCutOffByACrashIsReportedAndNotRepeated() {
        pipeline.crashAfterStep(2);
        ModelResult result = pipeline.deploy(Deployments.apply(HOOKED)).model("events");

        assertThat(result.getOutcome()).isEqualTo(FAILED);
        assertThat(result.getReason()).contains("pre-hook 2 was cut off", "not repeated");
        assertThat(warehouse.hooks()).containsExactly("before");
    }

    @Test
    void aFailedLaterTestGatesDescendantsUntilItPasses() {
        Function<String, Deployment> project = sql -> Deployments.apply(
                Models.table("s.base", "1")
                        .with(model -> model.setTests(List.of(DataTest.newBuilder()
                                .setName("sane")
                                .setKind("sql")
                                .setSql(sql)
                                .build())))
                        .build(),
                table("s.child", 1, "s.base"));

        assertThat(pipeline.deploy(project.apply("select offending"))
                        .model("base")
                        .getReason())
                .contains("published, but test sane failed with 2 offending rows");
        assertThat(outcomes(pipeline.deploy(project.apply("select offending"))))
                .isEqualTo(Map.of("base", FAILED, "child", SKIPPED));
        assertThat(outcomes(pipeline.deploy(project.apply("select none"))))
                .isEqualTo(Map.of("base", UNCHANGED, "child", CREATED));
    }

    @Test
    void frozenSqlRunsOncePerCompile() {
        Function<Instant, Deployment> compiled = at -> Deployments.run(Models.of("incremental", "s.events", "1")
                .with(model -> model.setFrozenAt(at))
                .build());
        Instant later = Instant.now().plusSeconds(3600).truncatedTo(ChronoUnit.SECONDS);
        pipeline.deploy(compiled.apply(later));
        pipeline.deploy(compiled.apply(later.plusSeconds(1)));
        assertThat(warehouse.appended()).isEqualTo(1);

        for (Instant spent : List.of(later.plusSeconds(1), later)) {
            assertThat(pipeline.deploy(compiled.apply(spent)).model("events").getNotes())
                    .anyMatch(note -> note.contains("compile again"));
        }
        assertThat(warehouse.appended()).isEqualTo(1);
    }

    @Test
    void aSetThatChangesTheCatalogIsAStatement() {
        List<String> hooks = List.of("set tag on table s.a pii", "set tag = 1", "SET DEFAULT ROLE r TO u");
        pipeline.deploy(Deployments.apply(Models.table("s.a", "1")
                .with(model -> model.setPostHooks(hooks))
                .build()));

        assertThat(warehouse.hooks()).containsExactly(hooks.get(0), hooks.get(2));
    }
}
