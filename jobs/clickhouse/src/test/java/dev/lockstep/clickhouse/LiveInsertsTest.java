package dev.lockstep.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lockstep.core.admit.Deployment;
import dev.lockstep.core.report.Report;
import dev.lockstep.core.testing.Deployments;
import dev.lockstep.core.testing.LocalPipeline;
import dev.lockstep.core.testing.Models;
import dev.lockstep.events.Outcome;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

/** Catch-ups under writers. With -Dlockstep.exhaustive, a crash comes after each step in turn, twenty times or more. */
class LiveInsertsTest extends Scenario {
    private static final boolean EXHAUSTIVE = Boolean.getBoolean("lockstep.exhaustive");
    private static final int STRIDE = EXHAUSTIVE ? 1 : 13;
    private static final String CONTENTS = "SELECT count(), sum(cityHash64(id)) FROM $.";

    private final AtomicLong ids = new AtomicLong(100);
    private Report last;

    /** They slow down with the machine. At a fixed pace, they would take the time that the deployment needs to end. */
    private Background writers() {
        AtomicLong lagMillis = new AtomicLong();
        Runnable quick = () -> {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(3 * lagMillis.get()));
            long start = System.nanoTime();
            sql("INSERT INTO $.src SELECT number + %d, number FROM numbers(3)".formatted(ids.getAndAdd(3)));
            lagMillis.set(Math.min(500, TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start)) + 10);
        };
        Runnable slow = () -> sql(
                "INSERT INTO $.src SELECT number + %d, number + sleepEachRow(%d / 1000) FROM numbers(3)"
                                .formatted(ids.getAndAdd(3), 30 + lagMillis.get())
                        + " SETTINGS max_block_size = 1, min_insert_block_size_rows = 1, min_insert_block_size_bytes = 1");
        return new Background(List.of(slow, quick, quick));
    }

    /** Every other time, the log is lost too. Returns whether the deployment had that many steps. */
    private boolean interrupted(int step, Deployment deployment) {
        if (step % 2 == 0) {
            pipeline.crashAfterStep(step);
            last = succeeded(pipeline.deploy(deployment));
        } else {
            pipeline.haltAfterStep(step);
            try {
                last = succeeded(pipeline.deploy(deployment));
            } catch (LocalPipeline.Halted e) {
                forgetLog();
                last = succeeded(pipeline.deploy(deployment));
                return true;
            }
        }
        boolean reached = !pipeline.crashPending();
        pipeline.crashAfterStep(0);
        return reached;
    }

    /** {@code deployment} gives the work for a step, whose result is in the table that {@code table} names. */
    private void crashAfterEachStep(
            String what, int first, IntFunction<Deployment> deployment, IntFunction<String> table) throws Exception {
        String source = ddl("src");
        boolean reached = true;
        int rounds = 0;
        int crashes = 0;
        for (int step = EXHAUSTIVE ? 1 : first; reached || (EXHAUSTIVE && step <= 20); step += STRIDE) {
            // A new source each time, or the parts that the writers leave would slow each round more than the last.
            createSource();
            Deployment work = deployment.apply(step);
            try (Background writers = writers()) {
                reached = interrupted(step, work);
            }
            assertThat(value(CONTENTS + table.apply(step))).as("step %d", step).isEqualTo(value(CONTENTS + "src"));
            assertThat(ddl("src")).isEqualTo(source);
            assertThat(relations()).as("step %d", step).noneMatch(name -> name.contains("__lockstep_"));
            rounds++;
            crashes += reached ? 1 : 0;
        }
        // A catch-up that did not notice the writers would have only a few steps.
        assertThat(crashes * STRIDE).isGreaterThan(12);
        if (EXHAUSTIVE) {
            System.out.printf("%s: %d rounds were exact, %d of them with a crash%n", what, rounds, crashes);
        }
    }

    @Test
    void createsAreExact() throws Exception {
        crashAfterEachStep(
                "creates",
                2,
                step -> {
                    relations().forEach(name -> sql("DROP TABLE $." + name));
                    return Deployments.apply(built(mv("m", "select id, k from $.src")));
                },
                step -> "m");
    }

    @Test
    void rebuildsAreExact() throws Exception {
        apply(mv("m", "select id, k from $.src"));
        crashAfterEachStep(
                "rebuilds", 5, step -> refreshing(mv("m", "select id, k + " + step + " as k from $.src")), step -> "m");
    }

    @Test
    void aViewAddedToASharedTargetIsExact() throws Exception {
        crashAfterEachStep(
                "added views",
                3,
                step -> {
                    relations().forEach(name -> sql("DROP TABLE $." + name));
                    Models target = table("t", "select id from $.src where 0");
                    Models even = feed("even", "t", "select id from $.src where id % 2 = 0")
                            .config("catchup", false);
                    apply(target, even);
                    sql("INSERT INTO $.t SELECT id FROM $.src WHERE id % 2 = 0");
                    return Deployments.apply(
                            built(target, even, feed("odd", "t", "select id from $.src where id % 2 = 1")));
                },
                step -> "t");
    }

    @Test
    void aSharedTargetIsRebuiltExactly() throws Exception {
        Models[] models = {
            table("t", "select id from $.src where 0"),
            feed("even", "t", "select id from $.src where id % 2 = 0"),
            feed("odd", "t", "select id from $.src where id % 2 = 1")
        };
        apply(models);
        crashAfterEachStep(
                "rebuilds of a shared target",
                4,
                step -> refreshing(
                        models[0],
                        models[1],
                        feed("odd", "t", "select id from $.src where id % 2 = 1 and id != -" + step)),
                step -> "t");
    }

    @Test
    void aViewBelowARebuildGetsEachLiveRowOnceThroughACrash() throws Exception {
        Models changes = mv("changes", "select id from $.m").config("catchup", false);
        crashAfterEachStep(
                "rebuilds above a view",
                9,
                step -> {
                    relations().forEach(name -> sql("DROP TABLE $." + name));
                    apply(mv("m", "select id from $.src"), changes);
                    sql("INSERT INTO $.changes SELECT id FROM $.src");
                    return Deployments.select(refreshing(mv("m", "select id from $.src where id != -1"), changes), "m");
                },
                step -> "changes");
    }

    private Models[] chain() {
        return new Models[] {
            mv("sums", "select k, count() as n from $.src group by k")
                    .config("engine", "SummingMergeTree")
                    .config("order_by", "k"),
            mv("total", "select 1 as one, sum(n) as n from $.sums")
                    .config("engine", "SummingMergeTree")
                    .config("order_by", "one"),
            mv("sibling", "select id from $.src")
        };
    }

    @Test
    void aChainAndItsSiblingsShareOneCatchUp() throws Exception {
        for (Deployment deployment : List.of(Deployments.apply(built(chain())), refreshing(chain()))) {
            try (Background writers = writers()) {
                assertThat(succeeded(pipeline.deploy(deployment)).statements())
                        .filteredOn(sql -> sql.contains("ADD COLUMN"))
                        .hasSize(1);
            }
            assertThat(value("SELECT sum(n) FROM $.total")).isEqualTo(value("SELECT count() FROM $.src"));
            assertThat(value(CONTENTS + "sibling")).isEqualTo(value(CONTENTS + "src"));
        }
        assertSettled(chain());
    }

    @Test
    void aSharedCatchUpSurvivesACrash() throws Exception {
        for (int step = EXHAUSTIVE ? 1 : 21; step < 38; step += EXHAUSTIVE ? 3 : 17) {
            relations().forEach(name -> sql("DROP TABLE $." + name));
            createSource();
            try (Background writers = writers()) {
                interrupted(step, Deployments.apply(built(chain())));
            }
            assertThat(value("SELECT sum(n) FROM $.total"))
                    .as("step %d", step)
                    .isEqualTo(value("SELECT count() FROM $.src"));
            assertThat(value(CONTENTS + "sibling")).as("step %d", step).isEqualTo(value(CONTENTS + "src"));
        }
    }

    @Test
    void viewsWithExplicitTargetsShareOneCatchUp() throws Exception {
        Models[] tables = {target(), table("u", "select id, k from $.src where 0")};
        Deployment views = Deployments.apply(built(
                tables[0],
                tables[1],
                feed("halves", "t", branches("even:id % 2 = 0", "odd:id % 2 = 1")),
                feed("whole", "u", "select id, k from $.src"),
                mv("m", "select id from $.src")));
        boolean reached = true;
        for (int step = EXHAUSTIVE ? 1 : 22; reached; step += EXHAUSTIVE ? 3 : 100) {
            relations().forEach(name -> sql("DROP TABLE $." + name));
            createSource();
            apply(tables);
            try (Background writers = writers()) {
                reached = interrupted(step, views);
            }
            for (String table : List.of("t", "u", "m")) {
                assertThat(value(CONTENTS + table))
                        .as("%s, step %d", table, step)
                        .isEqualTo(value(CONTENTS + "src"));
            }
        }
        assertThat(last.statements())
                .filteredOn(sql -> sql.contains("ADD COLUMN"))
                .hasSize(1);
        assertThat(last.model("whole").getOutcome()).isEqualTo(Outcome.CREATED);
        assertThat(succeeded(pipeline.deploy(views)).statements()).isEmpty();
    }

    @Test
    void aChainOfExplicitTargetsIsConnectedAtItsRootLast() throws Exception {
        try (Background writers = writers()) {
            apply(
                    table("sums", "select k, count() as n from $.src where 0 group by k")
                            .config("engine", "SummingMergeTree")
                            .config("order_by", "k"),
                    feed("root", "sums", "select k, count() as n from $.src group by k"),
                    table("total", "select toUInt64(0) as n where 0"),
                    feed("leaf", "total", "select sum(n) as n from $.sums"));
        }
        assertThat(value("SELECT sum(n) FROM $.total")).isEqualTo(value("SELECT count() FROM $.src"));
    }

    @Test
    void aCancelOrAFailureLeavesTheSourceAndTheOldTableAsTheyWere() throws Exception {
        apply(mv("m", "select id, k from $.src"));
        String source = ddl("src");
        try (Background writers = writers()) {
            Report failed = pipeline.deploy(refreshing(mv("m", "select id, k + throwIf(id = 5) as k from $.src")));
            assertThat(failed.model("m").getOutcome()).isEqualTo(Outcome.FAILED);
            String id = pipeline.submit(refreshing(mv("m", "select id, k + sleep(3) as k from $.src")));
            Thread deploying = new Thread(() -> pipeline.await(id));
            deploying.start();
            awaitQuery("CREATE TABLE%sleep(3)");
            pipeline.cancel(id);
            deploying.join();
        }
        assertThat(value(CONTENTS + "m")).isEqualTo(value(CONTENTS + "src"));
        assertThat(ddl("src")).isEqualTo(source);
        assertThat(ddl("m_mv")).doesNotContain("sleep");
        assertThat(relations()).containsExactly("m", "m_mv");
    }

    @Test
    void aLiveSourceThatFoldsRowsIsHeldWithTheChoices() throws Exception {
        sql("CREATE OR REPLACE TABLE $.src (id UInt64, k UInt8) ENGINE = SummingMergeTree ORDER BY id");
        try (Background writers = writers()) {
            assertThat(reason(Outcome.HELD, mv("m", "select id, k + sleep(0.2) as k from $.src")))
                    .contains("folds", "catchup: false");
        }
        apply(mv("m", "select id, k from $.src"));
        assertThat(count("m")).isEqualTo(count("src"));
    }

    private void awaitQuery(String pattern) {
        await().atMost(Duration.ofMinutes(10))
                .pollInterval(Duration.ofMillis(20))
                .until(() -> !sql("SELECT 1 FROM system.processes WHERE query LIKE '" + pattern + "%'")
                        .isEmpty());
    }
}
