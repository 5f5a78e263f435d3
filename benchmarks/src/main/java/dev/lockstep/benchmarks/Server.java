package dev.lockstep.benchmarks;

import dev.lockstep.embedded.EmbeddedClickHouse;
import dev.lockstep.embedded.Loopback;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;

/** A fresh ClickHouse with the workload's sources, and a plain HTTP client for it. */
record Server(EmbeddedClickHouse engine, HttpClient http) implements AutoCloseable {
    static final int THREADS = 8;

    interface Work {
        void run() throws Exception;
    }

    static Server start(Path folder, Fixture fixture) throws IOException, InterruptedException {
        Server server = new Server(
                EmbeddedClickHouse.start(folder),
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build());
        server.send("CREATE DATABASE raw");
        for (String statement : fixture.sources().values()) {
            server.send(statement);
        }
        return server;
    }

    String send(String sql) throws IOException, InterruptedException {
        HttpResponse<String> response = http.send(
                HttpRequest.newBuilder(URI.create("http://" + Loopback.HOST + ":" + engine.port()))
                        .header("X-ClickHouse-User", engine.user())
                        .header("X-ClickHouse-Key", engine.password())
                        .POST(HttpRequest.BodyPublishers.ofString(sql))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
        if (response.statusCode() != 200) {
            throw new IOException(sql + ": " + response.body());
        }
        return response.body().strip();
    }

    /** Sends each model's statements in order, several models at once, and returns each one's last answer. */
    <T> List<String> sendAll(List<T> models, Function<T, List<String>> statements)
            throws InterruptedException, ExecutionException {
        ExecutorService pool = Executors.newFixedThreadPool(THREADS);
        try {
            List<Callable<String>> tasks = models.stream()
                    .<Callable<String>>map(model -> () -> {
                        String answer = "";
                        for (String sql : statements.apply(model)) {
                            answer = send(sql);
                        }
                        return answer;
                    })
                    .toList();
            List<String> answers = new ArrayList<>();
            for (Future<String> answer : pool.invokeAll(tasks)) {
                answers.add(answer.get());
            }
            return answers;
        } finally {
            pool.shutdown();
        }
    }

    /** The count and a hash of each model's rows. */
    List<String> rows(Fixture fixture) throws InterruptedException, ExecutionException {
        return sendAll(fixture.relations(), relation -> List.of("SELECT count(), sum(cityHash64(*)) FROM " + relation));
    }

    void requireRows(Fixture fixture, List<String> expected) throws InterruptedException, ExecutionException {
        List<String> found = rows(fixture);
        for (int at = 0; at < found.size(); at++) {
            if (!found.get(at).equals(expected.get(at))) {
                throw new IllegalStateException(
                        fixture.relations().get(at) + " has other rows than the bare statements left");
            }
        }
    }

    Timing time(Work work) throws Exception {
        long before = statements();
        long start = System.nanoTime();
        work.run();
        return new Timing((System.nanoTime() - start) / 1e9, statements() - before);
    }

    /** So that one statement's merges are not charged to the next. */
    void awaitMerges() throws IOException, InterruptedException {
        do {
            Thread.sleep(500);
        } while (!send("SELECT count() FROM system.merges").equals("0"));
    }

    /** All statements so far, reads too, as the server's own log counts them. */
    private long statements() throws IOException, InterruptedException {
        send("SYSTEM FLUSH LOGS");
        return Long.parseLong(
                send(
                        "SELECT count() FROM system.query_log WHERE type != 'QueryStart' AND is_initial_query AND query NOT ILIKE '%flush logs%' AND query NOT ILIKE '%system.query_log%'"));
    }

    @Override
    public void close() {
        engine.close();
    }
}
