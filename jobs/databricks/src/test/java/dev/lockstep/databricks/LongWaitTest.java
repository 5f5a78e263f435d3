package dev.lockstep.databricks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.report.Report;
import dev.lockstep.core.testing.Deployments;
import dev.lockstep.embedded.WarehouseControl.Received;
import dev.lockstep.events.Command;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.ModelResult;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Step;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What a run sends when each write takes a minute, so that models wait for their turn longer than a look is good. */
class LongWaitTest {
    private static final String ROWS = "select 1 as id";

    private final Bench bench = Bench.standIn();
    private final String schema = bench.hollowSchema();

    @Test
    void mergesAndAppendsAreInspectedOnceHoweverLongTheyWait() throws InterruptedException {
        List<ModelDefinition> models = deployed("merge", "append", "merge", "append");

        for (int threads : List.of(1, 2)) {
            run(models, threads, step -> {});

            assertThat(sent("MERGE")).isEqualTo(4);
            assertThat(sent("DESCRIBE")).isEqualTo(4);
            assertThat(sent("")).as("with six reads for the schema").isEqualTo(14);
        }
    }

    @Test
    void otherWritesAreInspectedAgainOnlyAsTheirTurnComes() throws InterruptedException {
        List<ModelDefinition> models = deployed("delete+insert", "delete+insert", "delete+insert", "delete+insert");

        run(models, 1, step -> {});
        assertThat(sent("DESCRIBE")).isEqualTo(4 + 3);

        run(models, 2, step -> {});
        assertThat(sent("DESCRIBE")).isEqualTo(4 + 2);
        assertThat(sent("SELECT")).as("the last two share an inspection").isEqualTo(2 * 6);
    }

    @Test
    void anOverwriteIsPlannedAgainIfItsTableWentWhileItWaited() throws InterruptedException {
        List<ModelDefinition> models = deployed("merge", "insert_overwrite");

        Report report = run(models, 1, step -> {
            if (step.getSql().startsWith("MERGE")) {
                bench.sql("DROP TABLE " + schema + ".m1");
            }
        });

        assertThat(report.models())
                .extracting(ModelResult::getOutcome)
                .containsExactly(Outcome.REFRESHED, Outcome.CREATED);
    }

    private List<ModelDefinition> deployed(String... strategies) {
        List<ModelDefinition> models = IntStream.range(0, strategies.length)
                .mapToObj(model -> Fixtures.incremental(schema + ".m" + model, ROWS, ROWS)
                        .config("incremental_strategy", strategies[model])
                        .config("unique_key", "id")
                        .build())
                .toList();
        bench.deploy(Deployments.apply(models));
        return models;
    }

    private Report run(List<ModelDefinition> models, int threads, Consumer<Step> meanwhile)
            throws InterruptedException {
        Bench.control().clearStatements();
        return Bench.succeeded(new ClockedPipeline(bench)
                .deploy(
                        Deployments.of(
                                options -> options.setCommand(Command.RUN).setThreads(threads), models),
                        meanwhile));
    }

    private static long sent(String start) {
        return Bench.control().statements().stream()
                .map(Received::sql)
                .filter(sql -> sql.startsWith(start))
                .count();
    }
}
