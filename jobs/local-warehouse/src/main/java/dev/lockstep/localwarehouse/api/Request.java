package dev.lockstep.localwarehouse.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.Map;

/** An HTTP request and the way to answer it. */
record Request(HttpExchange exchange) {
    static final ObjectMapper JSON = new ObjectMapper();

    /** Ends a request with an error in the API's form. */
    static final class Refusal extends RuntimeException {
        private static final long serialVersionUID = 1;

        private final int status;
        private final String code;

        Refusal(int status, String code, String message) {
            super(message);
            this.status = status;
            this.code = code;
        }

        static Refusal notFound(String what) {
            return new Refusal(404, "NOT_FOUND", what + " was not found.");
        }
    }

    /** The method, a space, and the path without a slash at its end. */
    String route() {
        return exchange.getRequestMethod() + " "
                + exchange.getRequestURI().getPath().replaceFirst("/$", "");
    }

    /** The bearer token, or an empty text. */
    String token() {
        String header = exchange.getRequestHeaders().getFirst("Authorization");
        return header != null && header.startsWith("Bearer ") ? header.substring("Bearer ".length()) : "";
    }

    JsonNode json() throws IOException {
        return JSON.readTree(exchange.getRequestBody());
    }

    Map<String, String> form() throws IOException {
        Map<String, String> form = new HashMap<>();
        for (String field : new String(exchange.getRequestBody().readAllBytes(), UTF_8).split("&", -1)) {
            String[] pair = field.split("=", 2);
            if (pair.length == 2) {
                form.put(pair[0], URLDecoder.decode(pair[1], UTF_8));
            }
        }
        return form;
    }

    void answer(Object json) throws IOException {
        send(200, "application/json", JSON.writeValueAsBytes(json));
    }

    void answerText(String text) throws IOException {
        send(200, "text/plain", text.getBytes(UTF_8));
    }

    void refuse(Refusal refusal) throws IOException {
        send(
                refusal.status,
                "application/json",
                JSON.writeValueAsBytes(
                        Map.of("error_code", refusal.code, "message", String.valueOf(refusal.getMessage()))));
    }

    private void send(int status, String type, byte[] body) throws IOException {
        exchange.getResponseHeaders().set("Content-Type", type);
        exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
        exchange.getResponseBody().write(body);
    }
}
