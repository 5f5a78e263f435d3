package dev.lockstep.cli;

import static dev.lockstep.cli.Cli.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lockstep.core.wire.Codec;
import dev.lockstep.events.CatalogChange;
import dev.lockstep.pipeline.kafka.Topics;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The commands for auditors and for people on call, on the real engines. */
@ExtendWith(SharedPipeline.class)
class AuditTest {
    @TempDir
    Path folder;

    @Test
    void historyTellsWhoChangedWhatAndRollbackUndoesIt(Cli cli) throws IOException {
        Sketch project =
                Sketch.in(folder, "told").table("price", "select 10 as amount").view("other", "select 1 as n");
        String first = cli.ok("apply", project, "--json").id();
        Instant between = Instant.now();
        project.table("price", "select 12 as amount");
        assertThat(cli.ok("plan", project).out()).contains("select 10 as amount -> select 12 as amount");
        Cli.Result second = cli.ok("apply", project, "--json");

        JsonNode events = cli.ok("history", "told.price", "--json").json().get("events");
        assertThat(events.findValuesAsText("outcome")).containsExactly("created", "rebuilt");
        assertThat(events.findValuesAsText("deployment")).containsExactly(first, second.id());
        assertThat(events.get(1).findValuesAsText("sql")).isNotEmpty().isEqualTo(second.statements());
        assertThat(cli.ok("history", "price", "--since", between).out())
                .containsSubsequence(
                        second.id(),
                        "apply told, by deploy-bot",
                        "job-17",
                        "rebuilt",
                        "select 10 as amount -> select 12 as amount",
                        "| ")
                .doesNotContain(first);
        assertThat(cli.ok("history", project, "price", "--until", between).out())
                .contains(first)
                .doesNotContain(second.id());
        assertThat(cli.ok("history", "--deployment", first, "--brief").out())
                .contains("told.other", "succeeded: 2 created")
                .doesNotContain("| ");

        Cli.Result rollback = cli.ok("rollback", first, "--json");
        assertThat(rollback.err()).doesNotContain("warning");
        assertThat(rollback.outcomes()).containsOnly(entry("price", "rebuilt"), entry("other", "unchanged"));
        assertThat(cli.sql(project, "SELECT amount FROM told.price")).isEqualTo("10");
        assertThat(cli.run("rollback", "never").exits(2).err()).contains("no deployment never");

        String failed = cli.run("apply", project.table("price", "select missing"), "--json")
                .exits(1)
                .id();
        assertThat(cli.run("rollback", failed).exits(1).err())
                .contains("warning: " + failed + " did not succeed (failed: 1 failed");
    }

    @Test
    void aHeldChangeWaitsForApproval(Cli cli) throws IOException {
        Sketch project = Sketch.in(folder, "held")
                .model("kept", "materialized='incremental', order_by='a'", "select 1 as a, 2 as b")
                .table("child", "select * from {{ ref('kept') }}");
        cli.ok("apply", project);
        project.model("kept", "materialized='incremental', order_by='b'", "select 1 as a, 2 as b");
        String key = "SELECT sorting_key FROM system.tables WHERE database = 'held' AND name = 'kept'";

        cli.run("plan", project).exits(3);
        Cli.Result withdrawn = cli.run("apply", project, "--json").exits(3);
        cli.ok("cancel", withdrawn.id());
        cli.run("approve", withdrawn.id()).exits(2);

        Cli.Result held = cli.run("apply", project, "--json").exits(3);
        String changeset = held.model("kept").get("changeset").asText();
        assertThat(held.outcomes()).containsOnly(entry("kept", "held"), entry("child", "skipped"));
        assertThat(held.err()).contains("lockstep approve " + changeset);
        assertThat(cli.ok("status").out()).contains("held.kept", "lockstep approve " + changeset);
        assertThat(cli.sql(project, key)).contains("a");

        assertThat(cli.ok("approve", changeset, "--json").outcomes()).containsOnlyKeys("kept", "child");
        assertThat(cli.sql(project, key)).contains("b");
        assertThat(cli.ok("status").out()).doesNotContain("held.kept");
    }

    @Test
    void cancelStopsARunningBuild(Cli cli) throws IOException {
        Sketch project = Sketch.in(folder, "cancelled")
                .table("endless", "select sleepEachRow(0.1) as n from numbers(9000) settings max_block_size = 1");
        cli.sql(project, "SELECT 1");
        CompletableFuture<Cli.Result> apply = CompletableFuture.supplyAsync(() -> cli.run("apply", project));
        JsonNode status = await().until(
                        () -> cli.ok("status", project, "--json").json(),
                        found -> found.at("/targets/0/running/0/statements/0/sql")
                                .asText()
                                .contains("sleepEachRow"));

        cli.ok("cancel", status.at("/targets/0/running/0/deployment").asText());
        assertThat(apply.join().exits(1).out()).contains("Cancelled");
        assertThat(cli.sql(project, "SHOW TABLES FROM cancelled")).isEmpty();
    }

    @Test
    void driftIsFoundAndApplyRepairsIt(Cli cli) throws IOException {
        Sketch project =
                Sketch.in(folder, "drifting").table("steady", "select 1 as n").view("moved", "select 1 as n");
        cli.ok("apply", project);
        assertThat(cli.ok("drift", project).out()).startsWith("No drift");

        cli.sql(project, "CREATE OR REPLACE VIEW drifting.moved AS SELECT 2 AS n");
        assertThat(cli.run("drift", project).exits(4).out())
                .contains("drifting.moved  it differs from its model; to match again: ")
                .doesNotContain("steady");
        assertThat(cli.run("drift", project, "--json").json().findValuesAsText("relation"))
                .containsExactly("drifting.moved");

        cli.ok("apply", project);
        cli.ok("drift", project);
        assertThat(cli.sql(project, "SELECT n FROM drifting.moved")).isEqualTo("1");
    }

    @Test
    void aRepairThatTheJobMadeByItselfIsInTheHistory(Cli cli) throws Exception {
        Sketch project =
                Sketch.in(folder, "mending").model("mended", "materialized='view', on_drift='repair'", "select 1 as n");
        cli.ok("apply", project);
        cli.sql(project, "DROP VIEW mending.mended");
        Path settings = cli.home().resolve("kafka.properties");
        Topics topics = Topics.of(Files.readAllLines(settings).get(0).split("=")[1], settings, Topics.DEFAULT_PREFIX);
        CatalogChange hint = new CatalogChange("clickhouse://embedded", "", "mending", null, "");
        try (var producer = topics.producer()) {
            producer.send(new ProducerRecord<>(topics.catalogChange(), Codec.CATALOG_CHANGE.encode(hint)))
                    .get();
        }

        await().until(() -> cli.ok("history", "mended").out().contains("repair mended"));
        assertThat(cli.sql(project, "SELECT n FROM mending.mended")).isEqualTo("1");
        cli.ok("status");
    }

    @Test
    void anExportedLogReplaysWithoutKafkaAndShowsAnEdit(Cli cli) throws IOException {
        Sketch project = Sketch.in(folder, "replayed").table("grown", "select 1 as a");
        cli.ok("apply", project);
        Instant between = Instant.now();
        cli.ok("apply", project.table("grown", "select 1 as a, 2 as b"));

        Path file = folder.resolve("log.avro");
        JsonNode live = cli.ok("replay", "--verify", "--export", file, "--json").json();
        Cli offline = new Cli(folder.resolve("unused"));
        assertThat(offline.ok("replay", "--verify", "--from", file, "--json").json())
                .isEqualTo(live);
        assertThat(offline.ok("replay", "--from", file).out())
                .contains(
                        "replayed.grown",
                        "table (a UInt8, b UInt8)",
                        live.get("digest").asText());
        assertThat(offline.ok("replay", "--from", file, "--at", between).out())
                .contains("table (a UInt8)")
                .doesNotContain("table (a UInt8, b UInt8)");
        assertThat(offline.ok("history", "grown", "--from", file).out()).contains("created", "rebuilt");
        assertThat(offline.home()).doesNotExist();

        byte[] bytes = Files.readAllBytes(file);
        Files.write(file, Arrays.copyOf(bytes, bytes.length - 40));
        assertThat(offline.run("replay", "--from", file).exits(4).err()).contains("log.avro");
        assertThat(offline.run("replay", "--from", project.folder().resolve("profiles.yml"))
                        .exits(2)
                        .err())
                .contains("not an exported log");
    }

    @Test
    void theConsoleIsServedByUpAndForADeployedPipelineAndAnExport(Cli cli) throws Exception {
        JsonNode up = cli.ok("up", "--json").json();
        String address = up.get("console").asText();
        Sketch project = Sketch.in(folder, "shown").table("looked_at", "select 1 as n");
        cli.ok("apply", project);
        awaitModel(address, "looked_at");
        cli.ok("apply", project.table("followed", "select 2 as n"));
        awaitModel(address, "followed");
        assertThat(cli.ok("up").out()).contains(address);

        Path file = folder.resolve("log.avro");
        cli.ok("replay", "--export", file);
        Cli elsewhere = new Cli(folder.resolve("unused"));
        Path output = folder.resolve("output");
        for (Object[] command : new Object[][] {
            {"console", "--from", file},
            {
                "console",
                "--kafka",
                up.get("kafka").asText(),
                "--kafka-config",
                up.get("kafkaConfig").asText()
            }
        }) {
            Process console = elsewhere.spawn(output, command);
            try {
                await().until(() -> Files.readString(output).contains("Ctrl-C"));
                awaitModel(Files.readAllLines(output).get(0).replace("The console is at ", ""), "followed");
            } finally {
                console.destroy();
                console.waitFor();
            }
        }
        assertThat(elsewhere.run("console").exits(2).err()).contains("there is no log");
        assertThat(elsewhere
                        .run(
                                "console",
                                "--from",
                                file,
                                "--port",
                                URI.create(address).getPort())
                        .exits(2)
                        .err())
                .contains("cannot listen");
        assertThat(elsewhere.home()).doesNotExist();
    }

    private static void awaitModel(String console, String name) {
        await().until(() -> {
            try (InputStream page =
                    URI.create(console + "search?q=" + name).toURL().openStream()) {
                return new String(page.readAllBytes(), UTF_8).contains("relation?name=" + name);
            }
        });
    }

    @Test
    void tailShowsChangesAsTheyHappen(Cli cli) throws Exception {
        Sketch project = Sketch.in(folder, "watched").view("earlier", "select 1 as n");
        cli.ok("apply", project);
        Path output = folder.resolve("output");
        Process tail = cli.spawn(output, "tail");
        try {
            await().until(() -> Files.readString(output).contains("Following"));
            cli.ok("apply", project.view("later", "select 2 as n"));
            await().until(() -> Files.readString(output).contains("succeeded"));
            assertThat(output).content().contains("watched.later").doesNotContain("watched.earlier");
        } finally {
            tail.destroy();
            tail.waitFor();
        }
    }
}
