package dev.lockstep.clickhouse;

import dev.lockstep.clickhouse.materialization.ClickHousePlanner;
import dev.lockstep.clickhouse.session.ClickHouseSession;
import dev.lockstep.clickhouse.session.Endpoint;
import dev.lockstep.clickhouse.sql.Code;
import dev.lockstep.core.sql.Lexer;
import dev.lockstep.core.warehouse.Planner;
import dev.lockstep.core.warehouse.Profile;
import dev.lockstep.core.warehouse.Session;
import dev.lockstep.core.warehouse.Warehouse;
import java.time.Duration;

/** ClickHouse, as dbt-clickhouse configures it. */
public final class ClickHouse implements Warehouse {
    @Override
    public String type() {
        return "clickhouse";
    }

    @Override
    public String address(Profile profile) {
        return Endpoint.of(profile).address();
    }

    @Override
    public Lexer lexer() {
        return Code.LEXER;
    }

    @Override
    public Duration driftInterval() {
        return Duration.ofMinutes(5);
    }

    @Override
    public Planner planner() {
        return new ClickHousePlanner();
    }

    @Override
    public Session open(Profile profile) {
        return new ClickHouseSession(Endpoint.of(profile), profile.secrets());
    }
}
