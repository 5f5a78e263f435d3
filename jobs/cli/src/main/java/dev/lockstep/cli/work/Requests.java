package dev.lockstep.cli.work;

import dev.lockstep.cli.show.Progress;
import dev.lockstep.cli.show.Reports;
import dev.lockstep.cli.show.Style;
import dev.lockstep.cli.show.Text;
import dev.lockstep.core.admit.Deployment;
import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.report.Report;
import dev.lockstep.events.Requester;
import dev.lockstep.pipeline.client.PipelineClient;
import dev.lockstep.pipeline.kafka.Topics;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;

/** Sends a request to the pipeline, shows its progress, and returns when it has ended. Ctrl-C cancels it. */
public final class Requests {
    private static final Duration POLL = Duration.ofMillis(200);
    private static final Duration SHORT = Duration.ofSeconds(2);
    private static final int FAR_FROM_DONE = 100;

    private final Workspace workspace;
    private final String target;
    private final Requester requester;

    public Requests(Workspace workspace, String target, Requester requester) {
        this.workspace = workspace;
        this.target = target;
        this.requester = requester;
    }

    public Report deploy(Deployment deployment) throws IOException {
        return send(workspace.pipeline(), client -> client.submit(target, deployment, requester));
    }

    public Report approve(String id) throws IOException {
        return send(workspace.pipeline(), client -> client.approve(target, id, requester));
    }

    public Report cancel(String deployment) throws IOException {
        // A job that starts takes up the deployment at once, so the cancellation must be waiting for it.
        return send(workspace.kafka(), client -> client.cancel(target, deployment, requester));
    }

    private Report send(Topics topics, Function<PipelineClient, Report> request) throws IOException {
        try (PipelineClient client = new PipelineClient(topics)) {
            workspace.interruption().defer();
            long start = System.nanoTime();
            Report report = request.apply(client);
            follow(client, report, workspace.pipeline());
            if (report.models().isEmpty() && Exit.of(report.result().getOutcome()) == Exit.UNUSABLE) {
                throw new BadInput(report.result().getMessage());
            }
            Reports.end(workspace.screen(), target, report, Duration.ofNanos(System.nanoTime() - start));
            return report;
        }
    }

    private void follow(PipelineClient client, Report report, Topics topics) throws IOException {
        long start = System.nanoTime();
        long deadline = start + workspace.patience().toNanos();
        boolean cancelled = false;
        try (Progress progress = new Progress(workspace.screen(), report, workspace.verbose())) {
            while (!report.ended()) {
                if (!cancelled && workspace.interruption().requested()) {
                    cancelled = true;
                    workspace.screen().remark(Text.of(Style.YELLOW, "Cancelling " + report.id()));
                    client.cancel(target, report.id(), requester);
                }
                workspace.checkAlive();
                if (!report.admitted() && System.nanoTime() - deadline > 0) {
                    // The request stays in Kafka, and a job that starts next week must not carry it out unwatched.
                    client.cancel(target, report.id(), requester);
                    throw new BadInput("no job has picked up the request from " + topics + " within "
                            + workspace.patience().toSeconds()
                            + " s, so it is cancelled; check that the job is running");
                }
                client.poll(POLL).forEach(entry -> progress.accept(entry.record()));
                progress.tick();
                if (report.total().orElse(0) - report.finished() > FAR_FROM_DONE
                        && System.nanoTime() - start > SHORT.toNanos()) {
                    // Each look costs the pipeline about as much as a small statement.
                    LockSupport.parkNanos(POLL.toNanos());
                }
            }
        }
    }
}
