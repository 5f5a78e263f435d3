package dev.lockstep.cli.stack;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.lockstep.cli.audit.KafkaLog;
import dev.lockstep.console.Console;
import dev.lockstep.core.model.Config;
import dev.lockstep.core.warehouse.Profile;
import dev.lockstep.embedded.EmbeddedClickHouse;
import dev.lockstep.embedded.EmbeddedDatabricks;
import dev.lockstep.embedded.EmbeddedFlink;
import dev.lockstep.embedded.EmbeddedKafka;
import dev.lockstep.embedded.KafkaLogin;
import dev.lockstep.embedded.Loopback;
import dev.lockstep.embedded.PrivateFiles;
import dev.lockstep.pipeline.job.LockstepJob;
import dev.lockstep.pipeline.kafka.Topics;
import dev.lockstep.pipeline.profiles.TargetFiles;
import java.io.IOException;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The servers of one stack. Each starts on a thread of its own, when it is first asked for. */
final class Services {
    private static final Logger LOG = LoggerFactory.getLogger(Services.class);
    private static final String BOOTSTRAP = "bootstrap.servers";

    private final Home home;
    private final Consumer<String> fatal;
    private final Map<Service, CompletableFuture<Running>> started = new EnumMap<>(Service.class);
    private boolean closed;

    private record Running(AutoCloseable server, Map<String, String> address, BooleanSupplier alive) {}

    /** {@code fatal} hears why, if the job ends. */
    Services(Home home, Consumer<String> fatal) {
        this.home = home;
        this.fatal = fatal;
    }

    /** The profile with a warehouse's address filled in. */
    static Profile located(Profile profile, Map<String, String> address) {
        Map<String, String> settings = new HashMap<>(profile.settings().texts());
        settings.putAll(address);
        return new Profile(Config.parse("the profile for host: embedded", settings), profile.secrets());
    }

    static Topics topics(Map<String, String> address) {
        return new Topics(Objects.requireNonNull(address.get(BOOTSTRAP)), address, Topics.DEFAULT_PREFIX);
    }

    /** Waits for the service, and throws {@link CompletionException} with the reason if it does not start. */
    Map<String, String> address(Service service) {
        return get(service).join().address();
    }

    synchronized boolean runs(Service service) {
        return started.containsKey(service) && !hasFailed(started.get(service));
    }

    /** Starts again each warehouse that has died, as for want of memory, since the job would wait for it for ever. */
    synchronized void revive() {
        for (Service warehouse : Service.WAREHOUSES) {
            CompletableFuture<Running> last = started.get(warehouse);
            if (!closed && last != null && !last.isCompletedExceptionally() && hasFailed(last)) {
                LOG.warn("The embedded {} has died", warehouse.folder());
                launch(warehouse);
            }
        }
    }

    /** Stops the job first, and then what it uses. */
    void close() {
        Map<Service, CompletableFuture<Running>> all;
        synchronized (this) {
            closed = true;
            all = new EnumMap<>(started);
        }
        for (Service service : List.of(
                Service.CONSOLE,
                Service.PIPELINE,
                Service.FLINK,
                Service.KAFKA,
                Service.CLICKHOUSE,
                Service.DATABRICKS)) {
            try {
                if (all.containsKey(service)) {
                    long start = System.nanoTime();
                    all.get(service).join().server().close();
                    LOG.info("Stopped {} in {} ms", service.folder(), (System.nanoTime() - start) / 1_000_000);
                }
            } catch (Exception e) {
                LOG.warn("{} did not stop in order", service, e);
            }
        }
    }

    private synchronized CompletableFuture<Running> get(Service service) {
        if (closed) {
            throw new CompletionException("the embedded pipeline is stopping", null);
        }
        if (!runs(service)) {
            launch(service);
        }
        return Objects.requireNonNull(started.get(service));
    }

    private void launch(Service service) {
        started.put(
                service,
                CompletableFuture.supplyAsync(
                        () -> start(service), work -> new Thread(work, service.folder()).start()));
    }

    private static boolean hasFailed(CompletableFuture<Running> service) {
        return service.isCompletedExceptionally()
                || (service.isDone() && !service.join().alive().getAsBoolean());
    }

    private Running start(Service service) {
        long start = System.nanoTime();
        try {
            Running running = switch (service) {
                case CLICKHOUSE -> clickHouse();
                case DATABRICKS -> databricks();
                case KAFKA -> kafka();
                case FLINK -> new Running(EmbeddedFlink.start(home.data(service)), Map.of(), () -> true);
                case CONSOLE -> console();
                case PIPELINE -> pipeline();
            };
            LOG.info("Started {} in {} ms", service.folder(), (System.nanoTime() - start) / 1_000_000);
            return running;
        } catch (IOException | InterruptedException | RuntimeException e) {
            throw new CompletionException(e.getMessage(), e);
        }
    }

    private Running clickHouse() throws IOException {
        EmbeddedClickHouse server = EmbeddedClickHouse.start(home.data(Service.CLICKHOUSE));
        Map<String, String> address = Map.of(
                "host", json(Loopback.HOST),
                "port", Integer.toString(server.port()),
                "driver", json("http"),
                "secure", "false",
                "user", json(server.user()),
                "password", json(server.password()));
        return announced(Service.CLICKHOUSE, new Running(server, address, server::isAlive));
    }

    private Running databricks() throws IOException {
        EmbeddedDatabricks server = EmbeddedDatabricks.start(home.data(Service.DATABRICKS));
        Map<String, String> address = Map.of(
                "port",
                Integer.toString(server.port()),
                "http_path",
                json(server.httpPath()),
                "token",
                json(server.token()));
        return announced(Service.DATABRICKS, new Running(server, address, server::isAlive));
    }

    /** The port is new, so a profile that the job has from an earlier start is brought up to date. */
    private Running announced(Service warehouse, Running running) throws IOException {
        Optional<Profile> known = TargetFiles.read(home.targets(), warehouse.target());
        if (known.isPresent()) {
            TargetFiles.write(home.targets(), warehouse.target(), located(known.get(), running.address()));
        }
        return running;
    }

    private Running kafka() throws IOException {
        if (!EmbeddedKafka.stoppedCleanly(home.data(Service.KAFKA))) {
            // A record can be read in the moment before it reaches the disk, so a checkpoint may be ahead of the log.
            EmbeddedFlink.discardCheckpoints(home.data(Service.FLINK));
        }
        KafkaLogin login = new KafkaLogin();
        EmbeddedKafka kafka = EmbeddedKafka.start(home.data(Service.KAFKA), login.broker());
        Map<String, String> address = new TreeMap<>(login.client());
        address.put(BOOTSTRAP, kafka.bootstrapServers());
        try {
            PrivateFiles.write(
                    home.kafkaSettings(),
                    address.entrySet().stream().map(setting -> setting + "\n").collect(joining()));
            topics(address).ensure();
        } catch (IOException | RuntimeException e) {
            kafka.close();
            throw e;
        }
        return new Running(kafka, address, () -> true);
    }

    private Running console() throws IOException {
        Console console = Console.open(KafkaLog.embedded(home.root(), topics(address(Service.KAFKA))), 0);
        return new Running(console, Map.of("address", console.address()), () -> true);
    }

    private Running pipeline() throws IOException, InterruptedException {
        CompletableFuture<Running> kafka = get(Service.KAFKA);
        CompletableFuture<Running> flink = get(Service.FLINK);
        // The job takes up unfinished work at once, and must not find a warehouse's old port.
        for (Service warehouse : Service.WAREHOUSES) {
            if (TargetFiles.read(home.targets(), warehouse.target()).isPresent()) {
                address(warehouse);
            }
        }
        Map<String, String> address = kafka.join().address();
        CompletableFuture<Void> end = ((EmbeddedFlink) flink.join().server())
                .run(environment -> LockstepJob.assemble(environment, topics(address), home.targets()))
                .thenAccept(reason -> fatal.accept("the job has ended: " + reason));
        return new Running(() -> {}, address, () -> !end.isDone());
    }

    private static String json(String text) {
        return TextNode.valueOf(text).toString();
    }
}
