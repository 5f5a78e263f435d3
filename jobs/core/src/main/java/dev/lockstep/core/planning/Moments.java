package dev.lockstep.core.planning;

import dev.lockstep.core.model.Swap;
import dev.lockstep.core.warehouse.Catalog;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.ObservedRelation;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Keeps dbt's {@code run_started_at} and {@code invocation_id} from making a new definition at each compile. */
public final class Moments {
    private Moments() {}

    /** A text of the model as its hash should see it. Where the warehouse keeps the query, the values do count. */
    public static String steady(ModelDefinition model, String text) {
        return model.getMoments().isEmpty() || keepsQuery(model) ? text : new Swap(model.getMoments()).apply(text);
    }

    /**
     * The model with the values that its relation has, where the warehouse keeps the query. They are found by their
     * shape, which is safe: a wrong one only makes the model differ from the relation.
     */
    static Optional<ModelDefinition> asStored(ModelDefinition model, Catalog catalog) {
        if (model.getMoments().isEmpty() || !keepsQuery(model)) {
            return Optional.empty();
        }
        String sql = model.getSql();
        String stored = Stream.concat(
                        catalog.relation(model.getRelation()).stream(),
                        catalog.linkedTo(model.getRelation()).stream().filter(linked -> isCompanion(linked, model)))
                .flatMap(relation -> new TreeMap<>(relation.getAttributes()).values().stream())
                .collect(Collectors.joining(" "));
        Map<String, String> former = new HashMap<>();
        model.getMoments().keySet().stream()
                .filter(sql::contains)
                .sorted(Comparator.comparingInt((String moment) -> sql.indexOf(moment))
                        .thenComparing(moment -> moment))
                .forEach(moment -> shapeOf(moment)
                        .matcher(stored)
                        .results()
                        .map(found -> found.group())
                        .filter(value -> !sql.contains(value) && !former.containsValue(value))
                        .findFirst()
                        .ifPresent(value -> former.put(moment, value)));
        return former.isEmpty()
                ? Optional.empty()
                : Optional.of(ModelDefinition.newBuilder(model)
                        .setSql(new Swap(former).apply(sql))
                        .build());
    }

    private static boolean isCompanion(ObservedRelation relation, ModelDefinition model) {
        return relation.getMark() == null || relation.getMark().getModel().equals(model.getRelation());
    }

    private static Pattern shapeOf(String moment) {
        return Pattern.compile(moment.chars()
                .mapToObj(each ->
                        Character.digit(each, 16) >= 0 ? "\\p{XDigit}" : Pattern.quote(Character.toString(each)))
                .collect(Collectors.joining("", "(?<!\\d)", "(?![\\d.])")));
    }

    private static boolean keepsQuery(ModelDefinition model) {
        return !model.getMaterialized().equals("table")
                && !model.getMaterialized().equals("incremental");
    }
}
