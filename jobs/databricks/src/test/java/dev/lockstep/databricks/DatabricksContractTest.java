package dev.lockstep.databricks;

import dev.lockstep.core.testing.WarehouseContract;
import dev.lockstep.core.warehouse.Profile;

class DatabricksContractTest extends WarehouseContract {
    @Override
    protected Profile profile() {
        return Bench.any().profile();
    }

    @Override
    protected String newSchema() {
        return Bench.any().schemaName();
    }

    @Override
    protected String numbers(int rows) {
        return "select id from range(" + rows + ")";
    }

    @Override
    protected String failing() {
        return "select if(id = 1, raise_error('no'), id) as id from range(3)";
    }
}
