package dev.lockstep.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.lockstep.core.admit.Deployment;
import dev.lockstep.core.report.Report;
import dev.lockstep.core.testing.Deployments;
import dev.lockstep.core.testing.LocalPipeline;
import dev.lockstep.core.testing.Models;
import dev.lockstep.core.warehouse.Session;
import dev.lockstep.core.warehouse.StepExecutor.Progress;
import dev.lockstep.core.warehouse.Warehouse;
import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.core.warehouse.WarehouseException.Kind;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Step;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Inserts at chosen points between Lockstep's statements, which free-running writers would hit only by luck. */
class InterleavingTest extends Scenario {
    private final AtomicLong ids = new AtomicLong(100);

    /** A real object, with a look at each call's arguments first and at its result afterwards. */
    private static <T> T watched(
            Class<T> type, T real, BiConsumer<String, Object[]> before, BiFunction<String, Object, Object> after) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    before.accept(method.getName(), arguments);
                    try {
                        return after.apply(method.getName(), method.invoke(real, arguments));
                    } catch (InvocationTargetException e) {
                        throw e.getCause() instanceof Lost
                                ? new WarehouseException(Kind.IN_DOUBT, "lost")
                                : e.getCause();
                    }
                }));
    }

    private void beforeEachStatement(Consumer<String> action) {
        BiConsumer<String, Object[]> steps = (name, arguments) -> {
            if (name.equals("execute")) {
                Step step = (Step) arguments[0];
                if (step.getAction().isEmpty()) {
                    action.accept(step.getSql());
                }
                arguments[2] = watched(
                        Progress.class,
                        (Progress) arguments[2],
                        (call, texts) -> action.accept((String) texts[0]),
                        (call, result) -> result);
            }
        };
        pipeline.close();
        pipeline = new LocalPipeline(
                TestServer.PROFILE,
                watched(
                        Warehouse.class,
                        new ClickHouse(),
                        (name, arguments) -> {},
                        (name, result) -> result instanceof Session session
                                ? watched(Session.class, session, steps, (call, same) -> same)
                                : result));
    }

    private static final class Lost extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    /** Ends the pipeline for good, before the step's next statement. */
    private void haltAtOnce() {
        pipeline.haltAfterStep(1);
        throw new Lost();
    }

    private void insert() {
        sql("INSERT INTO $.src VALUES (" + ids.getAndIncrement() + ", 0)");
    }

    @Test
    void backfilledRowsNeverWinOverLiveOnes() {
        Models model = mv("latest", "select k, id from $.src")
                .config("engine", "ReplacingMergeTree")
                .config("order_by", "k");
        AtomicInteger statement = new AtomicInteger();
        // Key n is last written just before statement n, so some key's last row falls into every moment.
        beforeEachStatement(sql -> sql("INSERT INTO $.src SELECT %d, number FROM numbers(60) WHERE number >= %d"
                .formatted(ids.getAndIncrement(), statement.getAndIncrement())));
        for (Deployment deployment : List.of(Deployments.apply(built(model)), refreshing(model))) {
            statement.set(0);
            succeeded(pipeline.deploy(deployment));
            assertThat(sql("SELECT k, id FROM $.latest FINAL ORDER BY k"))
                    .isEqualTo(sql("SELECT k, max(id) FROM $.src GROUP BY k ORDER BY k"));
        }
    }

    @ParameterizedTest
    @CsvSource({"false, CREATE TABLE", "false, CREATE MATERIALIZED", "true, CREATE VIEW"})
    void aWriterThatComesToAQuietSourceIsNoticed(boolean explicit, String moment) {
        AtomicBoolean came = new AtomicBoolean();
        beforeEachStatement(sql -> {
            if (sql.startsWith(moment) && !came.getAndSet(true)) {
                insert();
            }
        });
        Report report = explicit
                ? apply(table("m", "select id from $.src where 0"), feed("f", "m", "select id from $.src"))
                : apply(mv("m", "select id from $.src"));

        assertThat(report.statements()).anyMatch(sql -> sql.contains("_lockstep_epoch"));
        assertThat(value("SELECT count(), uniqExact(id) FROM $.m")).isEqualTo("101 101");
    }

    @Test
    void aWriterThatSlipsByAViewOfASharedTargetIsReported() {
        Models[] models = {table("m", "select id from $.src where 0"), feed("f", "m", "select id from $.src")};
        AtomicBoolean came = new AtomicBoolean();
        beforeEachStatement(sql -> {
            if (sql.startsWith("CREATE MATERIALIZED") && !came.getAndSet(true)) {
                insert();
            }
        });
        assertThat(reason(Outcome.HELD, models)).contains("may lack rows");

        succeeded(pipeline.approve(attempt(models).id()));
        assertThat(value("SELECT count(), uniqExact(id) FROM $.m")).isEqualTo("101 101");
        assertSettled(models);
    }

    @Test
    void aFailedTestFurtherDownAChainPublishesNothing() {
        Models first = mv("first", "select id from $.src");
        apply(first, mv("second", "select id from $.first"));
        for (int warm = 0; warm < 3; warm++) {
            insert();
        }
        beforeEachStatement(sql -> insert());
        Report report = pipeline.deploy(
                refreshing(first, test(mv("second", "select id % 2 as id from $.first"), "unique", "id")));

        assertThat(report.toString()).contains("unique_id failed");
        assertThat(value("SELECT sum(id) FROM $.second")).isEqualTo(value("SELECT sum(id) FROM $.src"));
    }

    /** Makes the source live, with a row before every statement from now on. */
    private void insertThroughout() {
        for (int warm = 0; warm < 3; warm++) {
            insert();
        }
        beforeEachStatement(sql -> insert());
    }

    private Models summing(Models model) {
        return model.config("engine", "SummingMergeTree").config("order_by", "one");
    }

    @ParameterizedTest
    @CsvSource({"false, true", "true, false", "true, true"})
    void aChainOfAnyKindIsBuiltAndRebuiltExactlyWithNoHold(boolean explicitRoot, boolean explicitLeaf) {
        String root = "select 1 as one, count() as n from $.src";
        String leaf = "select 1 as one, sum(n) as n from $.sums";
        String empty = "select 1 as one, toUInt64(0) as n where 0";
        List<Models> chain = new ArrayList<>(
                explicitRoot
                        ? List.of(summing(table("sums", empty)), feed("root", "sums", root))
                        : List.of(summing(mv("sums", root))));
        chain.addAll(
                explicitLeaf
                        ? List.of(summing(table("total", empty)), feed("leaf", "total", leaf))
                        : List.of(summing(mv("total", leaf))));
        Models[] models = chain.toArray(Models[]::new);
        insertThroughout();

        for (Deployment deployment : List.of(Deployments.apply(built(models)), refreshing(models))) {
            succeeded(pipeline.deploy(deployment));
            assertThat(value("SELECT sum(n) FROM $.total")).isEqualTo(value("SELECT count() FROM $.src"));
        }
        assertSettled(models);
    }

    @Test
    void aViewThatDoesNotCatchUpMissesNoRowOfARebuildAboveIt() {
        Models above = mv("m", "select id from $.src");
        Models changes = mv("changes", "select id from $.m").config("catchup", false);
        apply(above, changes);
        insertThroughout();

        succeeded(pipeline.deploy(Deployments.select(refreshing(above, changes), "m")));

        assertThat(sql("SELECT id FROM $.m ORDER BY id")).isEqualTo(sql("SELECT id FROM $.src ORDER BY id"));
        assertThat(sql("SELECT id FROM $.changes ORDER BY id"))
                .isEqualTo(sql("SELECT id FROM $.src WHERE id >= 100 ORDER BY id"));
    }

    @Test
    void theHistoryOfAnAddedViewStaysBeneathAnotherViewsLiveRows() {
        sql("CREATE TABLE $.live (k UInt8, id UInt64) ENGINE = MergeTree ORDER BY id");
        Models target = table("t", "select k, id from $.live where 0")
                .config("engine", "ReplacingMergeTree")
                .config("order_by", "k");
        Models first = feed("a", "t", "select k, id from $.live");
        apply(target, first);
        AtomicBoolean staging = new AtomicBoolean();
        beforeEachStatement(sql -> {
            if (sql.contains("INSERT INTO") && !staging.getAndSet(true)) {
                sql("INSERT INTO $.live VALUES (1, 5000)");
            }
        });

        apply(target, first, feed("b", "t", "select k, id from $.src where id < 10"));

        assertThat(value("SELECT count(), maxIf(id, k = 1) FROM $.t FINAL")).isEqualTo("10 5000");
    }

    @Test
    void rowsInsertedDuringAMergeAreKept() {
        Models model = model("incremental", "t", "select id from $.src")
                .config("unique_key", "id")
                .with(edit -> edit.setIncrementalSql("select 1 as id"));
        apply(model);
        sql("CREATE TABLE $.seen AS $.t COMMENT 'theirs'");
        sql("CREATE MATERIALIZED VIEW $.theirs TO $.seen AS SELECT id FROM $.t");
        AtomicBoolean came = new AtomicBoolean();
        beforeEachStatement(sql -> {
            if (sql.contains("_journal_") && sql.startsWith("ALTER") && !came.getAndSet(true)) {
                sql("INSERT INTO $.t VALUES (500)");
            }
        });
        run(model);
        assertThat(List.of(count("t"), count("seen"))).containsExactly(101L, 2L);
    }

    /** A view that reads the table makes the work take a journal. */
    @ParameterizedTest
    @CsvSource({"false, false", "true, false", "true, true"})
    void rowsInsertedInTheMomentOfTheSwapAreNotDropped(boolean crash, boolean read) {
        Models model = model("incremental", "t", "select id from $.src")
                .config("unique_key", "id")
                .with(edit -> edit.setIncrementalSql("select 1 as id"));
        apply(model);
        if (read) {
            sql("CREATE TABLE $.seen AS $.t COMMENT 'theirs'");
            sql("CREATE MATERIALIZED VIEW $.theirs TO $.seen AS SELECT id FROM $.t");
        }
        beforeEachStatement(sql -> {
            if (sql.startsWith("EXCHANGE")) {
                sql("INSERT INTO $.t VALUES (500)");
                if (crash) {
                    sql(sql);
                    haltAtOnce();
                }
            }
        });
        Deployment run = Deployments.run(built(model));
        if (crash) {
            assertThatThrownBy(() -> pipeline.deploy(run)).isInstanceOf(LocalPipeline.Halted.class);
            forgetLog();
        }
        Report report = pipeline.deploy(run);

        String kept = relations().stream()
                .filter(name -> name.contains("_kept_"))
                .findFirst()
                .orElseThrow();
        assertThat(report.model("t").getOutcome()).isEqualTo(Outcome.FAILED);
        assertThat(report.model("t").getReason()).contains(kept);
        assertThat(List.of(count("t"), count(kept + " WHERE id = 500"))).containsExactly(100L, 1L);
        assertThat(apply(model).model("t").getNotes().toString()).contains(kept);
    }

    @Test
    void someoneElsesRunningRefreshDoesNotUndoARebuild() {
        apply(target());
        sql(
                "CREATE MATERIALIZED VIEW $.theirs REFRESH EVERY 1 YEAR TO $.t EMPTY AS SELECT id, k + sleep(0.5) AS k FROM $.src");
        AtomicBoolean came = new AtomicBoolean();
        beforeEachStatement(sql -> {
            if (sql.startsWith("EXCHANGE") && !came.getAndSet(true)) {
                sql("SYSTEM REFRESH VIEW $.theirs");
                await().atMost(Duration.ofMinutes(1))
                        .pollInterval(Duration.ofMillis(10))
                        .until(() -> count("t") > 0 || relations().stream().anyMatch(name -> name.startsWith(".tmp")));
            }
        });
        Models sorted = target().config("order_by", "id");
        fullRefresh(sorted);
        sql("SYSTEM WAIT VIEW $.theirs");
        assertThat(ddl("t")).contains("ORDER BY (id)");
        assertSettled(sorted);
    }

    @Test
    void aCrashAfterTheSourceIsReleasedPutsNoFilterBack() {
        apply(target(), feed("f", "t", "select id, k from $.src"));
        AtomicBoolean crashed = new AtomicBoolean();
        beforeEachStatement(sql -> {
            insert();
            if (sql.contains("DROP COLUMN") && !crashed.getAndSet(true)) {
                pipeline.crashAfterStep(1);
            }
        });
        Models edited = feed("f", "t", "select id, k from $.src where k < 99");
        List<String> sent = fullRefresh(target(), edited).statements();
        assertThat(crashed).isTrue();
        assertThat(sent)
                .filteredOn(sql -> sql.contains("k < 99") && sql.contains("MODIFY QUERY") && sql.contains(">= 2"))
                .hasSize(1);
        assertThat(value("SELECT count(), sum(id) FROM $.t")).isEqualTo(value("SELECT count(), sum(id) FROM $.src"));
        assertSettled(target(), edited);
    }

    @Test
    void aSourceThatAViewFeedsIsLiveToo() {
        Models first = mv("first", "select id from $.src");
        apply(first);
        beforeEachStatement(sql -> insert());
        apply(first, mv("second", "select id from $.first"));

        assertThat(value("SELECT count(), sum(id) FROM $.second"))
                .isEqualTo(value("SELECT count(), sum(id) FROM $.src"));
    }

    @Test
    void aLiveRowThatTheQueryCannotTakeStillReleasesTheSource() {
        String source = ddl("src");
        beforeEachStatement(sql -> {
            if (sql.endsWith("MATERIALIZED 2") && count("src WHERE k = 99") == 0) {
                sql("INSERT INTO $.src VALUES (0, 99)");
            }
            insert();
        });
        reason(Outcome.FAILED, mv("m", "select id + throwIf(k = 99) as id from $.src"));

        assertThat(ddl("src")).isEqualTo(source);
        assertThat(relations()).noneMatch(name -> name.contains("__lockstep_"));
    }
}
