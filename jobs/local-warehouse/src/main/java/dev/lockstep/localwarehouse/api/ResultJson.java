package dev.lockstep.localwarehouse.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lockstep.localwarehouse.sql.Result;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;
import scala.jdk.javaapi.CollectionConverters;

/** A result in the API's inline JSON_ARRAY form: one chunk, every value a string. */
final class ResultJson {
    private static final JsonNodeFactory JSON = JsonNodeFactory.instance;
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS");

    private ResultJson() {}

    static void write(Result result, ObjectNode answer) {
        int count = result.rows().size();
        ObjectNode manifest = answer.putObject("manifest")
                .put("format", "JSON_ARRAY")
                .put("total_chunk_count", Math.min(count, 1))
                .put("total_row_count", count)
                .put("truncated", false);
        ArrayNode columns = manifest.putObject("schema")
                .put("column_count", result.schema().size())
                .putArray("columns");
        for (StructField field : result.schema().fields()) {
            int position = columns.size();
            columns.addObject()
                    .put("name", field.name())
                    .put("type_text", field.dataType().sql())
                    .put("type_name", typeName(field.dataType()))
                    .put("position", position);
        }
        ArrayNode chunks = manifest.putArray("chunks");
        ObjectNode data = answer.putObject("result");
        if (count == 0) {
            return;
        }
        chunks.add(data.put("chunk_index", 0)
                .put("row_offset", 0)
                .put("row_count", count)
                .deepCopy());
        ArrayNode rows = data.putArray("data_array");
        for (Row row : result.rows()) {
            ArrayNode cells = rows.addArray();
            for (int i = 0; i < row.size(); i++) {
                JsonNode cell = value(row.get(i));
                cells.add(cell.isContainerNode() ? JSON.textNode(cell.toString()) : cell);
            }
        }
    }

    private static String typeName(DataType type) {
        String name = type.typeName().split("[( ]", -1)[0].toUpperCase(Locale.ROOT);
        return switch (name) {
            case "INTEGER" -> "INT";
            case "TIMESTAMP_NTZ" -> "TIMESTAMP";
            case "VARCHAR", "VARIANT" -> "STRING";
            case "VOID" -> "NULL";
            default -> name;
        };
    }

    private static JsonNode value(@Nullable Object value) {
        if (value == null) {
            return JSON.nullNode();
        }
        if (value instanceof scala.collection.Map<?, ?> map) {
            return value(CollectionConverters.asJava(map));
        }
        if (value instanceof scala.collection.Seq<?> items) {
            return value(CollectionConverters.asJava(items));
        }
        if (value instanceof Row struct) {
            ObjectNode json = JSON.objectNode();
            for (String name : struct.schema().fieldNames()) {
                json.set(name, value(struct.getAs(name)));
            }
            return json;
        }
        if (value instanceof Map<?, ?> map) {
            ObjectNode json = JSON.objectNode();
            map.forEach((key, item) -> json.set(value(key).asText(), value(item)));
            return json;
        }
        if (value instanceof List<?> items) {
            ArrayNode json = JSON.arrayNode();
            items.forEach(item -> json.add(value(item)));
            return json;
        }
        return JSON.textNode(text(value));
    }

    private static String text(Object value) {
        if (value instanceof Instant instant) {
            return TIME.format(instant.atOffset(ZoneOffset.UTC)) + "Z";
        }
        if (value instanceof LocalDateTime time) {
            return TIME.format(time);
        }
        if (value instanceof BigDecimal number) {
            return number.toPlainString();
        }
        return value instanceof byte[] bytes ? Base64.getEncoder().encodeToString(bytes) : value.toString();
    }
}
