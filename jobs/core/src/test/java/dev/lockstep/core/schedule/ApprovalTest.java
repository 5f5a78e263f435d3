package dev.lockstep.core.schedule;

import static dev.lockstep.events.Outcome.HELD;
import static dev.lockstep.events.Outcome.REBUILT;
import static dev.lockstep.events.Outcome.SKIPPED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.admit.Deployment;
import dev.lockstep.core.report.Report;
import dev.lockstep.core.testing.Deployments;
import dev.lockstep.core.testing.Models;
import dev.lockstep.events.DeploymentOutcome;
import dev.lockstep.events.ModelDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class ApprovalTest extends OnToyWarehouse {
    private static List<ModelDefinition> project(int version) {
        return List.of(
                Models.table("s.left", "" + version).config("precious", true).build(),
                Models.table("s.right", "" + version).config("precious", true).build(),
                table("s.child", 1, "s.left"),
                table("s.both", 1, "s.left", "s.right"),
                table("s.apart", version));
    }

    private Report hold() {
        pipeline.deploy(Deployments.apply(project(1)));
        return pipeline.deploy(Deployments.apply(project(2)));
    }

    @Test
    void aHeldChangeSurvivesARestartAndHoldsUpOnlyItsDescendants() {
        Report held = hold();
        assertThat(held.result().getOutcome()).isEqualTo(DeploymentOutcome.HELD);
        assertThat(outcomes(held))
                .isEqualTo(Map.of("left", HELD, "right", HELD, "child", SKIPPED, "both", SKIPPED, "apart", REBUILT));

        pipeline.crash();
        assertThat(outcomes(pipeline.approve(held.model("left").getChangeset())))
                .isEqualTo(Map.of("left", REBUILT, "child", REBUILT));
        assertThat(outcomes(pipeline.approve(held.id()))).isEqualTo(Map.of("right", REBUILT, "both", REBUILT));
        assertThat(pipeline.approve(held.id()).result().getOutcome()).isEqualTo(DeploymentOutcome.REFUSED);
    }

    @Test
    void anApprovalLapsesWhenTheRelationHasChanged() {
        Report held = hold();
        warehouse.tamper(Models.relation("s.left"));

        Report lapsed = pipeline.approve(held.model("left").getChangeset());
        assertThat(lapsed.model("left").getOutcome()).isEqualTo(HELD);
        assertThat(lapsed.model("left").getNotes()).anyMatch(note -> note.contains("lapsed"));
        assertThat(outcomes(pipeline.approve(lapsed.model("left").getChangeset())))
                .isEqualTo(Map.of("left", REBUILT, "child", REBUILT));
    }

    @Test
    void aModelThatWaitsForSeveralApprovalsIsDeployedByTheLast() {
        Function<Integer, Deployment> project = version -> {
            List<ModelDefinition> models = new ArrayList<>(project(version).subList(0, 2));
            models.add(Models.table("s.middle", "" + version)
                    .config("precious", true)
                    .parents("s.left")
                    .build());
            models.add(table("s.last", 1, "s.middle", "s.right"));
            return Deployments.apply(models);
        };
        pipeline.deploy(project.apply(1));
        Report held = pipeline.deploy(project.apply(2));

        Report first = pipeline.approve(held.model("left").getChangeset());
        assertThat(outcomes(first)).isEqualTo(Map.of("left", REBUILT, "middle", HELD));
        assertThat(outcomes(pipeline.approve(held.model("right").getChangeset())))
                .isEqualTo(Map.of("right", REBUILT));
        assertThat(outcomes(pipeline.approve(first.id()))).isEqualTo(Map.of("middle", REBUILT, "last", REBUILT));
    }

    @Test
    void aLaterRequestSupersedesAHeldChange() {
        Report held = hold();
        pipeline.deploy(Deployments.apply(project(3)));

        assertThat(pipeline.approve(held.id()).result().getMessage()).contains("superseded");
        assertThat(pipeline.state().desires().heldCount()).isEqualTo(2);
    }

    @Test
    void aCancelWithdrawsHeldChanges() {
        Report held = hold();

        assertThat(pipeline.cancel(held.id()).result().getOutcome()).isEqualTo(DeploymentOutcome.SUCCEEDED);
        assertThat(pipeline.approve(held.id()).result().getOutcome()).isEqualTo(DeploymentOutcome.REFUSED);
        assertThat(pipeline.cancel(held.id()).result().getOutcome()).isEqualTo(DeploymentOutcome.REFUSED);
    }
}
