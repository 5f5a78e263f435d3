package dev.lockstep.embedded;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.AccessExecutionGraph;
import org.apache.flink.runtime.executiongraph.AccessExecutionVertex;
import org.apache.flink.runtime.executiongraph.ErrorInfo;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A real Flink cluster in this JVM, on loopback, for one job. Its checkpoints and scratch files stay in one folder. */
public final class EmbeddedFlink implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(EmbeddedFlink.class);
    private static final String CHECKPOINTS = "checkpoints";
    private static final List<String> HOST_KEYS = List.of(
            "rest.address",
            "rest.bind-address",
            "jobmanager.rpc.address",
            "jobmanager.bind-host",
            "taskmanager.host",
            "taskmanager.bind-host");

    private final MiniCluster cluster;
    private final Configuration settings;
    private final Checkpoints checkpoints;
    private volatile @Nullable JobID running;

    private EmbeddedFlink(MiniCluster cluster, Configuration settings, Checkpoints checkpoints) {
        this.cluster = cluster;
        this.settings = settings;
        this.checkpoints = checkpoints;
    }

    public static EmbeddedFlink start(Path folder) throws IOException {
        return start(folder, new Configuration());
    }

    /** Has the next job start from nothing. */
    public static void discardCheckpoints(Path folder) throws IOException {
        PrivateFiles.delete(folder.resolve(CHECKPOINTS));
    }

    /** Starts the cluster with no job, so that what the job needs can start meanwhile. */
    public static EmbeddedFlink start(Path folder, Configuration overrides) throws IOException {
        Path data = PrivateFiles.folder(folder);
        Checkpoints checkpoints = new Checkpoints(data.resolve(CHECKPOINTS));
        Path scratch = data.resolve("scratch");
        PrivateFiles.delete(scratch);
        Configuration settings = settings(checkpoints, PrivateFiles.folder(scratch));
        settings.addAll(overrides);
        // Flink has no setting for it. At the default of 10 ms, its two actor systems keep an idle processor awake.
        System.setProperty("pekko.scheduler.tick-duration", "50ms");
        MiniCluster cluster = new SealedCluster(new MiniClusterConfiguration.Builder()
                .setConfiguration(settings)
                .setCommonBindAddress(Loopback.HOST)
                .setNumSlotsPerTaskManager(settings.get(CoreOptions.DEFAULT_PARALLELISM))
                .withRandomPorts()
                .build());
        try {
            cluster.start();
        } catch (Exception e) {
            throw new IOException("the embedded Flink did not start: " + e.getMessage(), e);
        }
        return new EmbeddedFlink(cluster, settings, checkpoints);
    }

    /**
     * Runs the job from the newest checkpoint, and returns when all its tasks are running. A checkpoint that cannot be
     * restored is deleted, so the job must be able to do without.
     *
     * @return completes, with the reason, when the job has ended for good
     */
    public CompletableFuture<String> run(Consumer<StreamExecutionEnvironment> job)
            throws IOException, InterruptedException {
        Optional<Path> newest = checkpoints.keepNewest();
        Configuration attempt = new Configuration(settings);
        newest.ifPresent(checkpoint -> attempt.set(StateRecoveryOptions.SAVEPOINT_PATH, "file:" + checkpoint));
        StreamExecutionEnvironment environment = new StreamExecutionEnvironment(attempt);
        job.accept(environment);
        try {
            JobID id = cluster.submitJob(environment.getStreamGraph()).get().getJobID();
            awaitTasks(id);
            running = id;
            return cluster.requestJobResult(id)
                    .thenApply(result -> result.getSerializedThrowable()
                            .map(EmbeddedFlink::rootCause)
                            .orElse("it was stopped"));
        } catch (ExecutionException e) {
            if (newest.isEmpty()) {
                throw new IOException("the job did not start: " + rootCause(e), e);
            }
            LOG.warn("Starting without the checkpoint {}", newest.get(), e);
            PrivateFiles.delete(checkpoints.folder());
            return run(job);
        }
    }

    /** Takes a savepoint of the running job, and returns its new folder within {@code parent}. */
    public Path savepoint(Path parent) {
        String location = cluster.triggerSavepoint(
                        requireNonNull(running), "file:" + parent, false, SavepointFormatType.CANONICAL)
                .join();
        return Path.of(location.substring("file:".length()));
    }

    /** Takes a last checkpoint, for a quick start next time. */
    @Override
    public void close() {
        JobID job = running;
        try {
            if (job != null) {
                cluster.triggerCheckpoint(job).get(10, TimeUnit.SECONDS);
            }
        } catch (ExecutionException | TimeoutException e) {
            LOG.warn("Stopping without a last checkpoint", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        cluster.closeAsync().join();
    }

    URI httpAddress() {
        return cluster.getRestAddress().join();
    }

    private void awaitTasks(JobID id) throws ExecutionException, InterruptedException {
        while (true) {
            AccessExecutionGraph graph = cluster.getExecutionGraph(id).get();
            ErrorInfo failure = graph.getFailureInfo();
            boolean failed = failure != null || graph.getState().isTerminalState();
            boolean ready = graph.getAllExecutionVertices().iterator().hasNext();
            for (AccessExecutionVertex task : graph.getAllExecutionVertices()) {
                ready &= task.getExecutionState() == ExecutionState.RUNNING;
                if (task.getFailureInfo().isPresent()
                        || task.getCurrentExecutionAttempt().getAttemptNumber() > 0) {
                    failed = true;
                    failure = task.getFailureInfo().orElse(failure);
                }
            }
            if (failed) {
                cluster.cancelJob(id).exceptionally(endedAlready -> null).get();
                cluster.requestJobResult(id).get();
                throw new ExecutionException("a task failed", failure == null ? null : failure.getException());
            }
            if (ready) {
                return;
            }
            Thread.sleep(25);
        }
    }

    private static String rootCause(Throwable failure) {
        return String.valueOf(ExceptionUtils.findThrowable(failure, each -> each.getCause() == null)
                .orElse(failure)
                .getMessage());
    }

    private static Configuration settings(Checkpoints checkpoints, Path scratch) {
        Configuration settings = new Configuration();
        HOST_KEYS.forEach(key -> settings.setString(key, Loopback.HOST));
        settings.set(CoreOptions.DEFAULT_PARALLELISM, 1);
        // Flink splits this setting at commas and colons, so such a path leaves it with the system's folder.
        if (!scratch.toString().matches(".*[,:].*")) {
            settings.set(CoreOptions.TMP_DIRS, scratch.toString());
        }
        settings.set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, "file:" + checkpoints.folder());
        // Each copies all the state, and the one that matters is taken on closing.
        settings.set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofMinutes(5));
        settings.set(
                CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
                ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION);
        // All that the job needs is in this process, so a fault that keeps coming back is one that the user must hear
        // of.
        settings.setString("restart-strategy.type", "failure-rate");
        settings.setString("restart-strategy.failure-rate.max-failures-per-interval", "3");
        settings.setString("restart-strategy.failure-rate.failure-rate-interval", "5 min");
        // One JVM cannot lose touch with itself, but a laptop that wakes from sleep would think so.
        settings.setString("heartbeat.timeout", "365 d");
        settings.setString("pekko.ask.timeout", "5 min");
        settings.setString("taskmanager.memory.network.min", "16m");
        settings.setString("taskmanager.memory.network.max", "16m");
        return settings;
    }
}
