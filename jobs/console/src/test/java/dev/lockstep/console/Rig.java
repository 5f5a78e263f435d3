package dev.lockstep.console;

import dev.lockstep.core.simulation.ToyWarehouse;
import dev.lockstep.core.testing.LocalPipeline;
import dev.lockstep.core.testing.Models;
import dev.lockstep.core.wire.LogEntry;
import dev.lockstep.events.LogRecord;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.awaitility.Awaitility;

/** A console over the real core, which deploys to a warehouse in memory. A model's SQL there is its version. */
final class Rig implements AutoCloseable {
    static final String TARGET = "target=toy%3A%2F%2Flocal";

    final ToyWarehouse warehouse = new ToyWarehouse(new Random(1));
    final LocalPipeline pipeline = new LocalPipeline(ToyWarehouse.PROFILE, warehouse);
    final AtomicInteger reads = new AtomicInteger();
    final Console console;
    volatile Supplier<List<LogRecord>> records = pipeline::log;
    volatile boolean unreachable;
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    Rig() {
        try {
            console = Console.open(new PipelineLog(), 0);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Models table(String relation, int version, String... parents) {
        return Models.table(relation, Integer.toString(version)).parents(parents);
    }

    /** Holds up the statements for a relation until the result is completed. */
    CompletableFuture<Void> gate(String name) {
        CompletableFuture<Void> gate = new CompletableFuture<>();
        warehouse.beforeStep(step -> {
            if (step.getRelation().getName().equals(name)) {
                gate.join();
            }
        });
        return gate;
    }

    HttpResponse<String> get(String address) throws IOException, InterruptedException {
        return http.send(
                HttpRequest.newBuilder(URI.create(console.address()).resolve(address))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    /** Once the console has read the whole log. */
    String page(String address) {
        return Awaitility.await()
                .atMost(Duration.ofMinutes(2))
                .pollDelay(Duration.ZERO)
                .until(() -> get(address).body(), body -> !body.contains("Reading the log"));
    }

    @Override
    public void close() throws IOException {
        console.close();
        pipeline.close();
    }

    private final class PipelineLog implements Log {
        private int read;

        @Override
        public String name() {
            return "A log in memory";
        }

        @Override
        public List<String> options() {
            return List.of("--home", "/Jo's home");
        }

        @Override
        public boolean isLive() {
            return true;
        }

        @Override
        public void readOn(Consumer<LogEntry> sink) throws IOException {
            reads.incrementAndGet();
            if (unreachable) {
                throw new IOException("Kafka does not answer");
            }
            for (List<LogRecord> log = records.get(); read < log.size(); read++) {
                sink.accept(new LogEntry(0, read, log.get(read)));
            }
        }

        @Override
        public void close() {}
    }
}
