package dev.lockstep.localwarehouse.catalog;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.lockstep.localwarehouse.sql.Name;
import dev.lockstep.localwarehouse.sql.Quote;
import dev.lockstep.localwarehouse.sql.SqlError;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A table or a view. One that is in the catalog is never changed: a statement edits a {@link #copy} and stores that,
 * so that readers see all of the statement or none of it.
 */
public final class Relation {
    public static final String CHECK_PREFIX = "delta.constraints.";

    /** As information_schema spells it. */
    public enum Type {
        MANAGED,
        EXTERNAL,
        MANAGED_SHALLOW_CLONE,
        VIEW
    }

    /** Without query columns the view follows its query's shape; with them it keeps the shape that it had. */
    public record View(Body body, List<String> queryColumns) {}

    public Name name;
    public String owner;
    public String id = UUID.randomUUID().toString();
    public Type type = Type.MANAGED;
    public long created = System.currentTimeMillis();
    public long altered = created;
    public boolean hollow;

    public List<Column> columns = new ArrayList<>();
    public @Nullable String comment;
    public Map<String, String> properties = new TreeMap<>();
    public List<String> partitionBy = List.of();
    public List<String> clusterBy = List.of();
    public boolean clusterAuto;
    public @Nullable String location;
    public @Nullable View view;

    public Map<String, String> tags = new TreeMap<>();
    /** By the column's name in lower case, like the masks. */
    public Map<String, Map<String, String>> columnTags = new TreeMap<>();

    public Map<String, Policy> masks = new TreeMap<>();
    public @Nullable Policy rowFilter;
    public Set<Grant> grants = new LinkedHashSet<>();

    public List<Commit> history = new ArrayList<>();
    /** Null until the first write. */
    public Commit.@Nullable Rows rows;

    @JsonCreator
    public Relation(@JsonProperty("name") Name name, @JsonProperty("owner") String owner) {
        this.name = name;
        this.owner = owner;
    }

    /** What CREATE OR REPLACE TABLE starts from: identity, history and what Unity Catalog holds, but for keys. */
    public Relation successor() {
        Relation next = new Relation(name, owner);
        next.id = id;
        next.type = type;
        next.created = created;
        next.hollow = hollow;
        next.location = location;
        next.tags.putAll(tags);
        columnTags.forEach((column, values) -> next.columnTags.put(column, new TreeMap<>(values)));
        next.masks.putAll(masks);
        next.rowFilter = rowFilter;
        next.grants.addAll(grants);
        next.history.addAll(history);
        return next;
    }

    public Relation copy() {
        Relation copy = successor();
        copy.altered = altered;
        copy.columns.addAll(columns);
        copy.comment = comment;
        copy.properties.putAll(properties);
        copy.partitionBy = partitionBy;
        copy.clusterBy = clusterBy;
        copy.clusterAuto = clusterAuto;
        copy.view = view;
        copy.rows = rows;
        return copy;
    }

    public Optional<Column> findColumn(String wanted) {
        return columns.stream().filter(column -> column.is(wanted)).findFirst();
    }

    public Column column(String wanted) {
        return findColumn(wanted)
                .orElseThrow(() -> new SqlError(
                        "UNRESOLVED_COLUMN.WITHOUT_SUGGESTION",
                        "42703",
                        "A column with name " + Quote.name(wanted) + " cannot be resolved in " + name.quoted() + "."));
    }

    public List<String> columnNames() {
        return columns.stream().map(Column::name).toList();
    }

    /** The given columns, spelled as the table spells them. */
    public List<String> spelled(List<String> names) {
        return names.stream().map(wanted -> column(wanted).name()).toList();
    }

    public void changeColumn(String wanted, UnaryOperator<Column> change) {
        Column column = column(wanted);
        columns.set(columns.indexOf(column), change.apply(column));
    }

    /** CHECK constraints, as the properties that hold them. */
    public Map<String, String> checks() {
        Map<String, String> checks = new TreeMap<>(properties);
        checks.keySet().removeIf(key -> !key.startsWith(CHECK_PREFIX));
        return checks;
    }

    public boolean hasColumnMapping() {
        return !properties.getOrDefault("delta.columnMapping.mode", "none").equalsIgnoreCase("none");
    }

    public boolean hasTypeWidening() {
        return Boolean.parseBoolean(properties.get("delta.enableTypeWidening"));
    }

    public boolean isClustered() {
        return clusterAuto || !clusterBy.isEmpty();
    }

    /** The declared properties, and those that the server adds. */
    public Map<String, String> shownProperties() {
        Map<String, String> shown = new TreeMap<>();
        if (view == null) {
            shown.put("delta.minReaderVersion", "3");
            shown.put("delta.minWriterVersion", "7");
            shown.put("delta.enableDeletionVectors", "true");
            shown.put("delta.feature.deletionVectors", "supported");
            shown.put("delta.parquet.compression.codec", "zstd");
        }
        if (hasColumnMapping()) {
            shown.put("delta.columnMapping.maxColumnId", String.valueOf(columns.size()));
        }
        if (isClustered()) {
            shown.put("delta.feature.clustering", "supported");
            shown.put(
                    "clusteringColumns",
                    clusterBy.stream().map(key -> "[\"" + key + "\"]").collect(Collectors.joining(",", "[", "]")));
        }
        if (clusterAuto) {
            shown.put("clusterByAuto", "true");
        }
        shown.putAll(properties);
        return shown;
    }

    public void requireTable(String operation) {
        if (view != null) {
            throw new SqlError(
                    "EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE",
                    "42809",
                    "'" + operation + "' expects a table but " + name.quoted() + " is a view.");
        }
    }

    public void requireView(String operation) {
        if (view == null) {
            throw new SqlError(
                    "EXPECT_VIEW_NOT_TABLE.NO_ALTERNATIVE",
                    "42809",
                    "'" + operation + "' expects a view but " + name.quoted() + " is a table.");
        }
    }

    public boolean isProtected() {
        return !masks.isEmpty() || rowFilter != null;
    }

    public void requireChecksAllowed() {
        if (!checks().isEmpty()) {
            requireUnprotected("CHECK_CONSTRAINT");
        }
    }

    /** Refuses a feature that masks and row filters rule out. */
    public void requireUnprotected(String feature) {
        if (isProtected()) {
            String policy = masks.isEmpty() ? "ROW_LEVEL_SECURITY" : "COLUMN_MASKS";
            throw new SqlError(
                    policy + "_FEATURE_NOT_SUPPORTED." + feature,
                    "0A000",
                    feature + " is not supported on " + name.quoted() + " together with a mask or a row filter.");
        }
    }
}
