package dev.lockstep.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Asks the local Databricks stand-in on this port for faults, and for what it has received. A pattern is a regular
 * expression that may match anywhere in a statement, in any case.
 */
public record WarehouseControl(int port, String token) {
    /** The first four fail a statement before it does anything. The next three let it commit first. */
    public enum Fault {
        CONCURRENT_APPEND,
        METADATA_CHANGED,
        NOT_FOUND,
        RATE_LIMIT,
        UNAVAILABLE_AFTER_COMMIT,
        DROPPED_REPLY,
        CANCELED_AFTER_COMMIT,
        /** A read waits its latency, and is answered with nothing. */
        EMPTY_ANSWER
    }

    /** The state is RUNNING (with no end yet), SUCCEEDED, FAILED (with an error) or CANCELED. */
    public record Received(
            String id,
            String principal,
            String sql,
            Instant start,
            @Nullable Instant end,
            String state,
            @Nullable String error) {}

    /** Makes the next statements that match go wrong, this many times. */
    public void inject(Fault fault, String pattern, int times) {
        post("inject", Map.of("fault", fault, "pattern", pattern, "times", times));
    }

    /** Whether DDL fails with TABLE_OR_VIEW_NOT_FOUND while other DDL is running in its schema. */
    public void overlappingDdlFails(boolean fails) {
        post("overlapping-ddl", Map.of("fails", fails));
    }

    /** Makes every statement wait before it runs. */
    public void latency(Duration time) {
        post("latency", Map.of("time", time));
    }

    /** Makes every statement that matches wait before it runs. */
    public void delay(String pattern, Duration time) {
        post("delay", Map.of("pattern", pattern, "time", time));
    }

    /** Ends all faults and delays. */
    public void reset() {
        post("reset", Map.of());
    }

    /** Makes {@code catalog.schema} one whose new tables keep no rows and so are quick. Creates it if need be. */
    public void hollow(String schema) {
        post("hollow", Map.of("schema", schema));
    }

    /** In order of arrival. */
    public List<Received> statements() {
        return post("statements", Map.of())
                .lines()
                .map(WarehouseControl::received)
                .toList();
    }

    public void clearStatements() {
        post("clear-statements", Map.of());
    }

    private static Received received(String line) {
        List<String> fields = Arrays.stream(line.split("\t", -1))
                .map(field -> URLDecoder.decode(field, UTF_8))
                .toList();
        return new Received(
                fields.get(0),
                fields.get(1),
                fields.get(2),
                Instant.parse(fields.get(3)),
                fields.get(4).isEmpty() ? null : Instant.parse(fields.get(4)),
                fields.get(5),
                fields.get(6).isEmpty() ? null : fields.get(6));
    }

    private String post(String action, Map<String, Object> fields) {
        String form = fields.entrySet().stream()
                .map(field -> field.getKey() + "="
                        + URLEncoder.encode(field.getValue().toString(), UTF_8))
                .collect(Collectors.joining("&"));
        try {
            HttpURLConnection request =
                    (HttpURLConnection) URI.create("http://" + Loopback.HOST + ":" + port + "/control/" + action)
                            .toURL()
                            .openConnection(Proxy.NO_PROXY);
            request.setRequestProperty("Authorization", "Bearer " + token);
            request.setDoOutput(true);
            try (OutputStream body = request.getOutputStream()) {
                body.write(form.getBytes(UTF_8));
            }
            boolean done = request.getResponseCode() == HttpURLConnection.HTTP_OK;
            try (InputStream reply = done ? request.getInputStream() : request.getErrorStream()) {
                String text = new String(reply.readAllBytes(), UTF_8);
                if (!done) {
                    throw new IOException("the local Databricks stand-in refused " + action + ": " + text);
                }
                return text;
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
