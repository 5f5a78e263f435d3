package dev.lockstep.cli;

import static dev.lockstep.cli.Cli.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.stack.Home;
import dev.lockstep.embedded.EmbeddedClickHouse;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real processes are started, shared, interrupted and killed. */
class LifecycleTest {
    /** Takes 4 seconds, and writes its rows one by one. */
    private static final String SLOW = "select number + sleepEachRow(0.1) as n from numbers(40)"
            + " settings max_block_size = 1, min_insert_block_size_rows = 1";

    @TempDir
    Path folder;

    private Cli cli;

    @BeforeEach
    void chooseHome() {
        cli = new Cli(folder.resolve("a home"));
    }

    @AfterEach
    void stop() {
        cli.ok("down");
    }

    @Test
    void aDeploymentFinishesAfterKillNineWithNoRowDoubled() throws Exception {
        Sketch project = killable();
        assertThat(cli.ok("up", project).out()).contains("is up", cli.stack().pid() + ",");
        assertThat(cli.ok("up").out()).contains("was up already");
        CompletableFuture<Cli.Result> apply = CompletableFuture.supplyAsync(() -> cli.run("apply", project));
        awaitSlowInsert(project);

        List<ProcessHandle> servers = cli.stack().descendants().toList();
        cli.stack().destroyForcibly();
        assertThat(apply.get(3, TimeUnit.MINUTES).exits(2).err())
                .contains("has stopped", "goes on when it next starts");
        assertThat(servers).isNotEmpty();
        await().until(() -> servers.stream().noneMatch(LifecycleTest::runs));

        // Nobody asks again: the deployment is in the log.
        cli.ok("up");
        await().until(() -> cli.ok("status", "--json")
                .json()
                .at("/targets/0/last/outcome")
                .asText()
                .equals("succeeded"));
        assertWhole(project);

        ProcessHandle stack = cli.stack();
        assertThat(cli.ok("down").out()).contains("is down");
        await().until(() -> !runs(stack));
        assertThat(cli.ok("down").out()).contains("No pipeline");
        assertThat(cli.home().resolve("lockstep.pid")).doesNotExist();
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(cli.home())))
                .isEqualTo("rwx------");
        assertThat(cli.sql(project, "SELECT count() FROM killed.appended"))
                .as("after ClickHouse has started again")
                .isEqualTo("40");
    }

    @Test
    void aKilledCommandTakesItsServersAlongAndTheNextOneFinishesTheWork() throws Exception {
        // On a server of its own, the statement goes on after its sender has died.
        try (EmbeddedClickHouse server = EmbeddedClickHouse.start(folder.resolve("server"))) {
            Sketch project = killable().on(server);
            Process apply = cli.spawn(folder.resolve("output"), "apply", project);
            awaitSlowInsert(project);
            ProcessHandle stack = cli.stack();
            apply.destroyForcibly();
            await().until(() -> !runs(stack));
            assertThat(cli.ok("status").out()).contains("is down", "paused");

            // Two at once share one pipeline.
            List<CompletableFuture<Cli.Result>> both = Stream.generate(() -> CompletableFuture.supplyAsync(
                            () -> cli.run("apply", project, "--json"), work -> new Thread(work).start()))
                    .limit(2)
                    .toList();
            both.forEach(
                    result -> assertThat(result.join().exits(0).statements()).isEmpty());
            assertWhole(project);
            assertThat(new Home(cli.home()).isUp()).isFalse();
        }
    }

    @Test
    void aWarehouseThatDiesInMidBuildIsStartedAgain() throws Exception {
        Sketch project = killable();
        CompletableFuture<Cli.Result> apply = CompletableFuture.supplyAsync(() -> cli.run("apply", project));
        awaitSlowInsert(project);
        cli.stack().children().forEach(ProcessHandle::destroyForcibly);
        apply.get(3, TimeUnit.MINUTES).exits(0);
        assertWhole(project);
    }

    @Test
    void aSignalCancelsTheDeploymentAndLeavesNothingBehind() throws Exception {
        Sketch project = Sketch.in(folder, "stopped").table("endless", SLOW.replace("40", "4000"));
        Path output = folder.resolve("output");
        Process apply = cli.spawn(output, "apply", project);
        awaitSlowInsert(project);

        apply.destroy();
        assertThat(apply.waitFor(3, TimeUnit.MINUTES)).isTrue();
        assertThat(output).content().contains("Cancelling", "Cancelled").doesNotContain("Exception", "WARN", "INFO");
        assertThat(new Home(cli.home()).isUp()).isFalse();
        assertThat(cli.sql(project, "SHOW TABLES FROM stopped")).isEmpty();
    }

    @Test
    void aPipelineThatIsUpCarriesOutCommandsAsTheirOwnProcessWould() throws Exception {
        Path output = folder.resolve("output");
        Sketch project = Sketch.in(folder, "relayed").table("named", "select '{{ env_var('WORD') }}' as word");
        cli.ok("up", project);
        // Only the command's process has the variable, and that process reads no project.
        Path classes = folder.resolve("classes");
        ProcessBuilder named = cli.process(output, "apply", project);
        named.environment().put("WORD", "hello");
        named.command().add(1, "-Xlog:class+load:file=" + classes);
        assertThat(named.start().waitFor()).isZero();
        assertThat(output).content().contains("created", "relayed.named");
        assertThat(classes).content().contains("Relay").doesNotContain("dev.lockstep.dbt");
        assertThat(cli.sql(project, "SELECT word FROM relayed.named")).isEqualTo("hello");
        assertThat(cli.spawn(output, "apply", project).waitFor()).isEqualTo(2);
        assertThat(output).content().contains("WORD");
        assertThat(new Home(cli.home()).isUp()).isTrue();

        // From another folder, a relative path means another file.
        ProcessBuilder elsewhere = cli.process(output, "plan", ".").directory(new File(project.toString()));
        elsewhere.environment().put("WORD", "other");
        assertThat(elsewhere.start().waitFor()).isZero();
        assertThat(output).content().contains("relayed.named");

        Sketch endless = Sketch.in(folder, "stopped").table("endless", SLOW.replace("40", "4000"));
        Process signalled = cli.spawn(output, "apply", endless);
        awaitSlowInsert(endless);
        signalled.destroy();
        assertThat(signalled.waitFor(3, TimeUnit.MINUTES)).isTrue();
        assertThat(output).content().contains("Cancelling", "Cancelled");
        assertThat(cli.sql(endless, "SHOW TABLES FROM stopped")).isEmpty();

        Sketch slow = killable();
        Process killed = cli.spawn(output, "apply", slow);
        awaitSlowInsert(slow);
        killed.destroyForcibly();
        await().until(() -> cli.run("sql", slow, "SELECT count() FROM killed.child")
                .out()
                .strip()
                .equals("40"));

        Process orphaned = cli.spawn(output, "apply", endless);
        awaitSlowInsert(endless);
        cli.ok("down");
        assertThat(orphaned.waitFor()).isEqualTo(2);
        assertThat(output).content().contains("has stopped");
    }

    private Sketch killable() throws IOException {
        return Sketch.in(folder, "killed")
                .model("appended", DeployTest.refreshable(true), SLOW)
                .table("child", "select n from {{ ref('appended') }}");
    }

    private void assertWhole(Sketch project) {
        for (String table : List.of("appended", "child")) {
            assertThat(cli.sql(project, "SELECT count(), uniqExact(n) FROM killed." + table))
                    .isEqualTo("40\t40");
        }
        assertThat(cli.sql(project, "SHOW TABLES FROM killed")).isEqualTo("appended\nappended_mv\nchild");
    }

    private void awaitSlowInsert(Sketch project) {
        await().until(() -> Files.exists(cli.home().resolve("kafka")));
        await().until(() -> !cli.sql(project, """
                SELECT count() FROM system.processes WHERE query LIKE '%sleepEachRow%' AND read_rows > 1 AND query_id != queryID()""").equals("0"));
    }

    /** A process that has ended and that nobody has reaped counts as alive, but has no command. */
    private static boolean runs(ProcessHandle process) {
        return process.isAlive() && process.info().command().isPresent();
    }
}
