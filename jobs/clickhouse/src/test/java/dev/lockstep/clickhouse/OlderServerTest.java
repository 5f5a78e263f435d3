package dev.lockstep.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.lockstep.clickhouse.catalog.Definitions;
import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.core.testing.LocalPipeline;
import dev.lockstep.core.testing.Models;
import dev.lockstep.embedded.Loopback;
import dev.lockstep.events.Outcome;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No older engine can be embedded, so this is the present one behind a proxy that gives another version. */
class OlderServerTest extends Scenario {
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final ExecutorService handlers = Executors.newCachedThreadPool();
    private final List<String> received = new CopyOnWriteArrayList<>();
    private HttpServer proxy;

    private void claim(String version) throws IOException {
        proxy = HttpServer.create(new InetSocketAddress(Loopback.HOST, 0), 0);
        proxy.setExecutor(handlers);
        proxy.createContext("/", exchange -> forward(exchange, version));
        proxy.start();
        pipeline.close();
        pipeline = new LocalPipeline(
                TestServer.profile(Map.of("port", proxy.getAddress().getPort())));
    }

    private void forward(HttpExchange exchange, String version) throws IOException {
        String sql =
                new String(exchange.getRequestBody().readAllBytes(), UTF_8).replace("version()", "'" + version + "'");
        received.add(sql);
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(
                        "http://" + Loopback.HOST + ":" + TestServer.SERVER.port() + exchange.getRequestURI()))
                .POST(HttpRequest.BodyPublishers.ofString(sql));
        exchange.getRequestHeaders().forEach((name, values) -> {
            if (name.matches("(?i)x-clickhouse-.*|authorization")) {
                request.header(name, values.get(0));
            }
        });
        HttpResponse<byte[]> response = http.sendAsync(request.build(), HttpResponse.BodyHandlers.ofByteArray())
                .join();
        response.headers().map().forEach((name, values) -> {
            if (name.matches("(?i)x-clickhouse-.*")) {
                exchange.getResponseHeaders().put(name, values);
            }
        });
        exchange.sendResponseHeaders(response.statusCode(), response.body().length == 0 ? -1 : response.body().length);
        try (exchange) {
            exchange.getResponseBody().write(response.body());
        }
    }

    @AfterEach
    void stopProxy() {
        if (proxy != null) {
            proxy.stop(0);
        }
        handlers.shutdown();
    }

    @Test
    void ordinaryModelsAreDeployedInWordsThatItTakes() throws Exception {
        claim("25.3.6.56");
        Models[] models = {
            table("base", "select id, k from $.src"),
            model("view", "v", "select id from $.base"),
            mv("m", "select id from $.base").config("query_settings", Map.of("max_threads", 1)),
            mv("r", "select id from $.base").config("refreshable", Map.of("interval", "EVERY 1 YEAR")),
            table("indexed", "select id from $.src")
                    .config("indexes", List.of(Map.of("name", "i", "definition", "id TYPE minmax")))
        };
        apply(models);
        assertThat(List.of(count("v"), count("m"), count("r"), count("indexed")))
                .containsOnly(100L);
        assertThat(received)
                .filteredOn(sql -> sql.startsWith("CREATE") && sql.contains("select"))
                .hasSize(7)
                .allMatch(sql -> sql.matches("(?s).* AS \\(select.*\\) COMMENT '[^']*'"))
                .allMatch(sql -> !sql.startsWith("CREATE TABLE") || sql.contains("__lockstep_stage_"));
        assertSettled(models);
    }

    @Test
    void whatItCannotDoIsRefusedByName() throws Exception {
        claim("24.8.14.39");
        assertThat(reason(
                        Outcome.FAILED,
                        mv("r", "select id from $.src").config("refreshable", Map.of("interval", "EVERY 1 YEAR"))))
                .contains("a refreshable view needs ClickHouse 24.10 or later, and the server is 24.8");
        try (Background writer = new Background(List.of(() -> sql("INSERT INTO $.src SELECT 1, sleep(0.05)")))) {
            assertThat(reason(Outcome.HELD, mv("m", "select id + sleep(0.2) as id from $.src")))
                    .contains("under live inserts needs ClickHouse 26.7", "catchup: false");
        }
    }

    @Test
    void anEvenOlderOneIsRefused() throws Exception {
        claim("23.8.1.1");
        assertThat(attempt(table("t", "select 1 as x")).toString())
                .contains("is version 23.8, and Lockstep needs 24.8");
    }

    @ParameterizedTest
    @ValueSource(strings = {"(SELECT id FROM d.s)", "SELECT id FROM d.s"})
    void aCommentAfterAStoredQueryIsNoPartOfIt(String query) {
        String statement = "CREATE VIEW d.v (`id` UInt64) AS " + query + " COMMENT 'about'";
        assertThat(new Stored(Definitions.parse(Models.relation("d.v"), statement, "about")).query())
                .isEqualTo("SELECT id FROM d.s");
    }
}
