package dev.lockstep.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.report.Report;
import dev.lockstep.core.testing.Deployments;
import dev.lockstep.core.testing.Models;
import dev.lockstep.events.Outcome;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class IncrementalTest extends Scenario {
    private Models incremental(String batch) {
        return model("incremental", "t", "select id, k, 0 as v from $.src")
                .config("order_by", "id")
                .config("partition_by", "k")
                .with(edit -> edit.setIncrementalSql(in(batch)));
    }

    private Models keyed(String strategy) {
        return incremental("select arrayJoin([1, 2, 100]) as id, 3 as k, 1 as v")
                .config("incremental_strategy", strategy)
                .config("unique_key", strategy.equals("insert_overwrite") ? List.of() : List.of("id"));
    }

    @ParameterizedTest
    @CsvSource({"append, 103", "delete+insert, 101", "legacy, 101", "insert_overwrite, 93"})
    void eachStrategyLandsOnceWithACrashAfterEachStep(String strategy, long rows) {
        sql("CREATE TABLE $.seen (id UInt64) ENGINE = MergeTree ORDER BY id");
        for (int step = 1; !pipeline.crashPending(); step++) {
            fullRefresh(keyed(strategy));
            sql("CREATE MATERIALIZED VIEW IF NOT EXISTS $.theirs TO $.seen AS SELECT id FROM $.t");
            pipeline.crashAfterStep(step);
            run(keyed(strategy));

            assertThat(value("SELECT count(), sum(v) FROM $.t"))
                    .as("step %d", step)
                    .isEqualTo(rows + " 3");
            assertThat(count("seen")).as("step %d", step).isEqualTo(3L * step);
            assertThat(relations()).containsExactly("seen", "t", "theirs");
        }
        pipeline.crashAfterStep(0);
        assertSettled(keyed(strategy));
    }

    @Test
    void aViewWithoutCatchUpGetsEachBatch() {
        Models[] models = {
            keyed("delete+insert"),
            mv("changes", "select id from $.t").config("catchup", false),
            mv("mirror", "select id from $.t")
        };
        apply(models);
        run(models);
        assertThat(List.of(count("changes"), count("mirror"))).containsExactly(3L, 101L);
    }

    @Test
    void aTableWithoutPartitionsGetsItsBatchOnce() {
        Models log = model("incremental", "t", "select 0 as id")
                .config("engine", "Log")
                .with(edit -> edit.setIncrementalSql("select 1 as id"));
        apply(log);
        for (int step = 1; !pipeline.crashPending(); step++) {
            pipeline.crashAfterStep(step);
            run(log);
            assertThat(count("t")).isEqualTo(1 + step);
        }
    }

    @Test
    void insertsOnlyAppendsAndPredicatesSpareRows() {
        apply(keyed("delete+insert"));
        run(keyed("delete+insert").config("incremental_predicates", List.of("id > 1")));
        assertThat(count("t")).isEqualTo(102);
        run(keyed("delete+insert").config("inserts_only", true));
        assertThat(count("t")).isEqualTo(105);
    }

    @Test
    void readersSeeNoGapWhileKeysMoveBetweenPartitions() throws Exception {
        Models model = incremental("select id, (k + 1) % 10 as k, v from $.t where id % 3 = 0")
                .config("unique_key", "id");
        apply(model);
        Set<Long> seen = ConcurrentHashMap.newKeySet();
        try (Background reader = new Background(List.of(() -> seen.add(count("t"))))) {
            for (int round = 0; round < 4; round++) {
                run(model);
            }
        }
        assertThat(seen).containsExactly(100L);
    }

    @Test
    void testsJudgeWhatItWouldBecome() {
        apply(test(keyed("append"), "unique", "id"));
        Report report = pipeline.deploy(Deployments.run(built(test(keyed("append"), "unique", "id"))));

        assertThat(report.model("t").getReason()).contains("2 offending rows");
        assertThat(count("t")).isEqualTo(100);
        assertThat(relations()).containsExactly("t");
        run(test(keyed("delete+insert"), "unique", "id"));
    }

    @Test
    void aNewColumnFollowsOnSchemaChange() {
        apply(keyed("legacy"));
        Models wider = keyed("legacy")
                .with(edit -> edit.setSql(in("select id, k, 0 as v, 'x' as w from $.src"))
                        .setIncrementalSql("select 1 as id, 1 as k, 1 as v, 'x' as w"));

        assertThat(reason(Outcome.FAILED, wider.config("on_schema_change", "fail")))
                .contains("column w is new");
        apply(wider.config("on_schema_change", "append_new_columns"));
        assertThat(value("SELECT count(), countIf(w = 'x') FROM $.t")).isEqualTo("100 1");
        assertSettled(wider);
    }

    @Test
    void aChangeOfShapeIsMadeInPlaceOrHeld() {
        apply(keyed("append"));
        Models indexed = keyed("append")
                .config("indexes", List.of(Map.of("name", "i", "definition", "v TYPE minmax")))
                .config("settings", Map.of("merge_with_ttl_timeout", 100));
        apply(indexed);
        assertThat(ddl("t")).contains("INDEX i", "merge_with_ttl_timeout");
        assertSettled(indexed);
        apply(keyed("append"));
        assertThat(ddl("t")).doesNotContain("INDEX i", "merge_with_ttl_timeout");
        assertThat(count("t")).isEqualTo(100);

        assertThat(reason(Outcome.HELD, keyed("append").config("order_by", "k")))
                .contains("order_by", "--full-refresh");
    }

    @Test
    void fullRefreshFalseKeepsTheRowsAndAMissingFormIsRefusedOnlyWhenNeeded() {
        Models bare = keyed("append").config("full_refresh", false).with(edit -> edit.setIncrementalSql(null));
        apply(bare);
        sql("INSERT INTO $.t VALUES (500, 0, 0)");
        fullRefresh(bare);

        assertThat(count("t")).isEqualTo(101);
        assertThat(pipeline.deploy(Deployments.run(built(bare))).model("t").getReason())
                .contains("lockstep compile");
    }

    @Test
    void aSettingInQuotesIsTheSameNumber() {
        sql(
                "CREATE TABLE $.t ENGINE = MergeTree PARTITION BY k ORDER BY id SETTINGS index_granularity = '4096' AS SELECT id, k, 0 AS v FROM $.src");
        assertThat(reason(Outcome.ADOPTED, keyed("append").config("settings", Map.of("index_granularity", 4096))))
                .doesNotContain("SETTING");
        assertSettled(keyed("append").config("settings", Map.of("index_granularity", "4096")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"MergeTree", "ReplacingMergeTree"})
    void aMergeCopiesOnlyThePartitionsThatItTouches(String engine) {
        Models model = keyed("delete+insert").config("engine", engine);
        apply(model);
        assertThat(run(model).statements())
                .filteredOn(sql -> sql.contains("_partition_id IN"))
                .singleElement()
                .asString()
                .containsPattern("IN \\[('1', '2'|'2', '1')]");
        assertThat(value("SELECT count(), sum(v) FROM $.t")).isEqualTo("101 3");
    }

    @Test
    void aBatchMayLackColumnsAndReplaceNothing() {
        Models model = model("incremental", "t", "select id, k from $.src")
                .config("unique_key", "id")
                .with(edit -> edit.setIncrementalSql(in("select max(id) + 1 as id, 1 as extra from $.t")));
        apply(model);
        assertThat(run(model).statements()).noneMatch(sql -> sql.contains("WHERE NOT"));
        assertThat(value("SELECT count(), max(id) FROM $.t")).isEqualTo("101 100");
    }
}
