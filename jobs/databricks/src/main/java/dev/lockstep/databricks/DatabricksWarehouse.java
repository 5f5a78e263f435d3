package dev.lockstep.databricks;

import dev.lockstep.core.sql.Lexer;
import dev.lockstep.core.warehouse.Planner;
import dev.lockstep.core.warehouse.Profile;
import dev.lockstep.core.warehouse.Session;
import dev.lockstep.core.warehouse.Warehouse;
import dev.lockstep.databricks.plan.DatabricksPlanner;
import dev.lockstep.databricks.session.DatabricksSession;
import dev.lockstep.databricks.session.Workspace;
import dev.lockstep.databricks.sql.Syntax;

/** A Databricks SQL warehouse with Unity Catalog. */
public final class DatabricksWarehouse implements Warehouse {
    @Override
    public String type() {
        return "databricks";
    }

    @Override
    public String address(Profile profile) {
        return new Workspace(profile).address();
    }

    @Override
    public Lexer lexer() {
        return Syntax.LEXER;
    }

    @Override
    public Planner planner() {
        return new DatabricksPlanner();
    }

    @Override
    public Session open(Profile profile) {
        return new DatabricksSession(profile);
    }
}
