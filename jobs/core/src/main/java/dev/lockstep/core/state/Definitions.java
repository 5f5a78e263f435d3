package dev.lockstep.core.state;

import dev.lockstep.events.AdmittedModel;
import dev.lockstep.events.ModelDefined;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.RelationName;
import dev.lockstep.state.Requested;
import dev.lockstep.state.StoredDefinition;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Definitions by hash, each kept while anything refers to it. */
public final class Definitions {
    private final Tables.Table<String, StoredDefinition> stored;
    private final Tables.Table<RelationName, Requested> requested;
    private final Map<String, Integer> references = new HashMap<>();

    Definitions(Tables tables) {
        stored = tables.of(StoredDefinition.class, StoredDefinition::getHash);
        requested = tables.of(
                Requested.class,
                Requested::getRelation,
                entry -> retain(entry.getDefinition()),
                entry -> release(entry.getDefinition()));
    }

    public Optional<ModelDefinition> get(String hash) {
        return stored.get(hash).map(StoredDefinition::getModel);
    }

    void define(ModelDefined defined) {
        stored.put(new StoredDefinition(defined.getHash(), defined.getModel(), true));
    }

    void request(String target, AdmittedModel model) {
        requested.put(new Requested(target, model.getRelation(), model.getDefinition()));
        stored.get(model.getDefinition())
                .filter(StoredDefinition::getAwaited)
                .ifPresent(entry -> stored.put(new StoredDefinition(entry.getHash(), entry.getModel(), false)));
    }

    void retain(String hash) {
        references.merge(hash, 1, Integer::sum);
    }

    void release(String hash) {
        if (references.computeIfPresent(hash, (key, count) -> count == 1 ? null : count - 1) == null
                && stored.get(hash).filter(StoredDefinition::getAwaited).isEmpty()) {
            stored.remove(hash);
        }
    }
}
