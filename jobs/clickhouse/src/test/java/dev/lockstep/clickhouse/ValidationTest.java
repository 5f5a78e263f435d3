package dev.lockstep.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.clickhouse.model.Views;
import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.testing.Models;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ValidationTest {
    private static Models mv(String sql) {
        return Models.of("materialized_view", "d.m", sql);
    }

    private static void assertRefused(Models model, String words) {
        assertThatThrownBy(() -> new ClickHouse().planner().validate(model.build()))
                .isInstanceOf(BadInput.class)
                .hasMessageContainingAll("model m", words);
    }

    @Test
    void markersInStringsAndCommentsAreText() {
        Views views = Views.of(mv("""
                /* --x:begin */ with c as (select 1 as one from d.s)
                --a:begin\r
                select '
                --a:end
                ' as text from c -- not --b:begin
                -- a:end\r
                union all
                --b:begin
                select '' as text from d.t
                --b:end""").build()).orElseThrow();

        assertThat(views.names()).containsExactly(Models.relation("d.m_a"), Models.relation("d.m_b"));
        assertThat(views.sources()).containsExactly(Models.relation("d.s"), Models.relation("d.t"));
    }

    @Test
    void faultyMarkersAreNamed() {
        String branch = "--a:begin\nselect 1 from d.s\n--a:end\n";
        assertRefused(mv("--a:begin\nselect 1 from d.s"), "--a:begin is not closed");
        assertRefused(mv("--z:begin\nselect 1 from d.s\n" + branch), "--z:begin is not closed");
        assertRefused(mv(branch + "union all\n" + branch), "--a:begin is repeated");
        assertRefused(mv(branch + "union all select 2 from d.s"), "only UNION ALL");
    }

    @Test
    void anUnmarkedUnionIsRefusedOnlyWhereItDrivesTheView() {
        assertRefused(mv("select 1 from d.s union all select 2 from d.t"), "first branch");
        assertRefused(mv("with u as (select 1 from d.s union all select 2 from d.t) select * from u"), "first branch");
        assertThat(Views.of(mv("select extract(day from at) from d.s where 1 in (select 1 union all select 2)")
                                .build())
                        .orElseThrow()
                        .sources())
                .containsExactly(Models.relation("d.s"));
    }

    @Test
    void refreshable() {
        assertRefused(mv("select 1 from d.s").config("refreshable", true), "must be a dictionary");
        assertRefused(mv("select 1 from d.s").config("refreshable", Map.of("append", true)), "interval is missing");
        assertThat(Views.of(mv("select 1 from d.s").config("refreshable", false).build()))
                .isEqualTo(Views.of(mv("select 1 from d.s").build()));
    }

    @Test
    void whatIsNotSupportedIsNamedAndWhatDbtIgnoresIsIgnored() {
        assertRefused(Models.of("distributed_table", "d.m", "select 1"), "distributed_table");
        assertRefused(
                Models.of("incremental", "d.m", "select 1").config("incremental_strategy", "microbatch"), "microbatch");
        assertRefused(
                Models.table("d.m", "select 1").config("sql_header", "create function f as () -> 1"), "sql_header");
        assertRefused(Models.table("d.m", "select 1; drop table x"), "more than one statement");
        assertThat(new ClickHouse()
                        .planner()
                        .validate(Models.view("d.m", "select 1")
                                .config("incremental_strategy", "merge")
                                .config("engine", Map.of())
                                .build()))
                .isEmpty();
    }
}
