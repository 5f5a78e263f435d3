package dev.lockstep.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lockstep.core.testing.Models;
import dev.lockstep.core.warehouse.Inspector;
import dev.lockstep.events.Outcome;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RefreshableTest extends Scenario {
    private static final Map<String, Object> YEARLY = Map.of("interval", "EVERY 12 MONTH");
    private static final Map<String, Object> APPENDING = Map.of("interval", "EVERY 1 YEAR", "append", true);

    private Models refreshable(Map<String, Object> schedule) {
        return mv("m", "select id, k from $.src").config("refreshable", schedule);
    }

    @ParameterizedTest
    @CsvSource({
        "true, true, false",
        "true, false, false",
        "false, true, false",
        "false, false, false",
        "true, true, true",
        "false, true, true"
    })
    void eachRowLandsOnceWithACrashAfterEachStep(boolean append, boolean catchup, boolean explicit) {
        boolean crashed = true;
        for (int step = 1; crashed; step++) {
            String name = "m" + step;
            Models table = table("t" + step, "select id, k from $.src where 0");
            Models model = (explicit
                            ? feed(name, "t" + step, "select id, k from $.src")
                            : mv(name, "select id, k from $.src"))
                    .config("refreshable", append ? APPENDING : YEARLY)
                    .config("catchup", catchup);
            apply(table);
            pipeline.crashAfterStep(step);
            apply(table, model);
            crashed = !pipeline.crashPending();
            pipeline.crashAfterStep(0);

            assertThat(count(explicit ? "t" + step : name)).as("step %d", step).isEqualTo(100);
            assertThat(apply(table, model).statements()).as("step %d", step).isEmpty();
        }
        assertThat(relations()).noneMatch(name -> name.contains("__lockstep_"));
    }

    @Test
    void emptyWaitsForTheFirstTick() {
        apply(refreshable(Map.of("interval", "EVERY 1 YEAR", "empty", true)));
        assertThat(count("m")).isZero();
    }

    @Test
    void aChainIsOrderedByDependsOnAndCompleteDownstream() {
        Models second = mv("a", "select k, count() as n from $.m group by k")
                .parents()
                .config(
                        "refreshable",
                        Map.of(
                                "interval",
                                "EVERY 1 YEAR",
                                "randomize",
                                "60 MINUTE",
                                "depends_on",
                                in("$.m_mv"),
                                "depends_on_validation",
                                true));
        Models leaf = Models.table(db + "_other.leaf", in("select sum(n) as n from $.a"))
                .parents(db + ".a");
        assertThat(reason(Outcome.FAILED, second)).contains(in("$.m_mv"), "system.view_refreshes");

        apply(second, leaf, refreshable(YEARLY));
        assertThat(value("SELECT n FROM $_other.leaf")).isEqualTo("100");
        assertThat(ddl("a_mv")).contains("RANDOMIZE FOR 1 HOUR DEPENDS ON");
        sql("SYSTEM REFRESH VIEW $.m_mv");
        sql("SYSTEM WAIT VIEW $.m_mv");
        assertSettled(second, leaf, refreshable(YEARLY));
    }

    @Test
    void editsAppendNothing() {
        apply(refreshable(APPENDING));
        Models sooner = refreshable(Map.of("interval", "EVERY 1 MONTH", "append", true));
        apply(sooner);
        Models edited = sooner.with(edit -> edit.setSql(in("select id, k from $.src where k = 0")));
        assertThat(apply(edited).statements())
                .anyMatch(sql -> sql.contains("MODIFY QUERY"))
                .noneMatch(sql -> sql.contains("REFRESH"));
        sql("SYSTEM WAIT VIEW $.m_mv");

        assertThat(ddl("m_mv")).contains("EVERY 1 MONTH", "k = 0");
        assertThat(count("m")).isEqualTo(100);
        assertSettled(edited);
    }

    @Test
    void withoutAppendANewQueryRefreshesAndANewScheduleDoesNotMakeChildrenStale() {
        Models child = table("child", "select count() as n from $.m");
        apply(refreshable(YEARLY), child);
        Models sooner = refreshable(Map.of("interval", "EVERY 1 MONTH"));
        assertThat(apply(sooner, child).statements())
                .anyMatch(sql -> sql.contains("MODIFY REFRESH"))
                .allMatch(sql -> sql.startsWith("ALTER") && !sql.contains("MODIFY QUERY"));

        apply(sooner.with(edit -> edit.setSql(in("select id, k from $.src where k = 0"))), child);
        assertThat(value("SELECT n FROM $.child")).isEqualTo("10");
        assertSettled(sooner, child);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aChangeOfKindIsHeldUntilAFullRefresh(boolean explicit) {
        Models model = explicit ? feed("m", "t", "select id, k from $.src") : mv("m", "select id, k from $.src");
        apply(target(), model);
        for (Object kind : List.of(YEARLY, APPENDING, false)) {
            assertThat(reason(Outcome.HELD, target(), model.config("refreshable", kind)))
                    .contains("--full-refresh");
            fullRefresh(target(), model);
            assertThat(count(explicit ? "t" : "m")).as("%s", kind).isEqualTo(100);
            assertSettled(target(), model);
        }
    }

    @Test
    void theTargetOfAViewWithoutAppendIsRebuiltWithTheViewOutOfTheWay() {
        Models view = feed("f", "t", "select id, k from $.src").config("refreshable", YEARLY);
        apply(target(), view);
        Models sorted = target().config("order_by", "id");
        assertThat(fullRefresh(sorted, view).statements())
                .anyMatch(sql -> sql.startsWith("DROP VIEW") && sql.endsWith("`f`"));
        assertThat(count("t")).isEqualTo(100);
        assertSettled(sorted, view);
    }

    @Test
    void branchesWithoutAppendAreOneView() {
        apply(mv("m", "--a:begin\nselect id from $.src\n--a:end\nunion all\n--b:begin\nselect id from $.src\n--b:end")
                .config("refreshable", YEARLY));
        assertThat(relations()).containsExactly("m", "m_mv");
        assertThat(count("m")).isEqualTo(200);
    }

    @Test
    void aViewWithoutAppendDoesNotShareItsTarget() {
        Models regular = feed("f", "t", "select id, k from $.src");
        apply(target(), regular);
        assertThat(reason(
                        Outcome.FAILED,
                        target(),
                        regular,
                        feed("g", "t", "select id, k from $.src").config("refreshable", YEARLY)))
                .contains("wipes");
        assertThat(count("t")).isEqualTo(100);
    }

    @Test
    void aFailedFirstRefreshLeavesNothingAndALaterOneIsObserved() throws Exception {
        Models model = mv("m", "select id + throwIf(id = 100) as id from $.src").config("refreshable", YEARLY);
        apply(model);
        sql("INSERT INTO $.src VALUES (100, 0)");
        sql("SYSTEM REFRESH VIEW $.m_mv");
        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(TestServer.SESSION
                                .inspect(new Inspector.Scope(
                                        Set.of(), Set.of(model.build().getRelation())))
                                .relations()
                                .toString())
                        .contains("its last refresh failed"));

        reason(
                Outcome.FAILED,
                mv("n", "select throwIf(id = 100) as x from $.src")
                        .config("refreshable", YEARLY)
                        .config("catchup", false));
        assertThat(relations()).containsExactly("m", "m_mv");
    }
}
