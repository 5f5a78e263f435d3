package dev.lockstep.deploy.rig;

import static dev.lockstep.deploy.rig.Waiting.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lockstep.embedded.ChildJvm;
import dev.lockstep.embedded.Loopback;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;

/**
 * A JobManager in application mode and its TaskManagers, each a process laid out as in the image: Flink and logging on
 * the class path, the job jar in {@code usrlib}, and the settings of {@code deploy/flink.yaml}.
 */
public final class FlinkCluster implements AutoCloseable {
    public static final Duration CHECKPOINT_TIMEOUT = Duration.ofSeconds(1);

    private static final ObjectMapper JSON = new ObjectMapper();

    private final Path home;
    private final List<String> jobArguments;
    private final List<String> javaOptions;
    private final Map<String, String> environment;
    private final Map<String, String> settings = Shipped.settings(Shipped.yaml("deploy/flink.yaml"));
    private final Map<String, Process> taskManagers = new ConcurrentSkipListMap<>();
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private volatile Process jobManager;
    private int started;

    FlinkCluster(
            Path home,
            List<String> jobArguments,
            List<String> javaOptions,
            Map<String, String> environment,
            Map<String, String> reporter)
            throws IOException {
        this.home = home;
        this.jobArguments = jobArguments;
        this.javaOptions = javaOptions;
        this.environment = environment;
        Files.createSymbolicLink(
                Files.createDirectories(home.resolve("usrlib")).resolve("lockstep-job.jar"), Shipped.jobJar());
        settings.replaceAll((key, value) -> value.replace("/flink-data", data().toString()));
        settings.putAll(Shipped.settings(Shipped.yaml("deploy/src/test/resources/flink-overrides.yaml")));
        settings.putAll(reporter);
        settings.put("execution.checkpointing.timeout", CHECKPOINT_TIMEOUT.toMillis() + " ms");
        settings.put("io.tmp.dirs", Files.createDirectories(home.resolve("tmp")).toString());
        settings.put("web.tmpdir", home.resolve("tmp").toString());
        settings.put("jobmanager.rpc.port", Integer.toString(Loopback.freePort()));
        settings.put("rest.port", Integer.toString(Loopback.freePort()));
        Shipped.YAML.writeValue(home.resolve("config.yaml").toFile(), settings);
    }

    /** Holds the processes' logs, their scratch files and {@link #data}. */
    public Path home() {
        return home;
    }

    /** Holds checkpoints and savepoints. */
    public Path data() {
        return home.resolve("data");
    }

    /** Takes further options of the entry point, such as {@code --fromSavepoint}. */
    public void startJobManager(String... options) throws IOException {
        List<String> arguments = new ArrayList<>(List.of(options));
        arguments.addAll(List.of(
                "--job-classname",
                Shipped.flinkDeployment().at("/job/entryClass").asText()));
        arguments.addAll(jobArguments);
        jobManager = launch(
                "jobmanager-" + ++started,
                "org.apache.flink.container.entrypoint.StandaloneApplicationClusterEntryPoint",
                arguments);
    }

    public void startTaskManager() throws IOException {
        String id = "taskmanager-" + ++started;
        taskManagers.put(
                id,
                launch(
                        id,
                        "org.apache.flink.runtime.taskexecutor.TaskManagerRunner",
                        List.of("-Dtaskmanager.resource-id=" + id)));
    }

    public void killJobManager() {
        jobManager.destroyForcibly().onExit().join();
    }

    public void kill(String taskManager) {
        taskManagers.remove(taskManager).destroyForcibly().onExit().join();
    }

    public void signal(String taskManager, String signal) throws IOException {
        new Program(home, Map.of())
                .run(
                        "sh",
                        "-c",
                        "kill -" + signal + " " + taskManagers.get(taskManager).pid())
                .exits(0);
    }

    /** Those on which tasks are running. */
    public List<String> busyTaskManagers() throws Exception {
        return get("/taskmanagers")
                .get("taskmanagers")
                .valueStream()
                .filter(each ->
                        each.get("freeSlots").asInt() < each.get("slotsNumber").asInt())
                .map(each -> each.get("id").asText())
                .sorted()
                .toList();
    }

    /** Waits until every task runs and every TaskManager is known to the JobManager. */
    public void awaitHealthy() {
        await("a healthy cluster in " + home)
                .ignoreExceptionsInstanceOf(IOException.class)
                .until(() -> {
                    assertThat(jobManager.isAlive()
                                    && taskManagers.values().stream().allMatch(Process::isAlive))
                            .as("all processes are alive; their logs are in %s", home)
                            .isTrue();
                    JsonNode job = get("/jobs/overview").at("/jobs/0");
                    return job.path("state").asText().equals("RUNNING")
                            && job.at("/tasks/running").equals(job.at("/tasks/total"))
                            && get("/taskmanagers").findValuesAsText("id").containsAll(taskManagers.keySet());
                });
    }

    /** The highest of any operator. */
    public int parallelism() throws Exception {
        return get(job()).get("vertices").findValues("parallelism").stream()
                .mapToInt(JsonNode::asInt)
                .max()
                .orElseThrow();
    }

    public long checkpoints() throws Exception {
        return get(job() + "/checkpoints").at("/counts/completed").asLong();
    }

    /** Returns the savepoint, once the JobManager has ended. */
    public Path stopWithSavepoint() {
        // A savepoint has the checkpoints' short time-out, so on a busy machine it may take several tries.
        JsonNode stopped = await("a savepoint").until(this::stop, reply -> reply.has("location"));
        await("the JobManager's end").until(() -> !jobManager.isAlive());
        return Path.of(URI.create(stopped.get("location").asText()));
    }

    public HttpResponse<String> post(String path, String body) throws Exception {
        return http.send(
                request(path)
                        .header("Content-Type", "application/json")
                        .POST(HttpRequest.BodyPublishers.ofString(body))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    @Override
    public void close() {
        if (jobManager != null) {
            killJobManager();
        }
        List.copyOf(taskManagers.keySet()).forEach(this::kill);
    }

    private JsonNode stop() throws Exception {
        awaitHealthy();
        String job = job();
        String trigger = JSON.readTree(post(job + "/stop", "{}").body())
                .get("request-id")
                .asText();
        return await("the savepoint's outcome")
                .until(() -> get(job + "/savepoints/" + trigger), reply -> reply.hasNonNull("operation"))
                .get("operation");
    }

    private String job() throws Exception {
        return "/jobs/" + get("/jobs").at("/jobs/0/id").asText();
    }

    private JsonNode get(String path) throws IOException, InterruptedException {
        return JSON.readTree(http.send(request(path).build(), HttpResponse.BodyHandlers.ofString())
                .body());
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create("http://" + Loopback.HOST + ":" + settings.get("rest.port") + path))
                .timeout(Duration.ofMinutes(1));
    }

    private Process launch(String name, String main, List<String> arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                ChildJvm.java(),
                "-Xmx768m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Xmn192m",
                "-XX:MetaspaceSize=256m",
                "-Dlog.level=INFO"));
        command.add("-Dlog4j.configurationFile=" + Shipped.ROOT.resolve("deploy/src/test/resources/log4j2.properties"));
        command.addAll(List.of(settings.get("env.java.opts.all").split(" ")));
        command.addAll(javaOptions);
        command.addAll(List.of("-cp", Files.readString(Shipped.ROOT.resolve("deploy/target/flink.classpath"))));
        command.addAll(List.of(main, "--configDir", home.toString()));
        command.addAll(arguments);
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(home.toFile())
                .redirectErrorStream(true)
                .redirectOutput(home.resolve(name + ".log").toFile());
        builder.environment().putAll(environment);
        builder.environment().put("FLINK_LIB_DIR", home.resolve("lib").toString());
        return builder.start();
    }
}
