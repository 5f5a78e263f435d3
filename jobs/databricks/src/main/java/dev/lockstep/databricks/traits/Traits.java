package dev.lockstep.databricks.traits;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lockstep.core.model.BadInput;
import dev.lockstep.events.RelationName;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.List;

/** Lists of traits, and the JSON in which observations and marks keep them. */
public final class Traits {
    private static final ObjectMapper JSON = new ObjectMapper();

    static {
        JSON.registerSubtypes(Trait.class.getPermittedSubclasses());
        JSON.registerSubtypes(Constraint.class.getPermittedSubclasses());
        JSON.configOverride(RelationName.class)
                .setVisibility(JsonAutoDetect.Value.noOverrides()
                        .withGetterVisibility(Visibility.NONE)
                        .withFieldVisibility(Visibility.ANY));
    }

    private Traits() {}

    public static <T> List<T> only(Class<T> type, Collection<? extends Trait> traits) {
        return traits.stream().filter(type::isInstance).map(type::cast).toList();
    }

    /** Whether the trait may be what keeps values from readers. Policies on a catalog or schema find columns by tag. */
    public static boolean protects(Trait trait) {
        return trait instanceof Policy
                || (trait instanceof Tag tag && !tag.column().isEmpty());
    }

    public static <T> String write(Class<T> type, List<? extends T> values) {
        try {
            return JSON.writerFor(JSON.getTypeFactory().constructCollectionType(List.class, type))
                    .writeValueAsString(values);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static <T> List<T> read(Class<T> type, String json, String owner) {
        try {
            return JSON.readerForListOf(type).readValue(json);
        } catch (JsonProcessingException e) {
            throw new BadInput(owner + " has a damaged mark; unset its property lockstep.mark to adopt it afresh", e);
        }
    }
}
