package dev.lockstep.deploy;

import static dev.lockstep.deploy.rig.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.audit.Finding;
import dev.lockstep.core.audit.Verifier;
import dev.lockstep.core.report.Report;
import dev.lockstep.core.testing.Models;
import dev.lockstep.core.warehouse.Warehouse;
import dev.lockstep.deploy.rig.FlinkCluster;
import dev.lockstep.deploy.rig.Search;
import dev.lockstep.deploy.rig.Site;
import dev.lockstep.deploy.rig.TlsProxy;
import dev.lockstep.embedded.PrivateFiles;
import dev.lockstep.events.Claimed;
import dev.lockstep.events.Delayed;
import dev.lockstep.events.DeploymentOutcome;
import dev.lockstep.events.StepEnded;
import java.io.DataInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Real faults, each while ClickHouse has a statement of a deployment in hand. Each kind comes once, or
 * {@code -Dfaults=50} at random; {@code -Dfaults.seed=N} picks their order, the statements and the victims.
 */
@ExtendWith(Site.Shared.class)
class FaultTest {
    private enum Fault {
        KILL_TASK_MANAGER,
        FREEZE_TASK_MANAGER,
        RESTART_KAFKA,
        RESTART_CLICKHOUSE,
        CUT_CONNECTION,
        DELETE_CHECKPOINTS,
        RESCALE,
        LONG_STATEMENT
    }

    private final Random random = new Random(Long.getLong("faults.seed", 1));
    private final Site site;
    private final FlinkCluster flink;
    private final Workload workload;

    FaultTest(Site site) throws Exception {
        this.site = site;
        flink = site.flink;
        workload = new Workload(site.clickHouse);
    }

    @Test
    void noFaultLosesOrDoublesARowOrFailsADeployment() throws Exception {
        finish(site.submit(workload.next()));
        TlsProxy.Trap counter = site.proxy.trap(0, "");
        finish(site.submit(workload.next()));
        int statements = counter.seen();

        for (Fault fault : schedule()) {
            Instant began = Instant.now();
            flink.awaitHealthy();
            if (fault == Fault.LONG_STATEMENT) {
                runLongStatement();
            } else {
                // A round may need fewer looks at the warehouse than the one counted, and so end before its fault.
                await(fault + " to strike")
                        .atMost(Duration.ofMinutes(15))
                        .until(() -> random.nextBoolean()
                                ? interrupt(fault, 1 + random.nextInt(statements), "")
                                : interrupt(fault, 1 + random.nextInt(2), Workload.SLOW));
            }
            System.out.printf(
                    "%s: exact after %d s%n",
                    fault, Duration.between(began, Instant.now()).toSeconds());
        }

        flink.awaitHealthy();
        finish(site.submit(workload.next()));
        assertThat(site.clickHouse.sql("SELECT name FROM system.tables WHERE database IN ('staging', 'marts')"
                        + " AND (name ILIKE '%lockstep%' OR name LIKE '%tmp%')"))
                .as("staging left behind")
                .isEmpty();
        assertThat(site.clickHouse.sql("SELECT name FROM system.columns WHERE database = 'raw' ORDER BY name"))
                .as("the source's columns")
                .isEqualTo("batch\nid");
        assertLogVerifies();
        assertNoPasswordIsKept();
    }

    private List<Fault> schedule() {
        List<Fault> faults = new ArrayList<>(List.of(Fault.values()));
        while (faults.size() < Integer.getInteger("faults", 0)) {
            faults.add(Fault.values()[random.nextInt(Fault.values().length)]);
        }
        Collections.shuffle(faults, random);
        return faults;
    }

    private boolean interrupt(Fault fault, int statement, String text) throws Exception {
        boolean finished = random.nextBoolean();
        TlsProxy.Trap trap = site.proxy.trap(statement, text);
        Report report = site.submit(workload.next());
        await("ClickHouse to accept statement " + statement)
                .until(() -> trap.answered() || (!finished && isRunning(trap.statement())) || site.ended(report));
        if (report.ended()) {
            finish(report);
            return false;
        }
        System.out.printf(
                "%s at statement %d %s, %s%n", fault, statement, text, trap.answered() ? "finished" : "running");
        switch (fault) {
            case KILL_TASK_MANAGER -> killTaskManager();
            case FREEZE_TASK_MANAGER -> freezeTaskManager(trap, report);
            case RESTART_KAFKA -> restartKafka(trap);
            case RESTART_CLICKHOUSE -> restartClickHouse(trap);
            case CUT_CONNECTION -> trap.cut();
            case DELETE_CHECKPOINTS -> deleteCheckpoints();
            case RESCALE -> rescale();
            case LONG_STATEMENT -> throw new IllegalArgumentException("it interrupts nothing");
        }
        trap.release();
        finish(report);
        return true;
    }

    private void killTaskManager() throws Exception {
        int claims = claims();
        flink.kill(victim());
        flink.startTaskManager();
        await("a new owner").until(() -> claims() > claims);
    }

    /** It wakes with the reply that it was waiting for, while its replacement is at work or after that has finished. */
    private void freezeTaskManager(TlsProxy.Trap trap, Report report) throws Exception {
        int claims = claims();
        String victim = victim();
        flink.signal(victim, "STOP");
        trap.release();
        await("a new owner").until(() -> claims() > claims);
        if (random.nextBoolean()) {
            site.await(report);
        }
        flink.signal(victim, "CONT");
    }

    /** The statement ends while its end cannot be logged. */
    private void restartKafka(TlsProxy.Trap trap) throws Exception {
        site.kafka.close();
        trap.release();
        site.kafka.start();
    }

    private void restartClickHouse(TlsProxy.Trap trap) throws Exception {
        int delays = site.logged(Delayed.class).size();
        site.clickHouse.kill();
        trap.cut();
        await("the job to find ClickHouse down")
                .until(() -> site.logged(Delayed.class).size() > delays);
        site.clickHouse.start();
    }

    private void deleteCheckpoints() throws Exception {
        flink.killJobManager();
        // The TaskManagers may still be writing their part of a checkpoint.
        await("the checkpoints to go").ignoreExceptions().untilAsserted(() -> PrivateFiles.delete(flink.data()));
        flink.startJobManager();
        flink.awaitHealthy();
    }

    private void rescale() throws Exception {
        int parallelism = flink.parallelism() == 2 ? 3 : 2;
        Path savepoint = flink.stopWithSavepoint();
        flink.startJobManager("-Dparallelism.default=" + parallelism, "--fromSavepoint", savepoint.toString());
        flink.awaitHealthy();

        assertThat(flink.parallelism()).isEqualTo(parallelism);
        try (DataInputStream metadata = new DataInputStream(Files.newInputStream(savepoint.resolve("_metadata")))) {
            assertThat(Checkpoints.loadCheckpointMetadata(metadata, getClass().getClassLoader(), savepoint.toString())
                            .getOperatorStates())
                    .as("the uids on which users' savepoints depend")
                    .extracting(operator -> operator.getOperatorUid().orElseThrow())
                    .contains("requests-source", "admit", "log-source", "sequencer");
        }
    }

    private void runLongStatement() throws Exception {
        long millis = 10 * FlinkCluster.CHECKPOINT_TIMEOUT.toMillis();
        String slow = "SELECT number AS id FROM numbers(%d) WHERE sleepEachRow(0.1) = 0 SETTINGS max_block_size = 5"
                .formatted(millis / 100);
        int ends = site.logged(StepEnded.class).size();
        long checkpoints = flink.checkpoints();

        finish(site.submit(workload.next(Models.table("marts.slow", slow).build())));

        assertThat(site.logged(StepEnded.class).stream().skip(ends)).anyMatch(step -> step.getMillis() >= millis);
        assertThat(flink.checkpoints()).as("checkpoints went on").isGreaterThan(checkpoints + 3);
        assertThat(site.clickHouse.sql("SELECT count() FROM marts.slow")).isEqualTo(Long.toString(millis / 100));
    }

    private void finish(Report report) throws Exception {
        assertThat(site.await(report).result().getOutcome()).as("%s", report).isEqualTo(DeploymentOutcome.SUCCEEDED);
        workload.check();
    }

    private void assertLogVerifies() {
        List<Finding> findings = new ArrayList<>();
        site.log().forEach(new Verifier(target -> Warehouse.of("clickhouse").planner(), findings::add)::accept);
        assertThat(findings).noneMatch(Finding::fault);
    }

    private void assertNoPasswordIsKept() throws Exception {
        List<String> passwords = List.of(
                site.clickHouse.password(), site.kafka.login("lockstep-job").get("KAFKA_PASSWORD"));
        await("a checkpoint")
                .until(() -> !Search.files(flink.data(), List.of("events_copy")).isEmpty());
        assertThat(Search.files(flink.home(), passwords)).isEmpty();
        assertThat(Search.topics(site.kafka.unrestricted(), passwords)).isEmpty();
    }

    private boolean isRunning(String statement) throws Exception {
        return statement != null
                && site.clickHouse
                        .sql("SELECT count() FROM system.processes WHERE query_id = '" + statement + "'")
                        .equals("1");
    }

    private String victim() throws Exception {
        List<String> busy = flink.busyTaskManagers();
        return busy.get(random.nextInt(2) % busy.size());
    }

    private int claims() {
        return site.logged(Claimed.class).size();
    }
}
