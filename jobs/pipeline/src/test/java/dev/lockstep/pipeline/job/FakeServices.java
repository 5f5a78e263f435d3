package dev.lockstep.pipeline.job;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** Stands in for a schema registry, with its documented calls, and for an OpenLineage receiver. */
final class FakeServices implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();

    final List<JsonNode> lineage = new CopyOnWriteArrayList<>();
    final List<String> schemas = new CopyOnWriteArrayList<>();
    final Set<String> subjects = ConcurrentHashMap.newKeySet();
    private final HttpServer server;

    FakeServices() throws IOException {
        server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.createContext("/api/v1/lineage", exchange -> {
            lineage.add(JSON.readTree(exchange.getRequestBody()));
            reply(exchange, 200, Map.of());
        });
        server.createContext("/subjects/", exchange -> {
            String[] path = exchange.getRequestURI().getPath().split("/");
            String schema =
                    JSON.readTree(exchange.getRequestBody()).get("schema").asText();
            if (path.length == 3 && !subjects.contains(path[2])) {
                reply(exchange, 404, Map.of("error_code", 40401));
            } else {
                subjects.add(path[2]);
                reply(exchange, 200, Map.of("id", register(schema)));
            }
        });
        server.createContext("/schemas/ids/", exchange -> {
            int id = Integer.parseInt(exchange.getRequestURI().getPath().split("/")[3]);
            boolean known = id >= 1 && id <= schemas.size();
            reply(
                    exchange,
                    known ? 200 : 404,
                    known ? Map.of("schema", schemas.get(id - 1)) : Map.of("error_code", 40403));
        });
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    synchronized int register(String schema) {
        if (!schemas.contains(schema)) {
            schemas.add(schema);
        }
        return schemas.indexOf(schema) + 1;
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private static void reply(HttpExchange exchange, int status, Object body) throws IOException {
        byte[] bytes = JSON.writeValueAsBytes(body);
        exchange.sendResponseHeaders(status, bytes.length);
        try (exchange) {
            exchange.getResponseBody().write(bytes);
        }
    }
}
