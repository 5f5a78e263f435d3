package dev.lockstep.pipeline.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.model.Limits;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.Optional;
import org.apache.avro.Schema;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** The few calls of a Confluent-compatible schema registry that Lockstep needs. */
final class SchemaRegistry {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final RetryPolicy<HttpResponse<String>> RETRY = RetryPolicy.<HttpResponse<String>>builder()
            .handle(IOException.class)
            .handleResultIf(response -> response != null && response.statusCode() >= 500)
            .withBackoff(Duration.ofMillis(200), Duration.ofSeconds(2))
            .withMaxAttempts(4)
            .build();

    private final HttpClient http =
            HttpClient.newBuilder().connectTimeout(TIMEOUT).build();
    private final String url;
    private final @Nullable String userInfo;

    SchemaRegistry(String url, @Nullable String userInfo) {
        if (!url.matches("https?://[^@,\\s]+")) {
            throw new BadInput(
                    "schema.registry.url must be one http or https address, with any user and password in basic.auth.user.info");
        }
        this.url = url.replaceFirst("/+$", "");
        this.userInfo = userInfo;
    }

    /** The id of the schema as the topic's value schema. It is registered if it is new there. */
    int id(String topic, Schema schema) {
        String subject = "/subjects/" + topic + "-value";
        String body = JSON.createObjectNode().put("schema", schema.toString()).toString();
        // Looking up first spares a client the right to register.
        return call(subject, body)
                .or(() -> call(subject + "/versions", body))
                .orElseThrow(() -> failure("has no " + subject + "/versions"))
                .path("id")
                .asInt();
    }

    /** Empty for an id that the registry does not know, or that is not an Avro schema's. */
    Optional<Schema> schema(int id) {
        return call("/schemas/ids/" + id, null).flatMap(found -> {
            try {
                return Optional.of(
                        new Schema.Parser().parse(found.path("schema").asText()));
            } catch (RuntimeException e) {
                return Optional.empty();
            }
        });
    }

    private Optional<JsonNode> call(String path, @Nullable String body) {
        HttpRequest.Builder request =
                HttpRequest.newBuilder(URI.create(url + path)).timeout(TIMEOUT);
        if (body != null) {
            request.header("Content-Type", "application/vnd.schemaregistry.v1+json")
                    .POST(HttpRequest.BodyPublishers.ofString(body));
        }
        if (userInfo != null) {
            request.header("Authorization", "Basic " + Base64.getEncoder().encodeToString(userInfo.getBytes(UTF_8)));
        }
        try {
            HttpResponse<String> response =
                    Failsafe.with(RETRY).get(() -> http.send(request.build(), HttpResponse.BodyHandlers.ofString()));
            if (response.statusCode() == 404) {
                return Optional.empty();
            } else if (response.statusCode() != 200) {
                throw failure(
                        "answered " + path + " with " + response.statusCode() + ": " + Limits.message(response.body()));
            }
            return Optional.of(JSON.readTree(response.body()));
        } catch (FailsafeException | IOException e) {
            throw failure("cannot be reached or read: " + (e.getCause() == null ? e : e.getCause()));
        }
    }

    /** Not bad input: a record must not be refused because the registry is down. */
    private KafkaException failure(String problem) {
        return new KafkaException("the schema registry at " + url + " " + problem);
    }
}
