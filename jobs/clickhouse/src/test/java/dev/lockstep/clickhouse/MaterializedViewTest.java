package dev.lockstep.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.report.Report;
import dev.lockstep.core.testing.Deployments;
import dev.lockstep.core.testing.Models;
import dev.lockstep.events.Outcome;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MaterializedViewTest extends Scenario {

    @ParameterizedTest
    @CsvSource({"true, 101", "false, 1"})
    void catchupDecidesTheRowsAndNotTheShape(boolean catchup, long rows) {
        Models model = mv("m", "select id, k from $.src")
                .config("catchup", catchup)
                .config("order_by", "id")
                .config("indexes", List.of(Map.of("name", "i", "definition", "k TYPE minmax")))
                .config("projections", List.of(Map.of("name", "p", "query", "select k, count() group by k")));
        assertThat(apply(model).statements()).noneMatch(sql -> sql.contains("_lockstep_epoch"));
        sql("INSERT INTO $.src VALUES (100, 0)");

        assertThat(count("m")).isEqualTo(rows);
        assertThat(relations()).containsExactly("m", "m_mv");
        assertThat(ddl("m")).contains("INDEX i", "PROJECTION p");
        assertSettled(model);
    }

    @Test
    void aChangedQueryIsModifiedInPlaceAndAChangedKeyIsHeld() {
        apply(mv("m", "select id, k from $.src"));
        Models edited = mv("m", "select id, k from $.src where k = 0");
        assertThat(apply(edited).statements())
                .anyMatch(sql -> sql.contains("MODIFY QUERY"))
                .allMatch(sql -> sql.startsWith("ALTER"));
        sql("INSERT INTO $.src VALUES (100, 0), (101, 1)");
        assertThat(count("m")).isEqualTo(101);
        assertSettled(edited);

        Report held = attempt(edited.config("order_by", "id"));
        assertThat(held.model("m").getOutcome()).isEqualTo(Outcome.HELD);
        succeeded(pipeline.approve(held.id()));
        assertThat(count("m")).isEqualTo(11);
        assertSettled(edited);
    }

    @ParameterizedTest
    @CsvSource({"ignore, id k, id k", "fail, , ", "append_new_columns, id k n, ", "sync_all_columns, id k n, id n"})
    void onSchemaChange(String policy, String afterAdding, String afterRemoving) {
        apply(mv("m", "select id, k from $.src"));
        for (String[] edit : new String[][] {{"id, k, 7 as n", afterAdding}, {"id, 7 as n", afterRemoving}}) {
            Models model = mv("m", "select " + edit[0] + " from $.src").config("on_schema_change", policy);
            if (edit[1] == null) {
                assertThat(reason(Outcome.FAILED, model)).contains("on_schema_change");
            } else {
                apply(model);
                assertThat(String.join(
                                " ", sql("SELECT name FROM system.columns WHERE database = '$' AND table = 'm'")))
                        .isEqualTo(edit[1]);
                assertSettled(model);
            }
        }
        sql("INSERT INTO $.src VALUES (100, 0)");
        assertThat(count("m")).isEqualTo(101);
    }

    @Test
    void branchesAreAddedRenamedAndRemovedAlone() {
        Models reader = mv("sums", "select k, count() as n from $.m group by k")
                .config("engine", "SummingMergeTree")
                .config("order_by", "k");
        apply(mv("m", branches("a:k = 0", "b:k = 1")), reader);
        apply(mv("m", branches("a:k = 0", "b:k = 1", "c:k = 2", "d:k = 3")), reader);
        assertThat(count("m")).isEqualTo(40);
        assertThat(value("SELECT sum(n) FROM $.sums")).isEqualTo("40");

        Models renamed = mv("m", branches("a:k = 0", "z:k = 1", "c:k = 2"));
        assertThat(apply(renamed, reader).statements()).noneMatch(sql -> sql.contains("INSERT"));
        sql("INSERT INTO $.src VALUES (100, 1), (101, 3)");
        assertThat(count("m")).isEqualTo(41);
        assertThat(relations()).containsExactly("m", "m_a", "m_c", "m_z", "sums", "sums_mv");
        assertSettled(renamed, reader);

        assertThat(reason(Outcome.HELD, table("m", "select id, k from $.src"))).contains("may not be rebuilt");
        sql("DROP VIEW $.m_a");
        assertThat(reason(Outcome.HELD, renamed)).contains("only a rebuild is exact");
    }

    @Test
    void aViewThatDbtLeftUnderAFormerNameIsRecognised() {
        sql("CREATE TABLE $.m ENGINE = MergeTree ORDER BY tuple() AS SELECT id, k FROM $.src WHERE k = 0");
        sql("CREATE MATERIALIZED VIEW $.m_old TO $.m AS SELECT id, k FROM $.src WHERE k = 0");
        apply(mv("m", branches("new:k = 0")));

        assertThat(relations()).containsExactly("m", "m_new");
        assertThat(count("m")).isEqualTo(10);
    }

    @Test
    void eachViewFillsAnExplicitTargetOnceWhicheverIsRefreshed() {
        Models[] models = {
            target(),
            feed("low", "t", "select id, k from $.src where k < 5"),
            feed("high", "t", "select k, id from $.src where k >= 5"),
            table("total", "select count() as n from $.t")
        };
        apply(models);
        assertThat(value("SELECT n FROM $.total")).isEqualTo("100");
        assertSettled(models);

        assertThat(run(models).model("t").getStatements()).isEmpty();
        for (String[] selected : new String[][] {{"t"}, {"low"}, {"t", "low"}, {"t", "low", "high"}}) {
            succeeded(pipeline.deploy(Deployments.select(refreshing(models), selected)));
            assertThat(value("SELECT count(), sum(id) FROM $.t"))
                    .as(String.join(" ", selected))
                    .isEqualTo("100 4950");
        }
        apply(models);
        assertSettled(models);
    }

    @ParameterizedTest
    @CsvSource({"true, 100", "false, 0"})
    void repopulateRefillsFromViewsThatAreNotRefreshed(boolean repopulate, long rows) {
        Models target = target().config("repopulate_from_mvs_on_full_refresh", repopulate);
        apply(target);
        sql("CREATE MATERIALIZED VIEW $.theirs TO $.t AS SELECT id, k FROM $.src");
        fullRefresh(target);
        sql("INSERT INTO $.src VALUES (100, 0)");

        assertThat(count("t")).isEqualTo(rows + 1);
    }

    @Test
    void aProtectedTableFollowsMvOnSchemaChange() {
        apply(target(), feed("f", "t", "select id, k from $.src"));
        Models wider = table("t", "select id, k, 1 as n from $.src where 0");
        Models feed = feed("f", "t", "select id, k, 1 as n from $.src");

        assertThat(reason(Outcome.FAILED, feed, wider)).contains("mv_on_schema_change is fail");
        assertThat(reason(Outcome.FAILED, target(), feed)).contains("has no column n");
        apply(wider.config("mv_on_schema_change", "append_new_columns"), feed);
        sql("INSERT INTO $.src VALUES (100, 0)");
        assertThat(value("SELECT count(), sum(n) FROM $.t")).isEqualTo("101 1");
        assertSettled(wider, feed);
    }

    @Test
    void aChangedTargetIsHeldNamingBoth() {
        Models other = table("u", "select id, k from $.src where 0");
        apply(target(), other, feed("f", "t", "select id, k from $.src"));
        Models moved = feed("f", "u", "select id, k from $.src");

        assertThat(reason(Outcome.HELD, target(), other, moved)).contains(in("from $.t to $.u"));
        succeeded(pipeline.deploy(Deployments.select(refreshing(target(), other, moved), "f")));
        sql("INSERT INTO $.src VALUES (100, 0)");
        assertThat(List.of(count("t"), count("u"))).containsExactly(100L, 101L);
    }

    @Test
    void aRebuiltTableDoesNotLeaveItsViewsStale() {
        Models[] models = {
            table("base", "select id, k from $.src"),
            mv("m", "select id from $.base"),
            target(),
            feed("f", "t", "select id, k from $.base")
        };
        apply(models);
        sql("INSERT INTO $.src VALUES (100, 0)");
        run(models);

        assertThat(List.of(count("m"), count("t"))).containsExactly(101L, 101L);
        assertSettled(models);
    }

    @Test
    void aNullTableHasNoHistoryAndPassesOnThatOfItsViews() {
        Models[] models = {
            target().config("engine", "Null"),
            feed("f", "t", "select id, k from $.src"),
            mv("m", "select id from $.t"),
            table("total", "select count() as n from $.m")
        };
        apply(models);
        sql("INSERT INTO $.src VALUES (100, 0)");

        assertThat(value("SELECT n FROM $.total")).isEqualTo("100");
        assertThat(count("m")).isEqualTo(101);
        assertSettled(models);
    }

    @Test
    void aRenamedViewIsNotBackfilledAgainAndItsRowsOutlastIt() {
        apply(target(), feed("f", "t", "select id, k from $.src"));
        assertThat(reason(Outcome.HELD, target(), feed("g", "t", "select id, k from $.src where 1")))
                .contains("would double");
        apply(target(), feed("g", "t", "select id, k from $.src"));
        sql("INSERT INTO $.src VALUES (100, 0)");
        assertThat(relations()).containsExactly("g", "t");
        assertSettled(target(), feed("g", "t", "select id, k from $.src"));

        sql("DROP VIEW $.g");
        run(target());
        assertThat(count("t")).isEqualTo(101);
    }

    @Test
    void aFullRefreshOfAViewDoesNotWipeATableThatIsNoModel() {
        sql("CREATE TABLE $.t ENGINE = MergeTree ORDER BY id AS SELECT toUInt64(500) AS id");
        Models[] models = {table("base", "select id from $.src"), feed("f", "t", "select id from $.base")};
        apply(models);

        assertThat(pipeline.deploy(refreshing(models)).model("f").getOutcome()).isEqualTo(Outcome.HELD);
        assertThat(count("t")).isEqualTo(101);
    }

    @Test
    void aSourceThatBecomesAModelIsWatchedToo() {
        sql("CREATE TABLE $.base ENGINE = MergeTree ORDER BY () AS SELECT id FROM $.src");
        Models view = mv("m", "select id from $.base");
        apply(view);
        assertThat(apply(table("base", "select id from $.src"), view).model("m").getStatements())
                .isEmpty();
        apply(table("base", "select id from $.src where k = 0"), view);
        assertThat(count("m")).isEqualTo(10);
    }

    @Test
    void othersViewsStayAndAreNamed() {
        apply(mv("m", "select id, k from $.src"));
        sql("CREATE DATABASE $_other");
        sql("CREATE MATERIALIZED VIEW $_other.theirs TO $.m AS SELECT id, k FROM $.src");

        assertThat(reason(Outcome.HELD, model("view", "m", "select id, k from $.src")))
                .contains("_other.theirs");
        assertThat(reason(Outcome.REBUILT, table("m", "select id, k from $.src")))
                .contains("_other.theirs");
        assertThat(relations()).containsExactly("m");
        assertThat(value("EXISTS $_other.theirs")).isEqualTo("1");
    }

    @Test
    void aChangeOfMaterializationRemovesTheProjectsViewInAnotherDatabase() {
        Models elsewhere = feed("f", "t", "select id, k from $.src")
                .with(edit -> edit.setRelation(Models.relation(db + "_other.f")));
        apply(target(), elsewhere);
        apply(model("view", "t", "select id, k from $.src"));
        assertThat(value("EXISTS $_other.f")).isEqualTo("0");
        sql("INSERT INTO $.src VALUES (100, 0)");
    }

    @Test
    void whatWouldNeverFireIsRefusedAndAViewOnTheRightOfAJoinIsNot() {
        Models plain = model("view", "v", "select id from $.src");
        assertThat(reason(Outcome.FAILED, plain, mv("m", "with c as (select * from $.v) select id from c")))
                .contains("would never fire");
        assertThat(relations()).containsExactly("v");
        apply(plain, mv("m", "select s.id as id from $.src s join $.v v on s.id = v.id"));
        assertThat(count("m")).isEqualTo(100);
    }

    @Test
    void pruningDropsViewsBeforeTheirTables() {
        Models kept = model("view", "kept", "select 1 as x");
        apply(
                kept,
                mv("m", branches("a:k = 0", "b:k = 1")),
                mv("n", "select id from $.m"),
                target(),
                feed("f", "t", "select id, k from $.src"));
        succeeded(pipeline.deploy(Deployments.of(options -> options.setPrune(true), built(kept))));

        assertThat(relations()).containsExactly("kept");
    }
}
