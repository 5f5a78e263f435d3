package dev.lockstep.databricks.catalog;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lockstep.core.model.Marks;
import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.databricks.sql.Sql;
import dev.lockstep.databricks.traits.Check;
import dev.lockstep.databricks.traits.Clustering;
import dev.lockstep.databricks.traits.Comment;
import dev.lockstep.databricks.traits.NotNull;
import dev.lockstep.databricks.traits.Policy;
import dev.lockstep.databricks.traits.Property;
import dev.lockstep.databricks.traits.Trait;
import dev.lockstep.events.Mark;
import dev.lockstep.events.ObservedColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The answer to DESCRIBE TABLE EXTENDED ... AS JSON, the one place that shows a relation's properties. */
final class Description {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final JsonNode json;
    private final UnaryOperator<String> hide;

    /** {@code hide} takes secrets out of free text. */
    Description(String text, UnaryOperator<String> hide) throws WarehouseException {
        this.hide = hide;
        try {
            json = JSON.readTree(text);
        } catch (JsonProcessingException e) {
            throw new WarehouseException(
                    WarehouseException.Kind.REJECTED, "DESCRIBE AS JSON gave something else than JSON");
        }
    }

    Optional<Mark> mark() {
        return Marks.parse(properties().path(Memory.PROPERTY).asText());
    }

    String provider() {
        return Sql.fold(json.path("provider").asText("delta"));
    }

    String location() {
        return hide.apply(json.path("location").asText().replaceAll("/+$", ""));
    }

    /** What the relation adds to the type of text that has no collation of its own. */
    String defaultCollation() {
        return collate(json);
    }

    String query() {
        return hide.apply(
                json.path("view_original_text").asText(json.path("view_text").asText()));
    }

    String partitioning() {
        return texts(json.path("partition_columns")).map(Sql::fold).collect(joining(", "));
    }

    List<ObservedColumn> columns() {
        return json.path("columns")
                .valueStream()
                .map(column -> ObservedColumn.newBuilder()
                        .setName(column.path("name").asText())
                        .setType(type(column.path("type")))
                        .build())
                .toList();
    }

    List<Trait> traits(boolean view) {
        List<Trait> traits = new ArrayList<>();
        comment("", json).ifPresent(traits::add);
        for (JsonNode column : json.path("columns")) {
            String name = Sql.fold(column.path("name").asText());
            comment(name, column).ifPresent(traits::add);
            if (!view && !column.path("nullable").asBoolean(true)) {
                traits.add(new NotNull(name));
            }
        }
        properties().forEachEntry((key, value) -> {
            String text = hide.apply(value.asText());
            if (key.startsWith(Property.CHECKS)) {
                traits.add(new Check(key.substring(Property.CHECKS.length()), text));
            } else if (!Property.internal(key)) {
                traits.add(new Property(key, text));
            }
        });
        for (JsonNode mask : json.path("column_masks")) {
            traits.add(policy(Sql.fold(mask.path("column_name").asText()), mask, "using_column_names"));
        }
        if (json.hasNonNull("row_filter")) {
            traits.add(policy("", json.path("row_filter"), "column_names"));
        }
        List<String> keys = texts(json.path("clustering_columns")).toList();
        boolean automatic = properties().path("clusterByAuto").asBoolean();
        if (automatic || !keys.isEmpty()) {
            traits.add(Clustering.by(automatic ? List.of() : keys));
        }
        return traits;
    }

    private JsonNode properties() {
        return json.path("table_properties");
    }

    private Optional<Trait> comment(String column, JsonNode owner) {
        return Optional.of(owner.path("comment").asText(""))
                .filter(text -> !text.isEmpty())
                .map(text -> new Comment(column, hide.apply(text)));
    }

    private Policy policy(String column, JsonNode policy, String arguments) {
        return new Policy(
                column,
                Stream.of("catalog_name", "schema_name", "function_name")
                        .map(part ->
                                Sql.fold(policy.path("function_name").path(part).asText()))
                        .toList(),
                texts(policy.path(arguments)).map(hide).map(Policy::argument).toList());
    }

    private static Stream<String> texts(JsonNode array) {
        return array.valueStream().map(JsonNode::asText);
    }

    /** The type as DESCRIBE QUERY would spell it. */
    private static String type(JsonNode type) {
        String name = Sql.fold(type.path("name").asText());
        return switch (name) {
            case "timestamp_ltz" -> "timestamp";
            case "decimal" ->
                "decimal(%d,%d)"
                        .formatted(
                                type.path("precision").asInt(),
                                type.path("scale").asInt());
            case "string" -> name + collate(type);
            case "char", "varchar" ->
                "%s(%d)%s".formatted(name, type.path("length").asInt(), collate(type));
            case "array" -> "array<%s>".formatted(type(type.path("element_type")));
            case "map" -> "map<%s,%s>".formatted(type(type.path("key_type")), type(type.path("value_type")));
            case "struct" ->
                type.path("fields")
                        .valueStream()
                        .map(field -> field.path("name").asText() + ":" + type(field.path("type")))
                        .collect(joining(",", "struct<", ">"));
            case "interval" ->
                Stream.of("start_unit", "end_unit")
                        .map(unit -> Sql.fold(type.path(unit).asText()))
                        .distinct()
                        .collect(joining(" to ", "interval ", ""))
                        .strip();
            default -> name;
        };
    }

    private static String collate(JsonNode owner) {
        String collation = owner.path("collation").asText("").replaceFirst("(?i)^system\\.builtin\\.", "");
        return collation.isEmpty() || collation.equalsIgnoreCase("UTF8_BINARY") ? "" : " collate " + collation;
    }
}
