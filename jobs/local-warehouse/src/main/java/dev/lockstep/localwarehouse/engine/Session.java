package dev.lockstep.localwarehouse.engine;

import dev.lockstep.localwarehouse.catalog.Body;
import dev.lockstep.localwarehouse.catalog.Catalog;
import dev.lockstep.localwarehouse.catalog.Relation;
import dev.lockstep.localwarehouse.sql.Name;
import dev.lockstep.localwarehouse.sql.SqlError;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** What a connection keeps between statements. */
public final class Session {
    /** The only settings that a SQL warehouse has. */
    private static final Map<String, String> DEFAULTS = Map.of(
            "ANSI_MODE", "true",
            "LEGACY_TIME_PARSER_POLICY", "EXCEPTION",
            "MAX_FILE_PARTITION_BYTES", "128m",
            "STATEMENT_TIMEOUT", "172800",
            "TIMEZONE", "UTC",
            "USE_CACHED_RESULT", "true",
            "QUERY_TAGS", "");

    public final Map<String, Relation> temporaryViews = new ConcurrentHashMap<>();
    public volatile String catalog = Catalog.DEFAULT_CATALOG;
    public volatile String schema = Catalog.DEFAULT_SCHEMA;
    /** Set once the connection has variables, which live in Spark and must not be shared. */
    volatile @Nullable SparkSession ownSpark;

    private final Map<String, String> settings = new ConcurrentHashMap<>(DEFAULTS);

    public Name resolve(List<String> parts) {
        return Name.of(parts, catalog, schema);
    }

    public Body body(String text) {
        return new Body(text, catalog, schema);
    }

    public String get(String setting) {
        return settings.getOrDefault(known(setting), "");
    }

    public void set(String setting, String value) {
        settings.put(known(setting), value);
    }

    public void reset(String setting) {
        set(setting, DEFAULTS.getOrDefault(known(setting), ""));
    }

    public void reset() {
        settings.putAll(DEFAULTS);
    }

    /** The settings that change what a query means, under Spark's names. */
    Map<String, String> sparkSettings() {
        return Map.of(
                "spark.sql.ansi.enabled", get("ANSI_MODE"),
                "spark.sql.legacy.timeParserPolicy", get("LEGACY_TIME_PARSER_POLICY"),
                "spark.sql.session.timeZone", get("TIMEZONE"));
    }

    private static String known(String setting) {
        String name = setting.toUpperCase(Locale.ROOT);
        if (!DEFAULTS.containsKey(name)) {
            throw new SqlError("CONFIG_NOT_AVAILABLE", "42K0I", "Configuration " + setting + " is not available.");
        }
        return name;
    }
}
