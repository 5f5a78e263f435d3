package dev.lockstep.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Four models over one large source in ten partitions, each beside the bare statements that move the same rows. */
record BigTables(Tools tools, long rows) implements Fixture {
    private static final String COLUMNS = "select id, day, kind, amount from ";
    private static final String SOURCE = COLUMNS + "{{ source('raw', 'events') }}";
    private static final String QUERY = COLUMNS + "raw.events";
    private static final String SHAPE = " ENGINE = MergeTree PARTITION BY day ORDER BY id ";
    private static final String LAST_DAY = " where day = 9";

    private record Work(String name, String model, List<String> bare) {}

    /** The incrementals start with a first fill, which is not timed. */
    private static final List<Work> WORK = List.of(
            new Work("A new table", "copied", List.of("CREATE TABLE bench.copied" + SHAPE + "AS " + QUERY)),
            new Work(
                    "A catch-up",
                    "caught",
                    List.of(
                            "CREATE TABLE bench.caught" + SHAPE + "AS " + QUERY,
                            "CREATE MATERIALIZED VIEW bench.caught_mv TO bench.caught AS " + QUERY)),
            new Work("An append of all rows", "appended", List.of("INSERT INTO bench.appended " + QUERY)),
            new Work(
                    "delete+insert of one partition",
                    "replaced",
                    List.of(
                            "DELETE FROM bench.replaced WHERE id IN (SELECT id FROM raw.events" + LAST_DAY + ")",
                            "INSERT INTO bench.replaced " + QUERY + LAST_DAY)));

    @Override
    public Map<String, String> sources() {
        return Map.of(
                "events",
                "CREATE TABLE raw.events" + SHAPE + "AS SELECT number AS id, toUInt8(intDiv(number * 10, " + rows
                        + ")) AS day, toString(number % 7) AS kind, intHash64(number) % 1000 AS amount FROM numbers("
                        + rows + ")");
    }

    @Override
    public Map<String, String> files() {
        String config = "{{ config(order_by='id', partition_by='day', materialized=%s) }}\n" + SOURCE;
        return Map.of(
                "copied",
                config.formatted("'table'"),
                "caught",
                config.formatted("'materialized_view'"),
                "appended",
                config.formatted("'incremental', incremental_strategy='append'") + "{% if is_incremental() %}{% else %}"
                        + LAST_DAY + "{% endif %}",
                "replaced",
                config.formatted("'incremental', incremental_strategy='delete+insert', unique_key='id'")
                        + "{% if is_incremental() %}" + LAST_DAY + "{% endif %}");
    }

    @Override
    public List<String> relations() {
        return WORK.stream().map(work -> "bench." + work.model()).toList();
    }

    /** A statement's time varies by more than what is being measured, so each figure is the middle one of three. */
    Table run() throws Exception {
        List<List<Double>> bareRounds = new ArrayList<>();
        List<List<Double>> ownRounds = new ArrayList<>();
        List<String> expected = List.of();
        for (int round = 0; round < 3; round++) {
            try (Server server = tools.server(this)) {
                bareRounds.add(timeBare(server));
                expected = server.rows(this);
            }
            try (Contender tool = tools.lockstep(this)) {
                tool.up();
                ownRounds.add(time(tool, expected));
            }
        }
        List<Double> bare = medians(bareRounds);
        List<Double> ours = medians(ownRounds);
        List<Double> theirs = List.of();
        if (tools.dbt().isPresent()) {
            try (Contender tool = tools.contender(tools.dbt().get(), this)) {
                theirs = time(tool, expected);
            }
        }
        Table table = new Table(
                "A source of " + rows + " rows", "Work", "Seconds", "Bare seconds", "Times bare", "dbt's seconds");
        for (int at = 0; at < WORK.size(); at++) {
            table.row(
                    WORK.get(at).name(),
                    ours.get(at),
                    bare.get(at),
                    ours.get(at) / bare.get(at),
                    theirs.isEmpty() ? null : theirs.get(at));
        }
        return table;
    }

    private static List<Double> medians(List<List<Double>> rounds) {
        return IntStream.range(0, WORK.size())
                .mapToObj(at -> rounds.stream()
                        .map(round -> round.get(at))
                        .sorted()
                        .toList()
                        .get(rounds.size() / 2))
                .toList();
    }

    private static List<Double> timeBare(Server server) throws Exception {
        server.send("CREATE DATABASE bench");
        server.send("CREATE TABLE bench.appended" + SHAPE + "AS " + QUERY + LAST_DAY);
        server.send("CREATE TABLE bench.replaced" + SHAPE + "AS " + QUERY);
        List<Double> seconds = new ArrayList<>();
        for (Work work : WORK) {
            server.awaitMerges();
            seconds.add(
                    server.time(() -> server.sendAll(List.of(work), Work::bare)).seconds());
        }
        return seconds;
    }

    private List<Double> time(Contender tool, List<String> expected) throws Exception {
        tool.time("run", "--select", "appended", "replaced");
        List<Double> seconds = new ArrayList<>();
        for (Work work : WORK) {
            tool.server.awaitMerges();
            seconds.add(tool.time("run", "--select", work.model()).seconds());
        }
        tool.server.requireRows(this, expected);
        return seconds;
    }
}
