package dev.lockstep.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.core.report.Report;
import dev.lockstep.core.testing.Deployments;
import dev.lockstep.core.testing.Models;
import dev.lockstep.events.ColumnDefinition;
import dev.lockstep.events.Outcome;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TableTest extends Scenario {
    @Test
    void aFirstBuildIsOneStatementAndRespellingPlansNothing() {
        Report first = apply(
                table("t", "select id, count(*) as n from $.src where k <> 1 group by id"),
                model("view", "v", "select lcase('A') l, id + 1 as n from $.src"));
        assertThat(first.statements()).hasSize(2);

        assertSettled(
                table("t", "SELECT `id`, -- the key\n COUNT(*) n FROM $.src WHERE k != 1 GROUP BY id;"),
                model("view", "v", "SELECT lower('A') AS l, (id + 1) AS n FROM $.src"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "(id + 1) * 2 as n from $.src",
                "id + 1 * 2 as N from $.src",
                "id + 1 * 3 as n from $.src",
                "distinct id + 1 * 2 as n from $.src"
            })
    void aChangeOfMeaningIsNoticed(String edited) {
        apply(model("view", "v", "select id + 1 * 2 as n from $.src"));
        assertThat(reason(Outcome.ALTERED, model("view", "v", "select " + edited)))
                .contains("query changed");
    }

    @Test
    void unusualColumnsAreNoDifference() {
        String query =
                "select COUNT(*), lcase('A'), 1 as TTL, 2 as comment, 3 as `a.b`, cast((1, 'x'), 'Tuple(a UInt8, `b c` String)') as pair,"
                        + " sumMapState([k], [id]) as sums, groupBitmapState(id) as bits, sumSimpleState(id) as simple, toLowCardinality(toNullable('x')) as low,"
                        + " cast('a', 'Enum(\\'a\\', \\'b,(\\')') as choice, now64(3, 'UTC') as at, map('a', [1]) as m from $.src";
        Models[] models = {
            table("t", query).config("order_by", "(TTL, comment)"),
            model("view", "v", query),
            mv("m", query).config("on_schema_change", "fail"),
            table("indexed", "select COUNT(*), 1 as x from $.src")
                    .config("indexes", List.of(Map.of("name", "i", "definition", "x TYPE minmax"))),
            model("view", "p", "select id from $.src where k = {k:UInt8}")
        };
        apply(models);
        assertThat(value("SELECT * FROM $.indexed")).isEqualTo("100 1");
        assertSettled(models);
    }

    @Test
    void aTableThatADictionaryNamesCanBeRebuilt() {
        Models dictionary = model("dictionary", "d", "select * from $.t")
                .config("table", "t")
                .config("fields", List.of(List.of("id", "UInt64"), List.of("k", "UInt16")))
                .config("primary_key", "id")
                .config("layout", "FLAT()")
                .config("lifetime", "MIN 0 MAX 10");
        Models user = table("u", "select dictGet('$.d', 'k', 13) as k");
        apply(table("t", "select id, k from $.src"), dictionary, user);
        apply(table("t", "select id, k + 1 as k from $.src"), dictionary, user);

        assertThat(value("SELECT k FROM $.u")).isEqualTo("4");
        assertSettled(table("t", "select id, k + 1 as k from $.src"), dictionary, user);
    }

    @Test
    void outsideChangesAreNoticed() {
        Models table = table("t", "select id, k from $.src");
        Models view = model("view", "v", "select * from $.src");
        apply(table, view);
        sql("ALTER TABLE $.t DROP COLUMN k");
        sql("ALTER TABLE $.src ADD COLUMN extra UInt8");

        Report report = apply(table, view);
        assertThat(report.model("t").getReason()).isEqualTo("column k added");
        assertThat(report.model("v").getReason()).isEqualTo("column extra added");
        assertSettled(table, view);
    }

    @Test
    void whatDbtBuiltIsAdoptedWithoutMovingData() {
        sql(
                "create table $.t engine = MergeTree() order by (id,k) partition by (k) ttl toDate('2100-01-01') + toIntervalDay(id) + interval 1 day"
                        + " settings replicated_deduplication_window='0', min_bytes_for_wide_part='0' empty as (select id, k from $.src)");
        sql("alter table $.t add index i (k) type minmax, add projection p (select id order by k)");
        sql("create view $.v as (select COUNT(*) as n from $.t settings max_threads=1)");
        sql("create table $.m engine = MergeTree() order by (tuple()) empty as (select id from $.src)");
        sql("create materialized view $.m_mv to $.m as select id from $.src");
        Models[] models = {
            table("t", "select id, k from $.src")
                    .config("order_by", List.of("id", "k"))
                    .config("partition_by", "k")
                    .config("ttl", "toDate('2100-01-01') + toIntervalDay(id) + interval 1 day")
                    .config("settings", Map.of("min_bytes_for_wide_part", 0))
                    .config("indexes", List.of(Map.of("name", "i", "definition", "(k) type minmax")))
                    .config("projections", List.of(Map.of("name", "p", "query", "select id order by k"))),
            model("view", "v", "select COUNT(*) as n from $.t").config("query_settings", Map.of("max_threads", 1)),
            mv("m", "select id from $.src")
        };

        Report report = apply(models);
        assertThat(report.models()).as("%s", report).allMatch(model -> model.getOutcome() == Outcome.ADOPTED);
        assertThat(report.statements()).allMatch(sql -> sql.contains("MODIFY COMMENT"));
        assertSettled(models);
    }

    @Test
    void hostileTextStaysTextAndADescriptionRebuildsNothing() {
        String text = "it's `a` \\ \"b\"; DROP TABLE x -- ?\n'<profile password>' {x:y} é";
        Models odd = Models.table(db + ".we`ird \\';", "select 1 as `a;'b`")
                .config("persist_docs", Map.of("relation", true, "columns", true));
        Models child = Models.table(
                        db + ".child",
                        "select * from " + Sql.relation(odd.build().getRelation()))
                .parents(db + ".we`ird \\';");
        apply(odd, child);
        odd.with(edit -> edit.setDescription(text)
                .setColumns(List.of(ColumnDefinition.newBuilder()
                        .setName("a;'b")
                        .setDescription(text)
                        .build())));

        assertThat(apply(odd, child).statements()).singleElement().asString().startsWith("ALTER TABLE");
        assertThat(value("SELECT comment FROM system.tables WHERE database = '$' AND name LIKE 'we%'"))
                .startsWith(text + "\nlockstep:1 ");
        assertThat(value("SELECT comment FROM system.columns WHERE database = '$' AND table LIKE 'we%'"))
                .isEqualTo(text);
        run(odd, child);
        assertSettled(odd, child);
    }

    @Test
    void aContractGivesCodecsAndColumnTtlsAndIsEnforced() {
        List<ColumnDefinition> columns = List.of(
                new ColumnDefinition("day", "", "Date", Map.of()),
                new ColumnDefinition(
                        "id",
                        "",
                        "BIGINT UNSIGNED",
                        Map.of("codec", "\"Delta, ZSTD\"", "ttl", "\"day + interval 1 year\"")));
        Function<String, Models> contracted = query -> table("t", query)
                .config("contract", Map.of("enforced", true))
                .config("constraints", List.of(Map.of("type", "check", "name", "small", "expression", "id < 1000")))
                .with(edit -> edit.setColumns(columns));
        Models model = contracted.apply("select id, today() as day from $.src");
        apply(model);

        assertThat(ddl("t")).contains("CODEC(Delta(8), ZSTD(1)) TTL day + toIntervalYear(1)", "CONSTRAINT small CHECK");
        assertThat(value("SELECT sum(id) FROM $.t")).isEqualTo("4950");
        assertSettled(model);
        assertThat(reason(Outcome.FAILED, contracted.apply("select k as id, today() as day from $.src")))
                .contains("breaks its contract");
        assertThat(reason(Outcome.FAILED, contracted.apply("select id + 7654 as id, today() as day from $.src")))
                .contains("VIOLATED_CONSTRAINT")
                .doesNotContain("= 7654");
    }

    @Test
    void aFailedTestKeepsTheOldRows() {
        apply(test(table("t", "select id from $.src"), "unique", "id"));
        Models broken = test(table("t", "select k as id from $.src"), "unique", "id");

        assertThat(reason(Outcome.FAILED, broken)).contains("10 offending rows");
        assertThat(value("SELECT uniqExact(id) FROM $.t")).isEqualTo("100");
        assertThat(relations()).containsExactly("t");
        succeeded(pipeline.deploy(Deployments.of(options -> options.setTest(false), built(broken))));
        assertThat(value("SELECT uniqExact(id) FROM $.t")).isEqualTo("10");
    }

    @Test
    void settingsReachProbesAndBuilds() {
        String join =
                "select a.id as id, b.id as other from $.src a left join (select toUInt64(1) as id) b on a.id = b.id";
        Models[] models = {
            table("hook", join).with(edit -> edit.setPreHooks(List.of("SET join_use_nulls = 1"))),
            table("header", join).config("sql_header", "set join_use_nulls = true;"),
            table("setting", join).config("query_settings", Map.of("join_use_nulls", 1))
        };
        apply(models);

        for (String name : List.of("hook", "header", "setting")) {
            assertThat(count(name + " WHERE other IS NULL")).isEqualTo(99);
        }
        assertSettled(models);
    }

    @Test
    void sqlSecurity() {
        Models view = model("view", "v", "select id from $.src").config("sql_security", "invoker");
        apply(view);
        assertThat(ddl("v")).contains("SQL SECURITY INVOKER");
        apply(view.config("sql_security", "definer").config("definer", TestServer.SERVER.user()));
        assertThat(ddl("v")).contains("DEFINER = lockstep SQL SECURITY DEFINER");
        assertSettled(view);
    }

    /** The embedded server has no writable store for users, so this goes only as far as its refusal. */
    @Test
    void aMissingGrantIsSentAndOneThatIsHeldIsNot() {
        Models held = table("t", "select 1 as x").config("grants", Map.of("select", List.of(TestServer.SERVER.user())));
        assertThat(apply(held).statements()).noneMatch(sql -> sql.startsWith("GRANT"));
        assertThat(reason(Outcome.FAILED, held.config("grants", Map.of("select", List.of("bi`team")))))
                .contains("SELECT:bi`team", "UNKNOWN_ROLE");
    }

    @Test
    void aDictionaryLoadsAndReloadsWithItsParent() {
        Models dictionary = model("dictionary", "d", "select id, concat('n', toString(k)) as name from $.t")
                .config("fields", List.of(List.of("id", "UInt64"), List.of("name", "String")))
                .config("primary_key", "id")
                .config("layout", "hashed()")
                .config("lifetime", 300);
        apply(table("t", "select id, k from $.src"), dictionary);
        assertThat(value("SELECT dictGet('$.d', 'name', 13)")).isEqualTo("n3");
        assertSettled(table("t", "select id, k from $.src"), dictionary);

        apply(table("t", "select id, k + 1 as k from $.src"), dictionary);
        assertThat(value("SELECT dictGet('$.d', 'name', 13)")).isEqualTo("n4");
        assertThat(pipeline.log().toString()).doesNotContain(TestServer.SERVER.password());
    }

    @Test
    void everyChangeOfMaterializationLeavesOnlyWhatTheModelAsksFor() {
        List<String> kinds = List.of(
                "view",
                "table",
                "materialized_view",
                "view",
                "materialized_view",
                "table",
                "view",
                "dictionary",
                "table",
                "incremental");
        for (String kind : kinds) {
            Models model = model(
                            kind,
                            "m",
                            "--a:begin\nselect id, k from $.src where k < 5\n--a:end\nunion all\n--b:begin\nselect id, k from $.src where k >= 5\n--b:end")
                    .config("fields", List.of(List.of("id", "UInt64"), List.of("k", "UInt8")))
                    .config("primary_key", "id")
                    .config("layout", "flat()")
                    .config("lifetime", 300);
            apply(model);
            assertThat(relations())
                    .as(kind)
                    .isEqualTo(kind.equals("materialized_view") ? List.of("m", "m_a", "m_b") : List.of("m"));
            assertThat(count("m")).as(kind).isEqualTo(100);
            assertThat(apply(model).statements()).as(kind).isEmpty();
        }
        assertThat(reason(Outcome.HELD, model("view", "m", "select 1 as x"))).contains("--full-refresh");
    }

    @Test
    void aChangeThatWouldBreakAnAttachedViewIsRefused() {
        apply(table("dim", "select id, k from $.src"));
        sql("CREATE TABLE $.out (k UInt8) ENGINE = Log");
        sql("CREATE MATERIALIZED VIEW $.theirs TO $.out AS SELECT dim.k AS k FROM $.src JOIN $.dim ON src.id = dim.id");

        assertThat(reason(Outcome.FAILED, table("dim", "select id from $.src")))
                .contains(in("break the view $.theirs"));
        sql("INSERT INTO $.src VALUES (1, 1)");
    }

    @Test
    void aChangeOfWhatTheServerHidesIsNoticed() {
        Function<String, Models> view = key ->
                model("view", "v", "select hex(encrypt('aes-128-ecb', 'x', '" + key.repeat(16) + "')) as sealed");
        apply(view.apply("a"));
        String before = value("SELECT sealed FROM $.v");
        assertThat(ddl("v")).contains("[HIDDEN]");
        assertSettled(view.apply("a"));
        apply(view.apply("b"));
        assertThat(value("SELECT sealed FROM $.v")).isNotEqualTo(before);

        Models dictionary = model("dictionary", "d", "select id, k from $.src")
                .config("fields", List.of(List.of("id", "UInt64"), List.of("k", "UInt8")))
                .config("primary_key", "id")
                .config("layout", "flat()")
                .config("lifetime", 300);
        apply(dictionary.config("connection_overrides", Map.of("password", "former")));
        assertThat(reason(
                        Outcome.REBUILT,
                        dictionary.config("connection_overrides", Map.of("password", TestServer.SERVER.password()))))
                .contains("definition changed");
        assertThat(value("SELECT dictGet('$.d', 'k', 13)")).isEqualTo("3");
    }

    /** A server that dies while it fills a table leaves that table, with its comment, under a name of its own. */
    @Test
    void aTableThatTheServerLeftHalfBuiltIsDroppedIfItIsTheModels() {
        Models model = table("t", "select id from $.src");
        apply(model);
        sql("RENAME TABLE $.t TO $._tmp_replace_0123abcd_ours");
        sql("CREATE TABLE $._tmp_replace_0123abcd_theirs AS $.src");
        apply(model);
        assertThat(relations()).containsExactly("_tmp_replace_0123abcd_theirs", "t");
    }
}
