package dev.lockstep.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedFlinkTest {
    private static final AtomicLong FIRST = new AtomicLong();

    @Test
    void resumesFromItsLastCheckpointOrElseFromTheStart(@TempDir Path temporary) throws Exception {
        Path folder = temporary.resolve("a b%20#c");
        assertThat(firstNumber(folder)).isZero();
        assertThat(firstNumber(folder)).isPositive();

        try (Stream<Path> tree = Files.walk(folder)) {
            for (Path file : tree.filter(each -> each.endsWith("_metadata")).toList()) {
                Files.writeString(file, "damaged");
            }
        }
        assertThat(firstNumber(folder)).isZero();
        assertThat(folder.resolve("checkpoints").toFile().list()).hasSize(1);
    }

    @Test
    void takesNoJobOverHttp(@TempDir Path folder) throws Exception {
        try (EmbeddedFlink flink = EmbeddedFlink.start(folder)) {
            assertThat(flink.httpAddress()).hasHost("127.0.0.1");
            HttpRequest submission = HttpRequest.newBuilder(flink.httpAddress().resolve("/jobs"))
                    .POST(HttpRequest.BodyPublishers.ofString("{}"))
                    .build();
            assertThat(HttpClient.newHttpClient()
                            .send(submission, HttpResponse.BodyHandlers.discarding())
                            .statusCode())
                    .isEqualTo(404);
        }
    }

    private static long firstNumber(Path folder) throws Exception {
        FIRST.set(-1);
        try (EmbeddedFlink flink = EmbeddedFlink.start(folder)) {
            var end = flink.run(environment -> environment
                    .fromSequence(0, 1L << 60)
                    .filter(number -> FIRST.compareAndSet(-1, number))
                    .sinkTo(new DiscardingSink<>()));
            await().atMost(Duration.ofSeconds(60)).until(() -> FIRST.get() >= 0);
            assertThat(end).isNotDone();
        }
        return FIRST.get();
    }
}
