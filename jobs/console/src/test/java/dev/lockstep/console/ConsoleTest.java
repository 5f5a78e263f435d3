package dev.lockstep.console;

import static dev.lockstep.console.Rig.TARGET;
import static dev.lockstep.console.Rig.table;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.report.Report;
import dev.lockstep.core.testing.Deployments;
import dev.lockstep.core.testing.Models;
import dev.lockstep.events.LogRecord;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ConsoleTest {
    private final Rig rig = new Rig();

    @AfterEach
    void stop() throws IOException {
        rig.close();
    }

    @Test
    void onlyItsOwnAddressIsAnsweredAndNothingIsReadUntilThen() throws Exception {
        rig.pipeline.deploy(Deployments.apply(table("shop.orders", 1).build()));
        URI address = URI.create(rig.console.address());
        assertThat(address.getHost()).isEqualTo("127.0.0.1");

        for (String path : List.of("/", "/search?q=orders", "/console.css", "/" + "0".repeat(32) + "/")) {
            assertThat(rig.get(path).statusCode()).as(path).isEqualTo(403);
        }
        for (String host : List.of("example.test", "127.0.0.1.example.test:" + address.getPort())) {
            assertThat(raw("GET", address, host)).startsWith("HTTP/1.1 403").doesNotContain("apply test");
        }
        assertThat(raw("POST", address, "localhost")).startsWith("HTTP/1.1 40");
        assertThat(rig.reads).hasValue(0);

        assertThat(rig.page("./")).contains("apply test");
        assertThat(raw("GET", address, "localhost:9"))
                .startsWith("HTTP/1.1 200")
                .contains("Content-Security-Policy: default-src 'none'", "Referrer-Policy: no-referrer");
        assertThat(rig.get(address.getPath().replaceFirst("/$", "")).headers().firstValue("Location"))
                .get()
                .asString()
                .endsWith(address.getPath());
        assertThat(rig.get("deployment?id=never&" + TARGET).statusCode()).isEqualTo(404);
        assertThat(rig.get("relation?schema=shop&name=never&" + TARGET).statusCode())
                .isEqualTo(404);
        assertThat(rig.get("./?page=-99999999999").statusCode()).isEqualTo(200);
    }

    @Test
    void anUnreachableLogIsSaidSoAboveWhatWasRead() {
        rig.pipeline.deploy(Deployments.apply(table("shop.orders", 1).build()));
        rig.page("./");

        rig.unreachable = true;
        assertThat(rig.page("./")).contains("Kafka does not answer", "apply test");
        rig.unreachable = false;
        assertThat(rig.page("./")).doesNotContain("Kafka does not answer");
    }

    @Test
    void refreshesDoNotCrowdOutARelationsEdits() {
        rig.pipeline.deploy(Deployments.apply(table("shop.orders", 1).build()));
        for (int day = 0; day < 40; day++) {
            rig.pipeline.deploy(Deployments.run(table("shop.orders", 2).build()));
        }

        assertThat(rig.page("relation?schema=shop&name=orders&" + TARGET))
                .containsSubsequence("refreshed", "and 38 times before", "rebuilt", "SQL: 1 -&gt; 2", "created");
    }

    @Test
    void aRefusedRequestAndACrashAreShown() {
        rig.pipeline.deploy(
                Deployments.apply(Models.table("shop.wrong", "no version").build()));
        rig.pipeline.crashAfterStep(2);
        Report report =
                rig.pipeline.deploy(Deployments.apply(table("shop.orders", 1).build()));

        assertThat(rig.page("./")).containsSubsequence("succeeded", "refused", "its SQL is not a version");
        assertThat(rig.page("deployment?id=" + report.id() + "&" + TARGET))
                .contains("created", "class=\"build\"", "class=\"ddl\"");
    }

    /** It prints the times that docs/console.md gives. */
    @Test
    void pagesStaySmallAndQuickWithEighteenThousandModels() {
        int count = 18_000;
        List<LogRecord> log = LargeLog.of(count);
        rig.records = () -> log;
        String deployment = "deployment?" + TARGET + "&id=" + LargeLog.ID;
        Map<String, String> expected = new LinkedHashMap<>();
        expected.put("./", String.format(Locale.ROOT, "%,d created", count));
        expected.put(deployment, "of which these took longest");
        expected.put(deployment + "&schema=s3&rows=2", "All schemas");
        expected.put("relation?schema=s0&name=m0&" + TARGET, String.format(Locale.ROOT, "1–30 of %,d", count - 1));
        expected.put("search?q=M12", "<td><a class=\"name\" href=\"relation?name=m12&amp;");
        expected.put("search?q=returned+region&page=3", "101–150");
        expected.put("search?q=nowhere", "Nothing matches");

        long first = System.nanoTime();
        rig.page("./");
        System.out.printf("%d records read in %d ms%n", log.size(), (System.nanoTime() - first) / 1_000_000);
        expected.forEach((address, words) -> {
            rig.page(address);
            long start = System.nanoTime();
            String page = rig.page(address);
            System.out.printf(
                    "%5d ms %4d kB  %s%n", (System.nanoTime() - start) / 1_000_000, page.length() / 1000, address);
            assertThat(page.contains(words)).as("%s holds %s", address, words).isTrue();
            assertThat(Duration.ofNanos(System.nanoTime() - start)).as(address).isLessThan(Duration.ofSeconds(5));
            assertThat(page.length()).as(address).isLessThan(1_000_000);
        });
        assertThat(Pattern.compile("name=(m\\d+)")
                        .matcher(rig.page("search?q=m12"))
                        .results()
                        .findFirst()
                        .orElseThrow()
                        .group(1))
                .as("the whole name comes first")
                .isEqualTo("m12");
    }

    /** Java's client does not let its caller choose the Host header. */
    private static String raw(String method, URI address, String host) throws IOException {
        try (Socket socket = new Socket(address.getHost(), address.getPort())) {
            socket.getOutputStream()
                    .write("%s %s HTTP/1.1\r\nHost: %s\r\nConnection: close\r\n\r\n"
                            .formatted(method, address.getPath(), host)
                            .getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }
}
