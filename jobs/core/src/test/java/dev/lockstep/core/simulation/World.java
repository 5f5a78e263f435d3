package dev.lockstep.core.simulation;

import dev.lockstep.core.warehouse.Profile;
import dev.lockstep.core.warehouse.Targets;
import dev.lockstep.core.warehouse.Warehouse;
import dev.lockstep.events.LogRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;

/** What outlives a job: the topics, the warehouse and the clock. */
final class World implements Targets {
    static final String TARGET = "toy://memory";

    final List<Sent> inputs = new ArrayList<>();
    final List<LogRecord> log = new ArrayList<>();
    final Set<String> published = new HashSet<>();
    final ToyWarehouse warehouse;

    /** The chance that a record reaches the log twice. */
    double repeats;

    private Instant now = Instant.parse("2030-01-01T00:00:00Z");

    World(Random random) {
        warehouse = new ToyWarehouse(random);
    }

    record Sent(boolean hint, byte[] value) {}

    Instant now() {
        return now;
    }

    void pass(Duration time) {
        now = now.plus(time);
    }

    void send(byte[] request) {
        inputs.add(new Sent(false, request));
    }

    @Override
    public Optional<Profile> find(String target) {
        return Optional.of(ToyWarehouse.PROFILE).filter(profile -> target.equals(TARGET));
    }

    @Override
    public Warehouse warehouse(String target) {
        return warehouse;
    }
}
