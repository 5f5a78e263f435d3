package dev.lockstep.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.clickhouse.catalog.Definitions;
import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.core.testing.LocalPipeline;
import dev.lockstep.core.testing.Models;
import dev.lockstep.events.Outcome;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No older engine can be embedded, so this is the present one behind a proxy that gives another version. */
class OlderServerTest extends Scenario {
    private final List<String> received = new CopyOnWriteArrayList<>();
    private Rewriting proxy;

    private void claim(String version) throws IOException {
        proxy = new Rewriting(TestServer.SERVER, sql -> {
            received.add(sql);
            return sql.replace("version()", "'" + version + "'");
        });
        pipeline.close();
        pipeline = new LocalPipeline(proxy.profile());
    }

    @AfterEach
    void stopProxy() {
        if (proxy != null) {
            proxy.close();
        }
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
