package dev.lockstep.core.schedule;

import static dev.lockstep.events.Outcome.FAILED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.admit.Deployment;
import dev.lockstep.core.sql.RowTest;
import dev.lockstep.core.testing.Deployments;
import dev.lockstep.core.testing.Models;
import dev.lockstep.events.DataTest;
import dev.lockstep.events.ModelDefinition;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class LaterTestsTest extends OnToyWarehouse {
    private static ModelDefinition view(String test) {
        return Models.view("s.seen", "1")
                .parents("s.base")
                .with(model -> model.setTests(List.of(DataTest.newBuilder()
                        .setName("sane")
                        .setKind("sql")
                        .setSql(test)
                        .setReads(List.of(Models.relation("s.other")))
                        .build())))
                .build();
    }

    private static List<ModelDefinition> project(int base, int other) {
        return List.of(table("s.base", base), table("s.other", other), view("select none"));
    }

    @Test
    void theTestOfAnUnchangedViewRunsWheneverItsRowsMayDiffer() {
        assertThat(tests(Deployments.apply(project(1, 1)))).isOne();
        assertThat(tests(Deployments.apply(project(1, 1)))).as("no change").isZero();
        assertThat(tests(Deployments.select(Deployments.run(project(1, 1)), "seen")))
                .as("a run")
                .isOne();
        assertThat(tests(Deployments.apply(project(2, 1)))).as("a new parent").isOne();
        assertThat(tests(Deployments.apply(project(2, 2))))
                .as("another model that it reads")
                .isOne();
    }

    @Test
    void applyRunsATestThatIsAddedToAnUnchangedModel() {
        pipeline.deploy(Deployments.apply(
                table("s.base", 1), Models.view("s.seen", "1").parents("s.base").build()));

        assertThat(outcomes(pipeline.deploy(Deployments.apply(table("s.base", 1), view("select offending")))))
                .containsEntry("seen", FAILED);
    }

    private int tests(Deployment deployment) {
        AtomicInteger count = new AtomicInteger();
        warehouse.beforeStep(step -> count.addAndGet(step.getAction().equals(RowTest.TEST) ? 1 : 0));
        pipeline.deploy(deployment);
        return count.get();
    }
}
