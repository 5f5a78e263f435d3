package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.embedded.EmbeddedClickHouse;
import dev.lockstep.embedded.Loopback;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each mistake gives one message and exit code 2, before anything is started or changed. */
class BadInputTest {
    private static EmbeddedClickHouse server;

    @TempDir
    Path folder;

    private Cli cli;
    private Sketch project;

    @BeforeAll
    static void start(@TempDir Path data) throws IOException {
        server = EmbeddedClickHouse.start(data);
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @BeforeEach
    void write() throws IOException {
        cli = new Cli(folder.resolve("home"));
        project = Sketch.in(folder, "careful").on(server).table("fine", "select 1 as n");
    }

    @Test
    void badYaml() throws IOException {
        project.file("models/schema.yml", "models:\n  - name: fine\n   description: [\n");
        assertThat(refusal()).containsPattern("models/schema.yml:3");
    }

    @Test
    void anUnknownRef() throws IOException {
        project.view("lost", "select *\nfrom {{ ref('nowhere') }}");
        assertThat(refusal()).contains("models/lost.sql:3", "nowhere");
    }

    @Test
    void aCycle() throws IOException {
        project.view("hen", "select * from {{ ref('egg') }}").view("egg", "select * from {{ ref('hen') }}");
        assertThat(refusal()).contains("cycle", "hen", "egg");
    }

    @Test
    void anUnknownTarget() throws IOException {
        assertThat(refusal("--target", "prod")).contains("profiles.yml", "prod", "dev");
    }

    @Test
    void aConfigThatTheWarehouseRefuses() throws IOException {
        project.model("ticking", "materialized='materialized_view', refreshable=true", "select 1 as n");
        assertThat(refusal()).contains("models/ticking.sql", "must be a dictionary");
    }

    @Test
    void aWrongPassword() throws IOException {
        project.on(server.port(), server.user(), "not-the-password");
        assertThat(refusal()).contains(":" + server.port(), "password").doesNotContain("not-the-password");
    }

    @Test
    void anUnreachableServer(@TempDir Path data) throws IOException {
        EmbeddedClickHouse stopped = EmbeddedClickHouse.start(data);
        stopped.close();
        project.on(stopped);
        assertThat(refusal()).contains("cannot reach", ":" + stopped.port());
    }

    @Test
    void anUnreachableKafka() throws IOException {
        String nobody = Loopback.HOST + ":" + Loopback.freePort();
        assertThat(oneMessage(cli.run("apply", project, "--kafka", nobody))).contains(nobody);
    }

    @Test
    void optionsThatMakeNoSense() throws IOException {
        assertThat(refusal("--threads", "0")).contains("threads");
        assertThat(refusal("--selct", "fine")).contains("--selct", "did you mean --select");
        assertThat(new Cli(folder).run("aply").exits(2).err())
                .contains("Not understood: 'aply'", "did you mean apply?");
        assertThat(refusal("--topic-prefix", "mine")).contains("--kafka");
        assertThat(oneMessage(cli.run("history", "--since", "teatime"))).contains("teatime", "2026-05-01");
        assertThat(oneMessage(cli.run("sql", project, "select 1", "--jsn"))).contains("--jsn");
        assertThat(oneMessage(cli.run("approve", "nothing"))).contains("nothing", "status");
    }

    @Test
    void aHomeWithNoLogVerifiesNothingAndReplacesNoExport() throws IOException {
        Path archive = Files.writeString(folder.resolve("audit.avro"), "kept");
        assertThat(oneMessage(cli.run("replay", "--verify", "--export", archive)))
                .contains(cli.home().toString());
        assertThat(archive).hasContent("kept");
    }

    @Test
    void aHomeThatHoldsOtherFilesIsLeftAlone() throws IOException {
        Sketch embedded = Sketch.in(folder, "other");
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
        assertThat(oneMessage(new Cli(folder).run("sql", embedded, "select 1"))).contains("--home");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(folder)))
                .isEqualTo("rwxr-xr-x");
    }

    @Test
    void withJsonTheMessageIsADocumentAndWithVerboseItHasAStackTrace() {
        assertThat(cli.run("apply", project, "-t", "prod", "--json")
                        .exits(2)
                        .json()
                        .get("error")
                        .asText())
                .contains("prod");
        assertThat(cli.run("apply", project, "-t", "prod", "--verbose").exits(2).err())
                .contains("\tat dev.lockstep");
    }

    private String refusal(String... options) throws IOException {
        List<String> messages = new ArrayList<>();
        for (String command : List.of("plan", "apply", "run")) {
            List<Object> words = new ArrayList<>(List.of(command, project));
            words.addAll(List.of(options));
            messages.add(oneMessage(cli.run(words.toArray())));
        }
        assertThat(cli.home()).doesNotExist();
        assertThat(cli.sql(Sketch.in(folder, "probe").on(server), "EXISTS DATABASE careful"))
                .isEqualTo("0");
        return messages.get(1);
    }

    private static String oneMessage(Cli.Result result) {
        assertThat(result.exits(2).out()).isEmpty();
        assertThat(result.err())
                .startsWith("error: ")
                .doesNotContain("\tat ", "java.")
                .hasLineCount(1);
        return result.err();
    }
}
