package dev.lockstep.cli.demo;

import static dev.lockstep.events.Command.APPLY;

import dev.lockstep.core.report.Report;
import dev.lockstep.events.Outcome;
import dev.lockstep.history.Words;
import java.time.Duration;
import java.util.List;

/** The demo on ClickHouse. What it claims, it asks the server, and not only Lockstep's own report. */
public final class ClickHouseStory {
    private static final String WRITES = """
            SELECT count() FROM system.query_log
            WHERE type = 'QueryStart' AND query_kind IN ('Create', 'Alter', 'Drop', 'Rename', 'Insert')
              AND is_initial_query AND user = currentUser()""";
    private static final String IDENTITIES = """
            SELECT name, uuid, metadata_modification_time FROM system.tables
            WHERE database = 'bikes' AND name IN ('stg_rides', 'stg_stations', 'rides_per_day', 'dock_history')
            ORDER BY name""";
    private static final String RIDE = """
            INSERT INTO bikes_raw.rides
            SELECT 1000000 + rand(), 1 + number, toDateTime('2026-06-01 08:00:00', 'UTC'), 600 FROM numbers(3)""";

    private static final Duration PAUSE = Duration.ofMillis(10);

    private final Stage stage;

    public ClickHouseStory(Stage stage) {
        this.stage = stage;
    }

    public void tell() throws Exception {
        firstDeploy();
        noChange();
        oneEdit();
        catchUp();
    }

    private void firstDeploy() throws Exception {
        stage.chapter("A first deploy, through Kafka and Flink");
        stage.setUp();
        Report report = stage.deploy(APPLY);
        stage.check(
                "All 8 models were created",
                report.models().stream()
                        .filter(model -> model.getOutcome() == Outcome.CREATED)
                        .count(),
                8L);
        stage.check(
                "The APPEND view over 40 stations left 40 rows",
                stage.sql("SELECT count() FROM bikes.dock_history"),
                "40");
        stage.check(
                "The table below two refreshable views, in another database, counts all 10,000 rides",
                stage.sql("SELECT sum(rides) FROM bikes_reports.district_ranking"),
                "10000");
    }

    private void noChange() throws Exception {
        stage.chapter("No change, no DDL");
        String before = writes();
        Report report = stage.deploy(APPLY);
        stage.check("Lockstep reports no statement", report.statements(), List.of());
        stage.check("ClickHouse's own query log shows no write", writes(), before);
    }

    private void oneEdit() throws Exception {
        stage.chapter("One edit: leave out rides of under two minutes");
        String identities = stage.sql(IDENTITIES);
        String kept = stage.sql("SELECT count() FROM bikes_raw.rides WHERE seconds >= 120");
        stage.edit("models/marts/station_usage.sql", "group by", "where minutes >= 2\ngroup by");
        Report plan = stage.plan();
        Report report;
        List<String> reads;
        try (Bystander reader = new Bystander(stage, "SELECT sum(rides) FROM bikes.station_usage", PAUSE)) {
            report = stage.deploy(APPLY);
            reads = reader.stop();
        }
        List<String> reached = List.of("district_ranking", "district_shares", "district_totals", "station_usage");
        stage.check(
                "As planned, only that model and the 3 made from its data were touched",
                List.of(Stage.touched(plan), Stage.touched(report), stage.sql(IDENTITIES)),
                List.of(reached, reached, identities));
        stage.check(
                "A reader saw the old rows, then the new, and nothing else in " + Words.count(reads.size(), "read"),
                reads.stream().distinct().toList(),
                List.of("10000", kept));
        stage.check(
                "The change reached the end of the chain",
                stage.sql("SELECT sum(rides) FROM bikes_reports.district_ranking"),
                kept);
    }

    private void catchUp() throws Exception {
        stage.chapter("Exact catch-up: a new materialized view, while rides keep arriving");
        stage.write("models/live/rides_per_station.sql", """
                {{ config(engine='SummingMergeTree', order_by='station_id') }}
                select station_id, count() as rides from {{ source('raw', 'rides') }} group by station_id
                """);
        int inserts;
        try (Bystander writer = new Bystander(stage, RIDE, PAUSE)) {
            stage.deploy(APPLY);
            inserts = writer.stop().size();
        }
        long rides = 10_000 + 3L * inserts;
        stage.check(
                "After " + Words.count(inserts, "live insert") + ", the source holds " + Words.count(rides, "ride"),
                stage.sql("SELECT count() FROM bikes_raw.rides"),
                Long.toString(rides));
        stage.check(
                "The new view counts each of them once, for every station",
                stage.sql("SELECT station_id, sum(rides) FROM bikes.rides_per_station GROUP BY 1 ORDER BY 1"),
                stage.sql("SELECT station_id, count() FROM bikes_raw.rides GROUP BY 1 ORDER BY 1"));
    }

    private String writes() throws Exception {
        stage.sql("SYSTEM FLUSH LOGS");
        String count = stage.sql(WRITES);
        if (count.equals("0")) {
            throw new Stage.FalseClaim("the query log does not show the first deploy's writes");
        }
        return count;
    }
}
