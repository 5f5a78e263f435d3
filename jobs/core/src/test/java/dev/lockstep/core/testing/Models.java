package dev.lockstep.core.testing;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.RelationName;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Builds models for tests: {@code Models.table("shop.orders", "select 1 as id").config("order_by", "id").build()}. */
public final class Models {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final ModelDefinition.Builder model = ModelDefinition.newBuilder();
    private final Map<String, String> config = new TreeMap<>();

    private Models() {}

    /** The relation is {@code schema.name} or {@code catalog.schema.name}, and the model has its name. */
    public static Models of(String materialized, String relation, String sql) {
        Models models = new Models();
        RelationName name = relation(relation);
        models.model
                .setName(name.getName())
                .setRelation(name)
                .setMaterialized(materialized)
                .setSql(sql);
        return models;
    }

    public static Models view(String relation, String sql) {
        return of("view", relation, sql);
    }

    public static Models table(String relation, String sql) {
        return of("table", relation, sql);
    }

    public static RelationName relation(String dotted) {
        String[] parts = dotted.split("\\.");
        return parts.length == 2
                ? new RelationName("", parts[0], parts[1])
                : new RelationName(parts[0], parts[1], parts[2]);
    }

    public static String json(Object value) {
        return JSON.valueToTree(value).toString();
    }

    public Models parents(String... relations) {
        model.setParents(Arrays.stream(relations).map(Models::relation).toList());
        return this;
    }

    /** Takes a text, number, boolean, list or map. */
    public Models config(String key, Object value) {
        config.put(key, json(value));
        return this;
    }

    /** Sets any other field. */
    public Models with(Consumer<ModelDefinition.Builder> edit) {
        edit.accept(model);
        return this;
    }

    public ModelDefinition build() {
        return model.setConfig(new TreeMap<>(config)).build();
    }
}
