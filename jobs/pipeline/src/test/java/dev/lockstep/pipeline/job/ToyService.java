package dev.lockstep.pipeline.job;

import dev.lockstep.core.simulation.ToyWarehouse;
import dev.lockstep.core.warehouse.Planner;
import dev.lockstep.core.warehouse.Profile;
import dev.lockstep.core.warehouse.Session;
import dev.lockstep.core.warehouse.Warehouse;
import java.util.Random;

/** Lets a job in this JVM find the warehouse in memory, whose statements a test can count and hold up. */
public final class ToyService implements Warehouse {
    static final String TARGET = "toy://memory";
    static volatile ToyWarehouse warehouse = new ToyWarehouse(new Random(1));

    @Override
    public String type() {
        return warehouse.type();
    }

    @Override
    public String address(Profile profile) {
        return warehouse.address(profile);
    }

    @Override
    public Planner planner() {
        return warehouse.planner();
    }

    @Override
    public Session open(Profile profile) {
        return warehouse;
    }
}
