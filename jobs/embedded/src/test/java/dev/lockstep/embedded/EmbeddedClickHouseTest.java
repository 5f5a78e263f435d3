package dev.lockstep.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedClickHouseTest {
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    @TempDir
    Path folder;

    @Test
    void keepsItsDataAndPasswordAndLogsQueriesAfterAKill() throws Exception {
        Path data = folder.resolve("a café & <more>");
        EmbeddedClickHouse first = EmbeddedClickHouse.start(data);
        sql(first, "CREATE DATABASE shop");
        sql(first, "CREATE TABLE shop.t ENGINE = MergeTree ORDER BY n AS SELECT number AS n FROM numbers(7)");
        sql(first, "SYSTEM FLUSH LOGS");
        assertThat(send(first, first.user(), "", "SELECT 1").body()).contains("Authentication failed");
        assertThat(send(first, "default", "", "SELECT 1").body()).contains("USER_SESSION_LIMIT_EXCEEDED");
        sql(first, "CREATE DATABASE `a b&c`");
        CompletableFuture<String> cutShort = CompletableFuture.supplyAsync(() -> {
            try {
                return sql(
                        first,
                        "CREATE OR REPLACE TABLE `a b&c`.slow ENGINE = Log AS SELECT sleepEachRow(1) FROM numbers(999) SETTINGS max_block_size = 1");
            } catch (Exception e) {
                return "killed";
            }
        });
        String leftovers = "SELECT count() FROM system.tables WHERE database = 'a b&c'";
        await().atMost(Duration.ofSeconds(60)).until(() -> sql(first, leftovers).equals("1"));
        first.kill();
        assertThat(cutShort.join()).isEqualTo("killed");

        try (EmbeddedClickHouse second = EmbeddedClickHouse.start(data, first.port())) {
            assertThat(second.password()).isEqualTo(first.password());
            assertThat(sql(second, leftovers)).isEqualTo("0");
            sql(second, "INSERT INTO shop.t VALUES (7)");
            assertThat(sql(second, "SELECT count() FROM shop.t")).isEqualTo("8");
            sql(second, "SYSTEM FLUSH LOGS");
            assertThat(sql(second, "SELECT count() FROM system.query_log WHERE query_kind = 'Insert' AND type = 2"))
                    .isEqualTo("1");
            assertThat(sql(second, "SELECT rows FROM system.part_log WHERE table = 't' AND event_type = 'NewPart'"))
                    .isEqualTo("1");
        }
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(data)))
                .isEqualTo("rwx------");
    }

    @Test
    void startingAppendsNothingAndSchedulesGoOn() throws Exception {
        String definitions = "SELECT create_table_query FROM system.tables WHERE database = 'shop' ORDER BY name";
        String before;
        try (EmbeddedClickHouse server = EmbeddedClickHouse.start(folder)) {
            sql(server, "CREATE DATABASE shop");
            for (String table : new String[] {"yearly", "ticks", "whole", "follower"}) {
                sql(server, "CREATE TABLE shop." + table + " (n UInt8) ENGINE = MergeTree ORDER BY n");
            }
            view(server, "yearly", "EVERY 1 YEAR APPEND", "SELECT length('first\\nAS second') AS n");
            view(server, "ticks", "EVERY 1 SECOND APPEND", "SELECT 1 AS n");
            view(server, "whole", "AFTER 1 YEAR", "(SELECT 1 AS n) UNION ALL (SELECT 2)");
            view(server, "follower", "DEPENDS ON shop.whole_mv APPEND", "SELECT n FROM shop.whole");
            sql(server, """
                    CREATE MATERIALIZED VIEW shop.inner REFRESH EVERY 1 YEAR APPEND
                    ENGINE = MergeTree ORDER BY n AS WITH 1 AS one SELECT one AS n""");
            await().atMost(Duration.ofSeconds(60)).until(() -> counts(server).equals("1\t2\t1"));
            before = sql(server, definitions);
        }
        for (int restart = 0; restart < 2; restart++) {
            try (EmbeddedClickHouse server = EmbeddedClickHouse.start(folder)) {
                int ticks = ticks(server);
                await().atMost(Duration.ofSeconds(60)).until(() -> ticks(server) >= ticks + 2);
                assertThat(counts(server)).isEqualTo("1\t2\t1");
                assertThat(sql(server, definitions)).isEqualTo(before);
            }
        }
    }

    @Test
    void saysWhyItCouldNotStart() throws Exception {
        try (ServerSocket taken = Loopback.reserve(0)) {
            assertThatThrownBy(() -> EmbeddedClickHouse.start(folder, taken.getLocalPort()))
                    .hasMessageContaining("cannot listen")
                    .hasMessageContaining(Integer.toString(taken.getLocalPort()));
        }
    }

    @Test
    void withoutTheEngineItSaysWhyAndHowToUseAServer() throws IOException {
        Path cache = Files.createFile(folder.resolve("a file")).resolve("cache");
        assertThatThrownBy(() -> Engines.fetch(
                        Path.of(System.getProperty("lockstep.root")),
                        "clickhouse",
                        Map.of("LOCKSTEP_CACHE", cache.toString())))
                .hasMessageContainingAll(cache + " is not writable", "LOCKSTEP_CACHE", "profiles.yml");
    }

    private static void view(EmbeddedClickHouse server, String target, String refresh, String query) throws Exception {
        sql(
                server,
                "CREATE MATERIALIZED VIEW shop.%s_mv REFRESH %s TO shop.%1$s AS %s".formatted(target, refresh, query));
    }

    private static String counts(EmbeddedClickHouse server) throws Exception {
        return sql(server, """
                SELECT (SELECT count() FROM shop.yearly), (SELECT count() FROM shop.follower),
                  (SELECT count() FROM shop.inner)""");
    }

    private static int ticks(EmbeddedClickHouse server) throws Exception {
        return Integer.parseInt(sql(server, "SELECT count() FROM shop.ticks"));
    }

    private static String sql(EmbeddedClickHouse server, String sql) throws Exception {
        HttpResponse<String> reply = send(server, server.user(), server.password(), sql);
        assertThat(reply.statusCode()).as(reply.body()).isEqualTo(200);
        return reply.body().strip();
    }

    private static HttpResponse<String> send(EmbeddedClickHouse server, String user, String password, String sql)
            throws Exception {
        return HTTP.send(
                HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + server.port()))
                        .header("X-ClickHouse-User", user)
                        .header("X-ClickHouse-Key", password)
                        .POST(HttpRequest.BodyPublishers.ofString(sql))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }
}
