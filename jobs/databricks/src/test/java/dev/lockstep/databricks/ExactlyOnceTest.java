package dev.lockstep.databricks;

import static dev.lockstep.databricks.Fixtures.incremental;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.lockstep.core.planning.Plans;
import dev.lockstep.core.report.Report;
import dev.lockstep.core.testing.Deployments;
import dev.lockstep.core.testing.LocalPipeline;
import dev.lockstep.core.testing.Models;
import dev.lockstep.embedded.WarehouseControl;
import dev.lockstep.embedded.WarehouseControl.Fault;
import dev.lockstep.embedded.WarehouseControl.Received;
import dev.lockstep.events.DeploymentOutcome;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.StepSubmitted;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Faults between the real driver and the warehouse. */
class ExactlyOnceTest {
    private final Bench bench = Bench.standIn();
    private final WarehouseControl control = Bench.control();

    @AfterEach
    void calmDown() {
        control.reset();
    }

    private static ModelDefinition appending(String table, int batch) {
        return incremental(table, "select 0 as batch", "select " + batch + " as batch")
                .config("incremental_strategy", "append")
                .build();
    }

    @Test
    void aKeylessAppendLandsOnceWhateverBecomesOfItsReply() {
        String table = bench.schema() + ".events";
        bench.deploy(Deployments.run(appending(table, 0)));

        control.inject(Fault.UNAVAILABLE_AFTER_COMMIT, "MERGE", 1);
        assertThat(bench.deploy(Deployments.run(appending(table, 1)))
                        .model("events")
                        .getNotes())
                .anyMatch(note -> note.contains("not sent again"));
        control.inject(Fault.DROPPED_REPLY, "MERGE", 1);
        bench.deploy(Deployments.run(appending(table, 2)));
        control.inject(Fault.METADATA_CHANGED, "MERGE", 1);
        bench.deploy(Deployments.run(appending(table, 3)));
        control.inject(Fault.CONCURRENT_APPEND, "MERGE", 2);
        bench.deploy(Deployments.run(appending(table, 4)));

        assertThat(bench.sql("SELECT batch FROM " + table + " ORDER BY 1")).containsExactly("0", "1", "2", "3", "4");
    }

    @Test
    void soDoesOneToAFilteredTableWhichShowsNoHistoryOrItIsHeld() {
        String schema = bench.schema();
        bench.sql("CREATE FUNCTION %s.small(n INT) RETURNS BOOLEAN RETURN n < 9".formatted(schema));
        String table = schema + ".events";
        bench.deploy(Deployments.run(appending(table, 0)));
        bench.sql("ALTER TABLE %s SET ROW FILTER %s.small ON (batch)".formatted(table, schema));

        control.inject(Fault.CANCELED_AFTER_COMMIT, "MERGE", 1);
        bench.deploy(Deployments.run(appending(table, 1)));
        control.inject(Fault.METADATA_CHANGED, "MERGE", 1);
        Instant compiled = Instant.now();
        bench.deploy(Deployments.run(appending(table, 2)));
        try (LocalPipeline other = new LocalPipeline(bench.profile())) {
            Report stale = other.deploy(Deployments.run(ModelDefinition.newBuilder(appending(table, 3))
                    .setFrozenAt(compiled)
                    .build()));
            assertThat(stale.model("events").getNotes()).contains(Plans.FROZEN);
        }

        control.inject(Fault.METADATA_CHANGED, "MERGE", 1);
        try (LocalPipeline pipeline = new LocalPipeline(bench.profile())) {
            Report held = pipeline.deploy(Deployments.run(appending(table, 9)));
            assertThat(held.model("events").getOutcome()).isEqualTo(Outcome.HELD);
            Bench.succeeded(pipeline.approve(held.id()));
        }

        bench.sql("ALTER TABLE " + table + " DROP ROW FILTER");
        assertThat(bench.sql("SELECT batch FROM " + table + " ORDER BY 1")).containsExactly("0", "1", "2", "9");
    }

    @Test
    void anInterruptStopsAUsersStatement() throws InterruptedException {
        control.clearStatements();
        control.delay("endless", Duration.ofMinutes(10));
        Thread user = new Thread(() -> assertThatThrownBy(() -> bench.sql("SELECT 'endless'")));
        user.start();
        // It sleeps only between polls, and so has the statement's id.
        Awaitility.await()
                .atMost(Duration.ofMinutes(2))
                .until(() -> Arrays.stream(user.getStackTrace())
                        .anyMatch(frame -> frame.getMethodName().equals("pause")));

        user.interrupt();
        user.join();

        assertThat(control.statements())
                .filteredOn(received -> received.sql().contains("endless"))
                .singleElement()
                .extracting(Received::state)
                .asString()
                .isEqualTo("CANCELED");
    }

    @Test
    void aNewOwnerReattachesToARunningStatementAndACancelStopsOne() {
        String table = bench.hollowSchema() + ".events";
        bench.deploy(Deployments.run(appending(table, 0)));
        control.clearStatements();

        control.delay("MERGE", Duration.ofSeconds(3));
        try (LocalPipeline pipeline = new LocalPipeline(bench.profile())) {
            String id = submitted(pipeline, appending(table, 1));
            pipeline.crash();
            Bench.succeeded(pipeline.await(id));
        }
        assertThat(writes())
                .singleElement()
                .extracting(Received::state)
                .asString()
                .isEqualTo("SUCCEEDED");

        control.reset();
        control.clearStatements();
        control.delay("MERGE", Duration.ofMinutes(10));
        try (LocalPipeline pipeline = new LocalPipeline(bench.profile())) {
            String id = submitted(pipeline, appending(table, 2));
            pipeline.cancel(id);
            assertThat(pipeline.await(id).result().getOutcome()).isEqualTo(DeploymentOutcome.CANCELLED);
        }
        assertThat(writes())
                .singleElement()
                .extracting(Received::state)
                .asString()
                .isEqualTo("CANCELED");
    }

    @Test
    void aNotFoundOrARateLimitIsRetriedAndNeverLeadsToACreate() {
        String table = bench.hollowSchema() + ".users";
        ModelDefinition tagged = Models.table(table, "select 1 as id")
                .config("databricks_tags", Map.of("a", "1"))
                .build();
        bench.deploy(Deployments.apply(Models.table(table, "select 1 as id").build()));
        control.clearStatements();

        control.inject(Fault.RATE_LIMIT, "information_schema", 3);
        control.inject(Fault.NOT_FOUND, "DESCRIBE TABLE", 2);
        control.inject(Fault.NOT_FOUND, "SET TAGS", 2);
        assertThat(bench.deploy(Deployments.apply(tagged)).model("users").getOutcome())
                .isEqualTo(Outcome.ALTERED);
        assertThat(control.statements())
                .filteredOn(statement -> statement.state().toString().equals("FAILED"))
                .hasSize(7);

        control.inject(Fault.NOT_FOUND, "DESCRIBE TABLE", 1000);
        Report report = bench.attempt(Deployments.apply(tagged));
        assertThat(report.model("users").getReason()).contains("cannot be described", "TABLE_OR_VIEW_NOT_FOUND");
        assertThat(writes()).noneMatch(statement -> statement.sql().startsWith("CREATE"));
    }

    private static String submitted(LocalPipeline pipeline, ModelDefinition model) {
        String id = pipeline.submit(Deployments.run(model));
        await().atMost(Duration.ofMinutes(2))
                .until(() -> pipeline.log().stream().anyMatch(record -> record.getBody() instanceof StepSubmitted));
        return id;
    }

    private List<Received> writes() {
        return control.statements().stream()
                .filter(statement -> !statement.sql().matches("(?s)(SELECT|DESCRIBE).*"))
                .toList();
    }
}
