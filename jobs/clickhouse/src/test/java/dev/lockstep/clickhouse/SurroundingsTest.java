package dev.lockstep.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.report.Report;
import dev.lockstep.core.testing.Deployments;
import dev.lockstep.core.testing.Models;
import dev.lockstep.events.Outcome;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Hooks, tests and settings, where they meet a materialization. */
class SurroundingsTest extends Scenario {
    private Models reloading(String columns) {
        return model("incremental", "t", "select " + columns + " from $.src")
                .config("on_schema_change", "append_new_columns")
                .with(model -> model.setIncrementalSql(
                        in("select " + columns + " from $.src where id > (select max(id) from $.t)")));
    }

    @Test
    void aBatchThatComesWithANewColumnHasItsPreHookDoneFirst() {
        apply(reloading("id"));
        String slowDelete = in("ALTER TABLE $.t DELETE WHERE id >= 90 + sleep(0.3)");

        apply(reloading("id, k + 1 as more").with(model -> model.setPreHooks(List.of(slowDelete))));

        assertThat(value("SELECT count(), uniqExact(id), countIf(more > 0) FROM $.t"))
                .isEqualTo("100 100 10");
    }

    @Test
    void syncAllColumnsFollowsTheQueryAndIgnoreKeepsTheTable() {
        apply(reloading("id, k"));
        sql("INSERT INTO $.src VALUES (100, 0)");
        String columns = "SELECT name FROM system.columns WHERE database = '$' AND table = 't' ORDER BY position";

        run(reloading("id, k, 7 as more").config("on_schema_change", "ignore"));
        assertThat(sql(columns)).containsExactly("id", "k");

        sql("INSERT INTO $.src VALUES (101, 0)");
        run(reloading("id, 8 as more").config("on_schema_change", "sync_all_columns"));
        assertThat(sql(columns)).containsExactly("id", "more");
        assertThat(value("SELECT count(), sum(more) FROM $.t")).isEqualTo("102 8");
    }

    @Test
    void aRunTestsAViewThatStaysAndGatesItsChildren() {
        Models[] models = {
            test(model("view", "v", "select id from $.src"), "unique", "id"), table("t", "select id from $.v")
        };
        apply(models);
        assertThat(run(models).model("v").getOutcome()).isEqualTo(Outcome.UNCHANGED);
        sql("INSERT INTO $.src VALUES (1, 1)");

        Report report = pipeline.deploy(Deployments.run(built(models)));

        assertThat(report.model("v").getReason()).contains("unique_id failed");
        assertThat(report.model("t").getOutcome()).isEqualTo(Outcome.SKIPPED);
        assertThat(count("t")).isEqualTo(100);
    }

    @Test
    void aMaterializedViewsSettingsHoldForItsHistoryAndForLiveRows() {
        sql("CREATE TABLE $.dim (k UInt8, n UInt8) ENGINE = MergeTree ORDER BY k");
        Models view = mv("m", "select id, d.n as n from $.src as s left join $.dim as d on s.k = d.k")
                .config("query_settings", Map.of("join_use_nulls", 1));

        apply(view);
        sql("INSERT INTO $.src VALUES (100, 0)");

        assertThat(value("SELECT count(), countIf(n IS NULL) FROM $.m")).isEqualTo("101 101");
        assertSettled(view);
    }

    @Test
    void theDescriptionOfARefreshableModelOutlastsItsRefreshes() {
        Models view = mv("m", "select id from $.src")
                .config("refreshable", Map.of("interval", "EVERY 1 YEAR"))
                .config("persist_docs", Map.of("relation", true));
        apply(view.with(model -> model.setDescription("first")));
        apply(view.with(model -> model.setDescription("second")));

        sql("SYSTEM REFRESH VIEW $.m_mv");
        sql("SYSTEM WAIT VIEW $.m_mv");

        assertThat(value("SELECT comment FROM system.tables WHERE database = '$' AND name = 'm'"))
                .startsWith("second");
        assertSettled(view);
    }
}
