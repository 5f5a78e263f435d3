package dev.lockstep.core.warehouse;

import dev.lockstep.core.model.Config;
import dev.lockstep.core.model.Names;
import dev.lockstep.events.RelationName;
import java.time.Duration;
import java.util.Map;

/**
 * One output of a dbt profile, rendered. It holds credentials, so it never goes into an event.
 *
 * @param settings the output's keys, as dbt spells them
 * @param secrets the values that placeholders in events stand for, by name
 */
public record Profile(Config settings, Map<String, String> secrets) {
    public Profile {
        secrets = Map.copyOf(secrets);
    }

    public String type() {
        return settings.required("type");
    }

    public int threads() {
        return settings.number("threads", 1);
    }

    /** True when the profile means the warehouse that Lockstep runs on this machine. */
    public boolean embedded() {
        return settings.text("host").filter("embedded"::equals).isPresent();
    }

    /** False for a relation outside the schemas that {@code allowed_schemas} lists, where the profile has that key. */
    public boolean allows(RelationName relation) {
        return settings.raw("allowed_schemas").isEmpty()
                || settings.list("allowed_schemas").contains(Names.of(Names.schemaOf(relation)));
    }

    /** How often a running job looks for drift; zero for never. */
    public Duration driftInterval(Warehouse warehouse) {
        int seconds = settings.number(
                "drift_interval", (int) warehouse.driftInterval().toSeconds());
        if (seconds < 0) {
            throw settings.invalid("drift_interval", "must be a number of seconds, or 0 for never");
        }
        return Duration.ofSeconds(seconds);
    }

    /** The name by which events know the warehouse: TYPE://ADDRESS. */
    public String target() {
        return type() + "://" + (embedded() ? "embedded" : Warehouse.of(type()).address(this));
    }

    @Override
    public String toString() {
        return "Profile[" + type() + "]";
    }
}
