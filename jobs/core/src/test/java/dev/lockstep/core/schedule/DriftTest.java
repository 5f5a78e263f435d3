package dev.lockstep.core.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.admit.Deployment;
import dev.lockstep.core.preview.Preview;
import dev.lockstep.core.report.Report;
import dev.lockstep.core.testing.Deployments;
import dev.lockstep.core.testing.Models;
import dev.lockstep.events.DeploymentResult;
import dev.lockstep.events.Drift;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.SchemaName;
import java.time.Duration;
import java.util.List;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

class DriftTest extends OnToyWarehouse {
    private static final SchemaName SCHEMA = new SchemaName("", "s");
    private static final RelationName BASE = Models.relation("s.base");

    @Test
    void driftIsReportedOnceAndRepairedByApply() throws Exception {
        Deployment project = Deployments.apply(table("s.base", 1), table("s.child", 1, "s.base"));
        pipeline.deploy(project);
        pipeline.deploy(Deployments.select(Deployments.run(table("s.base", 1), table("s.child", 1, "s.base")), "base"));
        assertThat(pipeline.drift(SCHEMA)).as("its own changes are not drift").isEmpty();

        warehouse.tamper(BASE);
        assertThat(Preview.drift(pipeline.state(), warehouse.planner(), warehouse))
                .extracting(Drift::getRelation)
                .containsExactly(BASE);
        assertThat(pipeline.drift(SCHEMA)).extracting(Drift::getRelation).containsExactly(BASE);
        pipeline.drift(SCHEMA);
        pipeline.deploy(project);

        assertThat(pipeline.drift(SCHEMA)).isEmpty();
        assertThat(pipeline.notices())
                .filteredOn(notice -> notice.getBody() instanceof Drift)
                .hasSize(1);
    }

    @Test
    void aModelThatFailsAfterPublishingHasNotDrifted() {
        pipeline.deploy(Deployments.apply(table("s.base", 1)));
        Report failed = pipeline.deploy(Deployments.apply(Models.table("s.base", "2")
                .with(model -> model.setPostHooks(List.of("fail")))
                .build()));

        assertThat(failed.model("base").getOutcome()).isEqualTo(Outcome.FAILED);
        assertThat(pipeline.drift(SCHEMA)).isEmpty();
        warehouse.tamper(BASE);
        assertThat(pipeline.drift(SCHEMA)).hasSize(1);
    }

    @Test
    void anOutsideChangeDuringALongStatementIsNotTrusted() {
        ModelDefinition events = Models.of("incremental", "s.base", "1").build();
        pipeline.deploy(Deployments.apply(events));
        Gate gate = gate("append");
        String run = pipeline.submit(Deployments.run(events));
        gate.await();
        warehouse.tamper(BASE);
        pipeline.drift(SCHEMA);
        gate.open();
        pipeline.await(run);

        assertThat(pipeline.drift(SCHEMA)).hasSize(1);
    }

    @Test
    void aModelCanAskToBeRepaired() {
        pipeline.deploy(Deployments.apply(
                Models.table("s.base", "1").config("on_drift", "repair").build()));
        warehouse.tamper(BASE);
        pipeline.drift(SCHEMA);

        Awaitility.await()
                .atMost(Duration.ofSeconds(60))
                .untilAsserted(() -> assertThat(pipeline.notices())
                        .anyMatch(notice -> notice.getBody() instanceof DeploymentResult
                                && notice.getRequester().getUser().equals("on_drift: repair")));
        assertThat(pipeline.drift(SCHEMA)).isEmpty();
    }
}
