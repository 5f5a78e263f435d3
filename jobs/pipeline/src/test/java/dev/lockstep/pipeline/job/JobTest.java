package dev.lockstep.pipeline.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.model.Config;
import dev.lockstep.core.model.Limits;
import dev.lockstep.core.report.Report;
import dev.lockstep.core.testing.Deployments;
import dev.lockstep.core.testing.Models;
import dev.lockstep.core.warehouse.Profile;
import dev.lockstep.core.wire.Codec;
import dev.lockstep.embedded.EmbeddedFlink;
import dev.lockstep.embedded.PrivateFiles;
import dev.lockstep.events.Cancellation;
import dev.lockstep.events.CatalogChange;
import dev.lockstep.events.Claimed;
import dev.lockstep.events.DeadLetter;
import dev.lockstep.events.DeploymentOutcome;
import dev.lockstep.events.DeploymentResult;
import dev.lockstep.events.Drift;
import dev.lockstep.events.ModelDefined;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Request;
import dev.lockstep.events.Requester;
import dev.lockstep.events.StepStarted;
import dev.lockstep.events.Verdict;
import dev.lockstep.pipeline.kafka.Broker;
import dev.lockstep.pipeline.profiles.TargetFiles;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

/** The job on real Kafka and Flink, with a warehouse in memory. */
class JobTest extends RunningJob {
    @Test
    void refusedRecordsGoToTheDeadLetterTopicAndTheJobGoesOn() throws Exception {
        byte[] garbage = "not avro".getBytes(UTF_8);
        byte[] whole =
                Codec.REQUEST.encode(new Request("x", "y", new Cancellation("z", new Requester("", null, null))));
        byte[] hugeLength = Arrays.copyOf(whole, 15);
        System.arraycopy(new byte[] {(byte) 0xf0, (byte) 0xfe, (byte) 0xff, (byte) 0xff, 0x0f}, 0, hugeLength, 10, 5);
        try (EmbeddedFlink flink = start(2, Map.of())) {
            Broker.send(topics, topics.modelConfig(), garbage, null, hugeLength);
            Broker.send(topics, topics.catalogChange(), garbage);
            Report stranger = Broker.await(topics, Broker.submit(topics, "toy://elsewhere", Deployments.apply(BASE)));
            Report report = deploy(Deployments.apply(BASE, EVENTS));

            assertThat(stranger.result().getOutcome()).isEqualTo(DeploymentOutcome.REFUSED);
            assertThat(stranger.result().getMessage()).contains("no profile for the target toy://elsewhere");
            assertThat(report.result().getCounts()).isEqualTo(Map.of("created", 2));
            List<DeadLetter> letters = Broker.read(topics, topics.deadLetter(), 5).stream()
                    .map(record -> Codec.DEAD_LETTER.decode(record.value()))
                    .toList();
            assertThat(letters)
                    .hasSize(5)
                    .filteredOn(letter -> letter.getValue().equals(ByteBuffer.wrap(garbage)))
                    .allMatch(letter -> letter.getOrigin().getOffset() == 0
                            && letter.getReason().contains("single-object encoding"))
                    .extracting(letter -> letter.getOrigin().getTopic())
                    .containsExactlyInAnyOrder(topics.modelConfig(), topics.catalogChange());
            assertThat(Broker.read(topics, topics.changesets(), 3))
                    .extracting(record -> new String(record.key(), UTF_8) + " "
                            + Codec.NOTICE
                                    .decode(record.value())
                                    .getBody()
                                    .getClass()
                                    .getSimpleName())
                    .containsExactlyInAnyOrder("one ModelResult", "two ModelResult", " DeploymentResult");
            assertThat(count(Claimed.class)).as("the job never restarted").isEqualTo(1);
        }
    }

    @Test
    void aRestartRepeatsNothingWithOrWithoutCheckpoints() throws Exception {
        try (EmbeddedFlink flink = start(1, Map.of())) {
            deploy(Deployments.apply(BASE, EVENTS));
            deploy(Deployments.run(BASE, EVENTS));
        }
        String whileDown = Broker.submit(topics, ToyService.TARGET, Deployments.run(BASE, EVENTS));
        try (EmbeddedFlink flink = start(2, Map.of())) {
            assertThat(Broker.await(topics, whileDown).result().getOutcome()).isEqualTo(DeploymentOutcome.SUCCEEDED);
        }
        long steps = count(StepStarted.class);
        PrivateFiles.delete(folder.resolve("flink"));
        try (EmbeddedFlink flink = start(1, Map.of())) {
            assertThat(deploy(Deployments.apply(BASE, EVENTS)).statements()).isEmpty();
        }

        assertThat(warehouse.appended()).isEqualTo(2);
        assertThat(count(StepStarted.class)).isEqualTo(steps);
        assertThat(count(Verdict.class)).as("no request is judged twice").isEqualTo(4);
        assertThat(count(ModelDefined.class)).as("a definition is logged once").isEqualTo(2);
    }

    @Test
    void aCheckpointThatIsAheadOfTheLogIsNotWaitedOn() throws Exception {
        try (EmbeddedFlink flink = start(1, Map.of())) {
            deploy(Deployments.apply(BASE));
        }
        topics = Broker.emptied(topics.prefix());
        topics.ensure();

        try (EmbeddedFlink flink = EmbeddedFlink.start(folder.resolve("flink"))) {
            CompletableFuture<String> end =
                    flink.run(environment -> LockstepJob.assemble(environment, topics, folder.resolve("profiles")));
            Broker.submit(topics, ToyService.TARGET, Deployments.apply(BASE));

            // If the job stops while it is starting, the embedded Flink tries again without the checkpoint.
            Awaitility.await()
                    .atMost(Broker.PATIENCE)
                    .until(() -> end.getNow("").contains("has lost records") || count(DeploymentResult.class) == 1);
        }
    }

    @Test
    void aLongStatementHoldsUpNeitherCheckpointsNorOtherModelsNorShutdown() throws Exception {
        Semaphore entered = new Semaphore(0);
        CompletableFuture<Void> release = new CompletableFuture<>();
        warehouse.beforeStep(step -> {
            if (step.getAction().equals("stage")
                    && step.getRelation().equals(BASE.getRelation())
                    && entered.availablePermits() == 0) {
                entered.release();
                release.join();
            }
        });
        String slow;
        try (EmbeddedFlink flink = start(
                1, Map.of("execution.checkpointing.interval", "100 ms", "execution.checkpointing.timeout", "10 s"))) {
            slow = Broker.submit(topics, ToyService.TARGET, Deployments.apply(BASE));
            Awaitility.await().atMost(Broker.PATIENCE).until(() -> entered.availablePermits() == 1);
            long before = newestCheckpoint();

            assertThat(deploy(Deployments.apply(Models.table("one.quick", "1").build()))
                            .model("quick")
                            .getOutcome())
                    .isEqualTo(Outcome.CREATED);
            Awaitility.await().atMost(Broker.PATIENCE).ignoreExceptions().until(() -> newestCheckpoint() > before + 10);
        }
        // No record follows the checkpoint, so only the restored timer can make the new owner claim.
        try (EmbeddedFlink flink = start(1, Map.of())) {
            assertThat(Broker.await(topics, slow).model("base").getOutcome()).isEqualTo(Outcome.CREATED);
            assertThat(warehouse.names()).containsExactly("one.base", "one.quick");
        } finally {
            release.complete(null);
        }
    }

    @Test
    void driftIsFoundAfterABurstOfHintsInOneInspectionAndOnATimer() throws Exception {
        try (EmbeddedFlink flink = start(1, Map.of())) {
            deploy(Deployments.apply(BASE, EVENTS));
            int before = warehouse.inspections();
            warehouse.tamper(BASE.getRelation());
            byte[] hint =
                    Codec.CATALOG_CHANGE.encode(new CatalogChange(ToyService.TARGET, "", "one", "base", "someone"));
            Broker.send(
                    topics,
                    topics.catalogChange(),
                    Collections.nCopies(20, hint).toArray(byte[][]::new));
            Awaitility.await()
                    .atMost(Broker.PATIENCE)
                    .until(() -> count(Verdict.class) == 21 && count(Drift.class) == 1);
            // A machine that stalls for a second splits the burst.
            assertThat(warehouse.inspections() - before).isBetween(1, 3);

            warehouse.tamper(EVENTS.getRelation());
            Config timed = Config.parse("the profile", Map.of("type", "\"toy\"", "drift_interval", "1"));
            TargetFiles.write(folder.resolve("profiles"), ToyService.TARGET, new Profile(timed, Map.of()));
            Awaitility.await().atMost(Broker.PATIENCE).until(() -> count(Drift.class) == 2);
        }
    }

    @Test
    void aModelAtTheLimitPassesThroughKafka() throws Exception {
        String description = new Random(1)
                .ints(Limits.SQL_BYTES, 'a', 'z')
                .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                .toString();
        try (EmbeddedFlink flink = start(1, Map.of())) {
            Report report = deploy(Deployments.apply(Models.table("one.big", "1".repeat(9))
                    .with(model -> model.setIncrementalSql(description).setPostHooks(List.of(description)))
                    .build()));

            assertThat(report.result().getOutcome()).isEqualTo(DeploymentOutcome.SUCCEEDED);
            assertThat(warehouse.hooks().get(0).equals(description)).isTrue();
        }
    }

    private long newestCheckpoint() {
        return Awaitility.await()
                .atMost(Broker.PATIENCE)
                .ignoreExceptions()
                .until(
                        () -> {
                            try (Stream<Path> files = Files.walk(folder.resolve("flink"))) {
                                return files.filter(file -> file.endsWith("_metadata"))
                                        .mapToLong(file -> Long.parseLong(file.getParent()
                                                .getFileName()
                                                .toString()
                                                .substring("chk-".length())))
                                        .max()
                                        .orElse(0);
                            }
                        },
                        newest -> newest > 0);
    }
}
