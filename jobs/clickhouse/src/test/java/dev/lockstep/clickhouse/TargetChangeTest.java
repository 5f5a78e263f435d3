package dev.lockstep.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.admit.Deployment;
import dev.lockstep.core.report.Report;
import dev.lockstep.core.testing.Deployments;
import dev.lockstep.core.testing.Models;
import dev.lockstep.events.Outcome;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Views that dbt made, and changes that reach across a view and its target. */
class TargetChangeTest extends Scenario {
    private static final String ROWS = "SELECT count(), uniqExact(id) FROM $.t";

    private Models[] madeByDbt() {
        sql("CREATE TABLE $.base ENGINE = MergeTree ORDER BY tuple() AS SELECT id, k FROM $.src");
        sql("CREATE TABLE $.t ENGINE = MergeTree ORDER BY tuple() AS SELECT id, k FROM $.base");
        sql("CREATE MATERIALIZED VIEW $.f TO $.t AS SELECT id, k FROM $.base");
        return new Models[] {
            table("base", "select id, k from $.src"), target(), feed("f", "t", "select id, k from $.base")
        };
    }

    @Test
    void aFirstRunOverWhatDbtMadeFollowsTheRebuiltSourceOnce() {
        Models[] models = madeByDbt();
        sql("INSERT INTO $.src VALUES (100, 0)");

        run(models);

        assertThat(value(ROWS)).isEqualTo("101 101");
        assertSettled(models);
    }

    @Test
    void theRowsOfAnAdoptedViewOutlastItAndAreNotAddedAgain() {
        Models[] models = madeByDbt();
        assertThat(apply(models).statements()).noneMatch(sql -> sql.contains("INSERT") || sql.contains("CREATE TABLE"));
        sql("DROP VIEW $.f");

        run(models[1]);
        assertThat(value(ROWS)).isEqualTo("100 100");
        attempt(models);
        assertThat(value(ROWS)).isEqualTo("100 100");
    }

    @Test
    void aFullRefreshFillsFromAViewsNewSource() {
        sql("CREATE TABLE $.other ENGINE = MergeTree ORDER BY id AS SELECT id + 1000 AS id, k FROM $.src WHERE k = 0");
        apply(target(), feed("f", "t", "select id, k from $.src"));
        Models moved = feed("f", "t", "select id, k from $.other");

        fullRefresh(target(), moved);
        sql("INSERT INTO $.other VALUES (2000, 0)");
        sql("INSERT INTO $.src VALUES (100, 0)");

        assertThat(value("SELECT count(), min(id) FROM $.t")).isEqualTo("11 1000");
        assertSettled(target(), moved);
    }

    @Test
    void aRebuiltSourceKeepsTheRowsOfAViewThatIsNotSelected() {
        Models target = target().config("repopulate_from_mvs_on_full_refresh", false);
        Models first = feed("f", "t", "select id, k from $.base");
        Models other = feed("g", "t", "select id + 1000 as id, k from $.src");
        apply(table("base", "select id, k from $.src"), target, first, other);

        Deployment edited =
                Deployments.apply(built(table("base", "select id, k from $.src where id < 10"), target, first, other));
        succeeded(pipeline.deploy(Deployments.select(edited, "base", "f")));

        assertThat(value(ROWS)).isEqualTo("110 110");
    }

    @Test
    void aColumnIsAddedAllTheWayInOneFullRefresh() {
        apply(table("z_base", "select id, k from $.src"), target(), feed("f", "t", "select id, k from $.z_base"));

        fullRefresh(
                table("t", "select id, k, 0 as more from $.src where 0"),
                table("z_base", "select id, k, 1 + sleep(0.2) as more from $.src"),
                feed("f", "t", "select id, k, more from $.z_base"));

        assertThat(value("SELECT count(), sum(more) FROM $.t")).isEqualTo("100 100");
    }

    @Test
    void branchesThatBecomeOneRefreshableViewAreHeldForAFullRefresh() {
        Models view = feed("f", "t", branches("a:k = 0", "b:k = 1"));
        apply(target(), view);
        view.config("refreshable", Map.of("interval", "EVERY 1 YEAR"));

        assertThat(reason(Outcome.HELD, target(), view)).contains("--full-refresh");
        fullRefresh(target(), view);

        assertThat(relations()).containsExactly("f", "t");
        assertThat(value(ROWS)).isEqualTo("20 20");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aBranchThatTakesOverANameIsFilledByItsQuery(boolean explicit) {
        String filled = explicit ? "t" : "f";
        apply(target(), branched(explicit, "a:k = 1"));
        Models both = branched(explicit, "a:k = 0", "b:k = 1");

        apply(target(), both);
        sql("INSERT INTO $.src VALUES (100, 0), (101, 1)");

        assertThat(sql("SELECT k, count() FROM $." + filled + " GROUP BY k ORDER BY k"))
                .containsExactly("0 11", "1 11");
        assertSettled(target(), both);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRemovedBranchThatReturnsUnderAnotherNameIsHeld(boolean explicit) {
        apply(target(), branched(explicit, "a:k = 0", "b:k = 1"));
        apply(target(), branched(explicit, "a:k = 0"));

        assertThat(reason(Outcome.HELD, target(), branched(explicit, "a:k = 0", "z:k = 1")))
                .contains("would double");
        assertThat(count(explicit ? "t" : "f")).isEqualTo(20);
    }

    @ParameterizedTest
    @ValueSource(strings = {"table", "materialized_view"})
    void aViewWithAnExplicitTargetBecomesARelationOfItsOwnAndBack(String materialized) {
        String query = "select id, k from $.src";
        apply(target(), feed("f", "t", query));

        fullRefresh(target(), model(materialized, "f", query));
        sql("INSERT INTO $.src VALUES (100, 0)");
        assertThat(count("f")).isEqualTo(materialized.equals("table") ? 100 : 101);
        assertThat(value("SELECT count() FROM $.t WHERE id = 100")).isEqualTo("0");

        fullRefresh(target(), feed("f", "t", query));
        assertThat(relations()).containsExactly("f", "t");
        assertThat(value(ROWS)).isEqualTo("101 101");
    }

    @Test
    void aRenamedColumnThatAViewJoinsIsHeldThoughTheViewChangesToo() {
        String join = "select id, d.%s as label from $.src as s join $.dim as d on s.k = d.k";
        apply(table("dim", "select distinct k, 'x' as old from $.src"), mv("m", join.formatted("old")));

        Report report =
                attempt(table("dim", "select distinct k, 'x' as new from $.src"), mv("m", join.formatted("new")));

        assertThat(report.model("dim").getOutcome()).as("%s", report).isEqualTo(Outcome.HELD);
        assertThat(report.model("dim").getReason()).contains("every insert into the source");
        sql("INSERT INTO $.src VALUES (100, 0)");
        assertThat(count("m")).isEqualTo(101);
    }

    @Test
    void aColumnThatAnotherWriterCouldNotFillIsRefused() {
        apply(target());
        sql("CREATE MATERIALIZED VIEW $.theirs TO $.t AS SELECT id, k FROM $.src");

        Report report = pipeline.deploy(refreshing(table("t", "select id, ['a'] as k from $.src where 0")));

        assertThat(report.model("t").getOutcome()).isEqualTo(Outcome.FAILED);
        assertThat(report.model("t").getReason()).contains("would break the view", "theirs");
        sql("INSERT INTO $.src VALUES (100, 0)");
        assertThat(count("t")).isEqualTo(1);
    }

    @Test
    void aViewThatJoinsAnotherTargetOfTheSameBatchSeesAllOfItsRows() {
        Models events = model("incremental", "events", "select id, k from $.src")
                .with(model -> model.setIncrementalSql("select toUInt64(5) as id, toUInt8(5) as k"));
        apply(events);
        sql("CREATE TABLE $.u ENGINE = MergeTree ORDER BY id AS SELECT id, k FROM $.src");
        sql("CREATE TABLE $.w (id UInt64) ENGINE = MergeTree ORDER BY id");
        sql("CREATE MATERIALIZED VIEW $.a TO $.u AS SELECT id + 1000 AS id, k + 100 AS k FROM $.events");
        sql("CREATE MATERIALIZED VIEW $.b TO $.w AS SELECT u.id AS id FROM $.events AS e JOIN $.u AS u ON e.k = u.k");

        run(events);

        assertThat(count("u")).isEqualTo(101);
        assertThat(count("w")).isEqualTo(10);
    }

    private Models branched(boolean explicit, String... namesAndFilters) {
        return explicit ? feed("f", "t", branches(namesAndFilters)) : mv("f", branches(namesAndFilters));
    }
}
