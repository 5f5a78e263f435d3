package dev.lockstep.databricks.traits;

import static dev.lockstep.databricks.sql.Sql.SQL;

import dev.lockstep.databricks.sql.Sql;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** A table property. */
public record Property(String key, String value) implements Trait {
    /** Where Delta keeps each CHECK, under its name. */
    public static final String CHECKS = "delta.constraints.";

    /** The start of Lockstep's own keys. */
    public static final String RESERVED = "lockstep.";

    public static final String COLUMN_MAPPING = "delta.columnMapping.mode";

    private static final Pattern INTERNAL = Pattern.compile("""
            lockstep\\..*|transient_lastDdlTime|clusteringColumns|clusterByAuto|ucTableId|io\\.unitycatalog\\..*\
            |(databricks|spark)\\.internal\\..*|spark\\.sql\\.(sources\\..*|statistics\\..*|create\\.version|partitionProvider)\
            |view\\.(catalogAndNamespace\\..*|query\\.out\\..*|referredTemp.*|sqlConfig\\..*|schemaMode|default\\.database)\
            |delta\\.(last.*|columnMapping\\.maxColumnId|rowTracking\\.materialized.*|inCommitTimestampEnablement.*)""", Pattern.CASE_INSENSITIVE);

    /** Whether the server or Lockstep keeps the key for itself. Some such values change with every write. */
    public static boolean internal(String key) {
        return INTERNAL.matcher(key).matches();
    }

    public static String set(Target target, Map<String, String> values) {
        return target.alter() + " SET TBLPROPERTIES " + SQL.pairs(values);
    }

    /** True for a part of the table's protocol, which only ever grows and outlives a replace. */
    public boolean protocol() {
        return subject().startsWith("delta.feature.") || subject().matches("delta\\.min(reader|writer)version");
    }

    /** Turning column mapping off would rewrite every file. */
    public boolean removable() {
        return !protocol() && !key.equalsIgnoreCase(COLUMN_MAPPING);
    }

    @Override
    public String kind() {
        return "property";
    }

    /** Delta corrects the case of its own keys. */
    @Override
    public String subject() {
        return Sql.fold(key).startsWith("delta.") ? Sql.fold(key) : key;
    }

    @Override
    public String show() {
        return value;
    }

    @Override
    public List<String> columns() {
        return List.of();
    }

    @Override
    public boolean satisfiedBy(Trait actual) {
        String found = actual.show();
        if (protocol()) {
            // The versions are single digits, and a table may need a higher one than was asked for.
            return subject().startsWith("delta.feature.") || found.compareTo(value) >= 0;
        }
        // dbt writes a YAML boolean as Python prints it.
        return value.matches("(?i)true|false") ? value.equalsIgnoreCase(found) : value.equals(found);
    }

    @Override
    public String add(Target target) {
        return set(target, Map.of(key, value));
    }

    @Override
    public String remove(Target target) {
        return target.alter() + " UNSET TBLPROPERTIES IF EXISTS " + SQL.literals(List.of(key));
    }
}
