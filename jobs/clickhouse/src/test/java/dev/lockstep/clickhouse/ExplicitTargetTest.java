package dev.lockstep.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.report.Report;
import dev.lockstep.core.testing.Deployments;
import dev.lockstep.core.testing.Models;
import dev.lockstep.events.Outcome;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Branches with an explicit target, and what keeps a target's rows from being doubled or dropped. */
class ExplicitTargetTest extends Scenario {
    private void theirTable() {
        sql("CREATE TABLE $.t ENGINE = MergeTree ORDER BY id COMMENT 'theirs' AS SELECT toUInt64(500) AS id, 0 AS k");
    }

    @Test
    void eachBranchHasItsOwnViewAndCatchUp() {
        apply(target(), feed("f", "t", branches("a:k = 0", "b:k = 1")));
        assertThat(relations()).containsExactly("f", "f_b", "t");

        Models added = feed("f", "t", branches("new:k = 2", "a:k = 0", "b:k = 1"));
        assertThat(reason(Outcome.ALTERED, target(), added)).contains("k = 2");
        assertThat(value("SELECT count(), uniqExact(id) FROM $.t")).isEqualTo("30 30");

        Models fewer = feed("f", "t", branches("z:k = 1", "a:k = 0"));
        assertThat(apply(target(), fewer).statements()).noneMatch(sql -> sql.contains("INSERT"));
        sql("INSERT INTO $.src VALUES (100, 0), (101, 1), (102, 2)");
        assertThat(value("SELECT count(), uniqExact(id) FROM $.t")).isEqualTo("32 32");
        assertThat(relations()).containsExactly("f", "f_a", "t");
        assertSettled(target(), fewer);

        fullRefresh(target(), feed("f", "t", branches("y:k = 1", "a:k = 0")));
        assertThat(value("SELECT count(), uniqExact(id) FROM $.t")).isEqualTo("22 22");
        apply(target(), model("view", "f", "select 1 as x"));
        assertThat(relations()).containsExactly("f", "t");
    }

    @Test
    void branchesFollowARebuiltSourceAndArePrunedTogether() {
        Models view = feed("f", "t", branches("a:k = 0", "b:k = 1").replace("$.src", "$.base"));
        apply(table("base", "select id, k from $.src"), target(), view);
        apply(table("base", "select id, k from $.src where id < 50"), target(), view);
        assertThat(value("SELECT count(), uniqExact(id) FROM $.t")).isEqualTo("10 10");
        succeeded(pipeline.deploy(Deployments.of(options -> options.setPrune(true), built(target()))));
        assertThat(relations()).containsExactly("t");
    }

    @Test
    void theUnionThatDbtMadeOfBranchesIsReplacedByAFullRefresh() {
        sql("CREATE TABLE $.t ENGINE = MergeTree ORDER BY tuple() AS SELECT id, k FROM $.src WHERE k < 2");
        sql("CREATE MATERIALIZED VIEW $.f TO $.t AS " + branches("a:k = 0", "b:k = 1"));
        Models[] models = {target(), feed("f", "t", branches("a:k = 0", "b:k = 1"))};
        assertThat(reason(Outcome.HELD, models)).contains("first branch of its UNION", "--full-refresh");
        succeeded(pipeline.deploy(Deployments.select(refreshing(models), "f")));
        sql("INSERT INTO $.src VALUES (100, 1)");
        assertThat(value("SELECT count(), uniqExact(id) FROM $.t")).isEqualTo("21 21");
    }

    @Test
    void aTableThatIsNoModelIsBackfilledOnce() {
        theirTable();
        String definition = ddl("t");
        Models view = feed("f", "t", "select id, k from $.src");
        apply(view);
        assertSettled(view);
        sql("DROP VIEW $.f");
        assertThat(reason(Outcome.HELD, view)).contains("rows from an earlier view");
        assertThat(count("t")).isEqualTo(101);
        assertThat(ddl("t")).isEqualTo(definition);

        sql("TRUNCATE TABLE $.t");
        apply(view);
        assertThat(count("t")).isEqualTo(100);
    }

    @Test
    void anAppendViewOnSuchATableStaysUntilItsChangeIsApproved() {
        theirTable();
        Models view = feed("f", "t", "select id, k from $.src");
        apply(view.config("refreshable", Map.of("interval", "EVERY 1 YEAR", "append", true)));
        Report held = pipeline.deploy(refreshing(view.config("refreshable", false)));
        assertThat(held.model("f").getOutcome()).isEqualTo(Outcome.HELD);
        assertThat(ddl("f")).contains("APPEND");
        assertThat(count("t")).isEqualTo(101);

        succeeded(pipeline.approve(held.id()));
        assertThat(value("SELECT count(), uniqExact(id) FROM $.t")).isEqualTo("100 100");
        assertSettled(view);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theRowsOfARemovedBranchHoldARebuildAndThoseOfARenamedOneDoNot(boolean explicit) {
        IntFunction<Models> base = rows -> table("base", "select id, k from $.src where id < " + rows);
        Function<String, Models> view = sql ->
                explicit ? feed("f", "t", sql.replace("$.src", "$.base")) : mv("f", sql.replace("$.src", "$.base"));
        String filled = explicit ? "t" : "f";
        apply(base.apply(100), target(), view.apply(branches("a:k = 0", "b:k = 1")));
        Models renamed = view.apply(branches("a:k = 0", "c:k = 1"));
        apply(base.apply(100), target(), renamed);
        apply(base.apply(50), target(), renamed);
        assertThat(count(filled)).isEqualTo(10);

        Models removed = view.apply(branches("a:k = 0"));
        assertThat(reason(Outcome.HELD, base.apply(20), target(), removed)).contains("keeps only the rows");
        assertThat(count(filled)).isEqualTo(10);
        fullRefresh(base.apply(20), target(), removed);
        assertThat(count(filled)).isEqualTo(2);
    }
}
