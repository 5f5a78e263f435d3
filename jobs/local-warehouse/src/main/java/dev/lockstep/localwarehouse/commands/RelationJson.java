package dev.lockstep.localwarehouse.commands;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lockstep.localwarehouse.catalog.Key;
import dev.lockstep.localwarehouse.catalog.Policy;
import dev.lockstep.localwarehouse.catalog.Relation;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.util.CollationFactory;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.sql.types.VarcharType;
import org.jspecify.annotations.Nullable;

/** The document of DESCRIBE TABLE EXTENDED AS JSON. What is null or empty is left out. */
final class RelationJson {
    private RelationJson() {}

    static String of(Relation relation, List<Key> keys) {
        ObjectNode json = JsonNodeFactory.instance
                .objectNode()
                .put("table_name", relation.name.name())
                .put("catalog_name", relation.name.catalog())
                .put("schema_name", relation.name.schema())
                .put("type", relation.type.name())
                .put("owner", relation.owner)
                .put(
                        "created_time",
                        Instant.ofEpochMilli(relation.created)
                                .truncatedTo(ChronoUnit.SECONDS)
                                .toString());
        put(json, "namespace", List.of(relation.name.schema()));
        put(json, "comment", relation.comment);
        put(json, "location", relation.location);
        put(json, "partition_columns", relation.partitionBy);
        put(json, "clustering_columns", relation.clusterBy);
        ArrayNode columns = json.putArray("columns");
        relation.columns.forEach(column ->
                put(field(columns, column.name(), column.type(), column.nullable()), "comment", column.comment()));
        relation.shownProperties()
                .forEach((key, value) ->
                        json.withObjectProperty("table_properties").put(key, value));
        if (relation.view == null) {
            json.put("provider", "delta");
        } else {
            String text = relation.view.body().text();
            json.put("view_text", text).put("view_original_text", text);
        }
        if (!keys.isEmpty()) {
            json.put(
                    "table_constraints",
                    keys.stream()
                            .map(key -> "(" + key.name().name() + "," + key.definition() + ")")
                            .collect(Collectors.joining(", ", "[", "]")));
        }
        relation.masks.forEach((column, mask) -> policy(
                json.withArrayProperty("column_masks")
                        .addObject()
                        .put("column_name", relation.column(column).name()),
                mask,
                "using_column_names"));
        if (relation.rowFilter != null) {
            policy(json.putObject("row_filter"), relation.rowFilter, "column_names");
        }
        return json.toString();
    }

    private static void policy(ObjectNode json, Policy policy, String columnsKey) {
        json.putObject("function_name")
                .put("catalog_name", policy.function().catalog())
                .put("schema_name", policy.function().schema())
                .put("function_name", policy.function().name());
        put(json, columnsKey, policy.columns());
    }

    private static ObjectNode field(ArrayNode fields, String name, DataType type, boolean nullable) {
        ObjectNode json = fields.addObject().put("name", name);
        type(json.putObject("type"), type);
        return json.put("nullable", nullable);
    }

    private static void type(ObjectNode json, DataType type) {
        if (type instanceof DecimalType decimal) {
            json.put("name", "decimal").put("precision", decimal.precision()).put("scale", decimal.scale());
        } else if (type instanceof VarcharType text) {
            json.put("name", "varchar").put("length", text.length());
        } else if (type instanceof CharType text) {
            json.put("name", "char").put("length", text.length());
        } else if (type instanceof StringType text) {
            json.put("name", "string")
                    .put("collation", CollationFactory.fetchCollation(text.collationId()).collationName);
        } else if (type instanceof ArrayType array) {
            type(json.put("name", "array").putObject("element_type"), array.elementType());
            json.put("element_nullable", array.containsNull());
        } else if (type instanceof MapType map) {
            type(json.put("name", "map").putObject("key_type"), map.keyType());
            type(json.putObject("value_type"), map.valueType());
            json.put("value_nullable", map.valueContainsNull());
        } else if (type instanceof StructType struct) {
            ArrayNode fields = json.put("name", "struct").putArray("fields");
            for (StructField field : struct.fields()) {
                field(fields, field.name(), field.dataType(), field.nullable());
            }
        } else {
            json.put("name", type instanceof TimestampType ? "timestamp_ltz" : type.simpleString());
        }
    }

    private static void put(ObjectNode json, String key, @Nullable String value) {
        if (value != null) {
            json.put(key, value);
        }
    }

    private static void put(ObjectNode json, String key, List<String> values) {
        values.forEach(value -> json.withArrayProperty(key).add(value));
    }
}
