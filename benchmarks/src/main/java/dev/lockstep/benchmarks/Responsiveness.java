package dev.lockstep.benchmarks;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.admit.Deployment;
import dev.lockstep.core.report.Report;
import dev.lockstep.core.wire.LogEntry;
import dev.lockstep.dbt.Project;
import dev.lockstep.dbt.Projects;
import dev.lockstep.dbt.ReadOptions;
import dev.lockstep.events.DeploymentModel;
import dev.lockstep.events.DeploymentOptions;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.Requester;
import dev.lockstep.events.StepEnded;
import dev.lockstep.pipeline.client.PipelineClient;
import dev.lockstep.pipeline.kafka.Topics;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** How soon a pipeline that is up carries out a small request, and what it costs while there is none. */
record Responsiveness(Contender tool) {
    private static final int REQUESTS = 300;
    private static final Duration IDLE = Duration.ofSeconds(60);

    void report(Table table) throws Exception {
        Path home = tool.project.resolve(".lockstep");
        List<Long> millis = latencies(home).stream().sorted().toList();
        table.row("One-view request to the view in place, median ms", millis.get(REQUESTS / 2));
        table.row("The same, 99th percentile", millis.get(REQUESTS * 99 / 100));

        ProcessHandle pipeline = ProcessHandle.of(Long.parseLong(
                        Files.readString(home.resolve("lockstep.pid")).strip()))
                .orElseThrow();
        Duration before = pipeline.info().totalCpuDuration().orElseThrow();
        Thread.sleep(IDLE.toMillis());
        Duration used = pipeline.info().totalCpuDuration().orElseThrow().minus(before);
        table.row("Idle, % of a core", 100.0 * used.toMillis() / IDLE.toMillis());
    }

    /** From before the request is sent to the time that the log gives for the end of its last statement. */
    private List<Long> latencies(Path home) throws Exception {
        Topics settings = Topics.of("", home.resolve("kafka.properties"), Topics.DEFAULT_PREFIX);
        Topics topics = new Topics(
                requireNonNull(settings.properties().get("bootstrap.servers")),
                settings.properties(),
                settings.prefix());
        Project project =
                Projects.read(tool.project, new ReadOptions(tool.project, null, null, List.of(), List.of(), Map.of()));
        List<Long> millis = new ArrayList<>();
        try (PipelineClient client = new PipelineClient(topics)) {
            for (int request = 0; request < REQUESTS; request++) {
                long sent = System.currentTimeMillis();
                Report report = client.submit(
                        project.profile().target(), oneView(request), new Requester("benchmark", null, null));
                long done = sent;
                while (!report.ended()) {
                    for (LogEntry entry : client.poll(Duration.ofSeconds(1))) {
                        report.accept(entry.record());
                        if (entry.record().getBody() instanceof StepEnded) {
                            done = entry.record().getAt().toEpochMilli();
                        }
                    }
                }
                if (!tool.server.send("SELECT any(n) FROM bench_s0.quick").equals(Integer.toString(request))) {
                    throw new IllegalStateException("the view is not in place: " + report);
                }
                millis.add(done - sent);
            }
        }
        return millis;
    }

    private static Deployment oneView(int version) {
        ModelDefinition view = ModelDefinition.newBuilder()
                .setName("quick")
                .setRelation(new RelationName("", "bench_s0", "quick"))
                .setMaterialized("view")
                .setSql("select " + version + " as n from raw.source0")
                .build();
        return new Deployment(
                "quick", DeploymentOptions.newBuilder().build(), List.of(new DeploymentModel(view, true)));
    }
}
