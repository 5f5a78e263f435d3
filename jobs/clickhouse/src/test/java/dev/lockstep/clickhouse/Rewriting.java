package dev.lockstep.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.lockstep.core.warehouse.Profile;
import dev.lockstep.embedded.EmbeddedClickHouse;
import dev.lockstep.embedded.Loopback;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.UnaryOperator;

/** A proxy in front of a server that rewrites each statement. */
final class Rewriting implements AutoCloseable {
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final ExecutorService handlers = Executors.newCachedThreadPool();
    private final EmbeddedClickHouse server;
    private final HttpServer proxy;

    Rewriting(EmbeddedClickHouse server, UnaryOperator<String> rewrite) throws IOException {
        this.server = server;
        proxy = HttpServer.create(new InetSocketAddress(Loopback.HOST, 0), 0);
        proxy.setExecutor(handlers);
        proxy.createContext(
                "/",
                exchange -> forward(
                        exchange,
                        rewrite.apply(new String(exchange.getRequestBody().readAllBytes(), UTF_8))));
        proxy.start();
    }

    Profile profile() {
        return TestServer.profile(Map.of("port", proxy.getAddress().getPort(), "password", server.password()));
    }

    @Override
    public void close() {
        proxy.stop(0);
        handlers.shutdown();
    }

    private void forward(HttpExchange exchange, String sql) throws IOException {
        HttpRequest.Builder request = HttpRequest.newBuilder(
                        URI.create("http://" + Loopback.HOST + ":" + server.port() + exchange.getRequestURI()))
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
}
