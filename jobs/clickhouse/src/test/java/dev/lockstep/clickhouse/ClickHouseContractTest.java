package dev.lockstep.clickhouse;

import dev.lockstep.core.testing.WarehouseContract;
import dev.lockstep.core.warehouse.Profile;

class ClickHouseContractTest extends WarehouseContract {
    @Override
    protected Profile profile() {
        return TestServer.PROFILE;
    }

    @Override
    protected String newSchema() {
        return TestServer.newSchema();
    }

    @Override
    protected String numbers(int rows) {
        return "select number as id from numbers(" + rows + ")";
    }

    @Override
    protected String failing() {
        return "select number + throwIf(number = 2) as id from numbers(3)";
    }
}
