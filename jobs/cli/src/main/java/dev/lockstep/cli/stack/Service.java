package dev.lockstep.cli.stack;

import java.util.List;
import java.util.Locale;

/** A part of the embedded stack. Each starts when it is first asked for. */
enum Service {
    CLICKHOUSE,
    DATABRICKS,
    KAFKA,
    FLINK,
    CONSOLE,
    /** The job, which brings Kafka and Flink with it. */
    PIPELINE;

    static final List<Service> WAREHOUSES = List.of(CLICKHOUSE, DATABRICKS);

    /** For a warehouse, its type in a dbt profile too. */
    String folder() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** How events name this warehouse. */
    String target() {
        return folder() + "://embedded";
    }

    static Service warehouse(String type) {
        return valueOf(type.toUpperCase(Locale.ROOT));
    }
}
