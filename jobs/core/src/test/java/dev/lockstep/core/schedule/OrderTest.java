package dev.lockstep.core.schedule;

import static dev.lockstep.events.Outcome.CREATED;
import static dev.lockstep.events.Outcome.DROPPED;
import static dev.lockstep.events.Outcome.FAILED;
import static dev.lockstep.events.Outcome.REBUILT;
import static dev.lockstep.events.Outcome.SKIPPED;
import static dev.lockstep.events.Outcome.UNCHANGED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.admit.Deployment;
import dev.lockstep.core.report.Report;
import dev.lockstep.core.simulation.ToyWarehouse;
import dev.lockstep.core.testing.Deployments;
import dev.lockstep.core.testing.LocalPipeline;
import dev.lockstep.core.testing.Models;
import dev.lockstep.events.DataTest;
import dev.lockstep.events.DeploymentOptions;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.ModelResult;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class OrderTest extends OnToyWarehouse {
    @Test
    void aChangePassesThroughAViewThatIsNotSelected() {
        ModelDefinition view = Models.view("s.view", "1").parents("s.base").build();
        ModelDefinition leaf = table("t.leaf", 1, "s.view");
        pipeline.deploy(Deployments.apply(table("s.base", 1), view, leaf));
        Deployment edited = Deployments.apply(table("s.base", 2), view, leaf);
        pipeline.deploy(Deployments.select(edited, "base"));

        try (LocalPipeline newKafka = new LocalPipeline(ToyWarehouse.PROFILE, warehouse)) {
            assertThat(outcomes(newKafka.deploy(Deployments.select(edited, "leaf"))))
                    .isEqualTo(Map.of("leaf", REBUILT));
            assertThat(newKafka.deploy(edited).statements()).isEmpty();
        }
    }

    @Test
    void aDeploymentOfOneModelAgreesWithThatOfTheWholeProject() {
        ModelDefinition leaf = table("s.leaf", 1, "s.view", "s.base", "raw.source");
        pipeline.deploy(Deployments.apply(
                table("s.base", 1), Models.view("s.view", "1").parents("s.base").build(), leaf));

        assertThat(pipeline.deploy(Deployments.of(options -> options.setWholeProject(false), List.of(leaf)))
                        .statements())
                .isEmpty();
    }

    @Test
    void overlappingDeploymentsEndInTheLaterStateAndOthersDoNotWait() {
        Gate gate = gate("stage s.base");
        String first = pipeline.submit(Deployments.apply(table("s.base", 1)));
        gate.await();
        String second = pipeline.submit(Deployments.apply(table("s.base", 2)));

        assertThat(outcomes(pipeline.deploy(Deployments.apply(table("s.other", 1)))))
                .isEqualTo(Map.of("other", CREATED));
        gate.open();
        assertThat(outcomes(pipeline.await(first))).isEqualTo(Map.of("base", CREATED));
        assertThat(outcomes(pipeline.await(second))).isEqualTo(Map.of("base", REBUILT));
        assertThat(pipeline.deploy(Deployments.apply(table("s.base", 2))).statements())
                .isEmpty();
    }

    @Test
    void aLongChainNeedsNoDeepStackAndFewInspections() {
        List<ModelDefinition> chain = IntStream.range(0, 5000)
                .mapToObj(index -> Models.view("s.v" + index, index == 4998 ? "0" : "1")
                        .parents("s.v" + (index - 1))
                        .build())
                .toList();

        Report report = pipeline.deploy(Deployments.select(Deployments.apply(chain), "v0", "v4998", "v4999"));
        assertThat(outcomes(report)).isEqualTo(Map.of("v0", CREATED, "v4998", FAILED, "v4999", SKIPPED));
        assertThat(warehouse.inspections()).isLessThanOrEqualTo(4);
    }

    @Test
    void aModelThatOnlyATestReadsIsNoParent() {
        DataTest test = DataTest.newBuilder()
                .setName("t")
                .setKind("relationships")
                .setTo(Models.relation("s.broken"))
                .build();

        Report report = pipeline.deploy(Deployments.apply(
                table("s.broken", 0),
                Models.table("s.tested", "1")
                        .with(model -> model.setTests(List.of(test)))
                        .build()));
        assertThat(outcomes(report)).isEqualTo(Map.of("broken", FAILED, "tested", CREATED));
    }

    @Test
    void pruningSparesARelationThatHasLostItsMarkMeanwhile() {
        pipeline.deploy(Deployments.apply(table("s.kept", 1), table("s.old", 1)));
        Gate gate = gate("stage s.kept");
        String pruning =
                pipeline.submit(Deployments.of(options -> options.setPrune(true), List.of(table("s.kept", 2))));
        gate.await();
        warehouse.replaceByHand(Models.relation("s.old"));
        gate.open();
        pipeline.await(pruning);

        assertThat(warehouse.names()).containsExactly("s.kept", "s.old");
    }

    @Test
    void pruningSparesWhatSomethingElseBuilds() {
        pipeline.deploy(Deployments.apply(table("s.kept", 1), table("s.handed_over", 1)));
        pipeline.deploy(Deployments.of(
                options -> options.setPrune(true).setSpared(List.of(Models.relation("s.handed_over"))),
                List.of(table("s.kept", 1))));

        assertThat(warehouse.names()).containsExactly("s.handed_over", "s.kept");
    }

    @Test
    void twoProjectsCannotClaimOneRelation() {
        Deployment ours = Deployments.apply(table("s.base", 1));
        pipeline.deploy(ours);

        ModelResult theirs = pipeline.deploy(new Deployment("rival", ours.options(), ours.models()))
                .model("base");
        assertThat(theirs.getOutcome()).isEqualTo(FAILED);
        assertThat(theirs.getReason()).contains("project test", "project rival");
    }

    @Test
    void pruningOneEnvironmentLeavesAnotherAlone() {
        pipeline.deploy(Deployments.of(
                options -> options.setEnvironment("prod"), List.of(table("prod.a", 1), table("prod_old.b", 1))));
        pipeline.deploy(Deployments.of(
                options -> options.setEnvironment("dev"), List.of(table("dev.a", 1), table("dev_old.b", 1))));
        Consumer<DeploymentOptions.Builder> prune =
                options -> options.setEnvironment("dev").setPrune(true);

        Report failed = pipeline.deploy(Deployments.of(prune, List.of(table("dev.a", 0))));
        assertThat(failed.result().getOrphans())
                .as("nothing is dropped beside a failure")
                .containsExactly(Models.relation("dev_old.b"));
        assertThat(outcomes(pipeline.deploy(Deployments.of(prune, List.of(table("dev.a", 1))))))
                .isEqualTo(Map.of("a", UNCHANGED, "b", DROPPED));
        assertThat(warehouse.names()).containsExactly("dev.a", "prod.a", "prod_old.b");
    }
}
