package dev.lockstep.deploy.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import dev.lockstep.core.admit.Deployment;
import dev.lockstep.core.report.Report;
import dev.lockstep.core.wire.LogEntry;
import dev.lockstep.embedded.Loopback;
import dev.lockstep.embedded.PrivateFiles;
import dev.lockstep.events.Requester;
import dev.lockstep.pipeline.client.PipelineClient;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * A production set-up in small, which the tests share: the job jar on a JobManager and two TaskManagers, Kafka behind
 * TLS, SCRAM and ACLs, and ClickHouse behind TLS. Its files stay in {@code target/site} until the next run.
 */
public final class Site implements AutoCloseable {
    public final Certificate certificate;
    public final SecureKafka kafka;
    public final ClickHouse clickHouse;
    public final TlsProxy proxy;
    public final FlinkCluster flink;

    private final HttpServer gateway;
    private final Set<String> series = ConcurrentHashMap.newKeySet();
    private final PipelineClient deployer;
    private final PipelineClient auditor;
    private final List<LogEntry> log = new ArrayList<>();

    private Site() throws Exception {
        Path folder = Shipped.ROOT.resolve("deploy/target/site");
        PrivateFiles.delete(folder);
        certificate = Certificate.create(Files.createDirectories(folder), "ip:" + Loopback.HOST);
        kafka = new SecureKafka(folder.resolve("kafka"), certificate);
        clickHouse = new ClickHouse(folder.resolve("clickhouse"));
        proxy = new TlsProxy(certificate, clickHouse.port());
        gateway = gateway();
        Map<String, String> environment = new HashMap<>(warehouseLogin());
        environment.putAll(kafka.login("lockstep-job"));
        flink = new FlinkCluster(
                folder.resolve("flink"), jobArguments(folder), certificate.trust(), environment, reporter());
        Runtime.getRuntime().addShutdownHook(new Thread(flink::close));
        flink.startJobManager();
        flink.startTaskManager();
        flink.startTaskManager();
        deployer = new PipelineClient(kafka.as("lockstep-deployer"));
        auditor = new PipelineClient(kafka.as("lockstep-auditor"));
    }

    /** Gives each test that asks the same site, in good health. */
    public static final class Shared implements ParameterResolver {
        @Override
        public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
            return parameter.getParameter().getType() == Site.class;
        }

        @Override
        public Site resolveParameter(ParameterContext parameter, ExtensionContext context) {
            Site site = context.getRoot()
                    .getStore(ExtensionContext.Namespace.GLOBAL)
                    .getOrComputeIfAbsent(Site.class, type -> start(), Site.class);
            site.flink.awaitHealthy();
            return site;
        }

        private static Site start() {
            try {
                return new Site();
            } catch (Exception e) {
                throw new IllegalStateException("the site did not start", e);
            }
        }
    }

    public String target() {
        return "clickhouse://localhost:" + proxy.port();
    }

    /** The variables that the shipped {@code profiles.yml} reads. */
    public Map<String, String> warehouseLogin() {
        return Map.of(
                "CLICKHOUSE_HOST", Loopback.HOST,
                "CLICKHOUSE_PORT", Integer.toString(proxy.port()),
                "CLICKHOUSE_SECURE", "True",
                "CLICKHOUSE_USER", clickHouse.user(),
                "CLICKHOUSE_PASSWORD", clickHouse.password());
    }

    public Report submit(Deployment deployment) {
        return deployer.submit(target(), deployment, new Requester("tester", null, null));
    }

    /** Whether the request has ended, by what the log holds now. */
    public boolean ended(Report report) {
        deployer.poll(Duration.ofMillis(20)).forEach(entry -> report.accept(entry.record()));
        return report.ended();
    }

    public Report await(Report report) {
        Waiting.await("the end of " + report.id()).until(() -> ended(report));
        return report;
    }

    public List<LogEntry> log() {
        auditor.readToEnd(log::add);
        return log;
    }

    /** The bodies of the log's records of one kind. */
    public <T> List<T> logged(Class<T> kind) {
        return log().stream()
                .map(entry -> entry.record().getBody())
                .filter(kind::isInstance)
                .map(kind::cast)
                .toList();
    }

    /** Each time series that Flink has reported, as Prometheus spells it: a name, then labels in braces. */
    public Set<String> series() {
        return series;
    }

    @Override
    public void close() throws IOException {
        flink.close();
        deployer.close();
        auditor.close();
        gateway.stop(0);
        proxy.close();
        clickHouse.close();
        kafka.close();
    }

    /** The FlinkDeployment's, with this site's addresses, and a profile whose {@code allowed_schemas} is in force. */
    private List<String> jobArguments(Path folder) throws IOException {
        Path settings = Files.createDirectories(folder.resolve("etc"));
        Files.copy(Shipped.KAFKA_PROPERTIES, settings.resolve("kafka.properties"));
        Files.writeString(
                settings.resolve("profiles.yml"),
                Files.readString(Shipped.ROOT.resolve("deploy/job/profiles.yml"))
                        .replace("# allowed_schemas", "allowed_schemas"));
        List<String> arguments =
                new ArrayList<>(Shipped.texts(Shipped.flinkDeployment().at("/job/args")));
        arguments.replaceAll(argument -> argument.replace("/etc/lockstep", settings.toString()));
        arguments.set(arguments.indexOf("--kafka") + 1, kafka.bootstrap());
        return arguments;
    }

    /** The scraped reporter would listen on every interface. The one that pushes names its metrics with the same code. */
    private Map<String, String> reporter() {
        String prefix = "metrics.reporter.prom.";
        return Map.of(
                prefix + "factory.class", "org.apache.flink.metrics.prometheus.PrometheusPushGatewayReporterFactory",
                prefix + "hostUrl",
                        "http://" + Loopback.HOST + ":" + gateway.getAddress().getPort(),
                prefix + "deleteOnShutdown", "false",
                prefix + "interval", "3 s");
    }

    private HttpServer gateway() throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(Loopback.HOST, 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                new String(exchange.getRequestBody().readAllBytes(), UTF_8)
                        .lines()
                        .filter(line -> !line.startsWith("#"))
                        .forEach(line -> series.add(line.substring(0, line.lastIndexOf(' '))));
                exchange.sendResponseHeaders(202, -1);
            }
        });
        server.start();
        return server;
    }
}
