package dev.lockstep.dbt.folder;

import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lockstep.core.model.BadInput;
import dev.lockstep.dbt.folder.FolderReader.Draft;
import dev.lockstep.dbt.graph.Catalogue;
import dev.lockstep.dbt.graph.Ephemerals;
import dev.lockstep.dbt.graph.HookList;
import dev.lockstep.dbt.graph.Model;
import dev.lockstep.dbt.graph.Model.Code;
import dev.lockstep.dbt.graph.Model.State;
import dev.lockstep.dbt.graph.Overrides;
import dev.lockstep.dbt.graph.Rendering;
import dev.lockstep.dbt.graph.Resource;
import dev.lockstep.dbt.jinja.Scope;
import dev.lockstep.dbt.jinja.Template.Form;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** Both forms of a model, and so its parents. */
record RenderedModel(Draft draft, Resource resource, Rendering full, Rendering incremental, State state) {
    static RenderedModel of(Draft draft, Catalogue catalogue, Scope scope) {
        try {
            return render(draft, catalogue, scope, State.READY);
        } catch (BadInput e) {
            if (draft.resource().ephemeral()) {
                throw e;
            }
            // As in dbt, a variable without a value matters only if its model is selected. Other faults come again.
            Scope lenient = scope.withVars(
                    (name, place) -> scope.vars().find(name, place).or(() -> Optional.of(IntNode.valueOf(0))));
            State invalid = new State(State.Kind.INVALID, String.valueOf(e.getMessage()));
            try {
                return render(draft, catalogue, lenient, invalid);
            } catch (BadInput again) {
                e.addSuppressed(again);
                throw e;
            }
        }
    }

    private static RenderedModel render(Draft draft, Catalogue catalogue, Scope scope, State state) {
        Resource resource = draft.resource();
        HookList hooks = HookList.of(draft.config().values());
        Rendering full = Rendering.of(resource, draft.template(), hooks, Form.FULL, catalogue, scope);
        Rendering incremental = resource.incremental()
                ? Rendering.of(resource, draft.template(), hooks, Form.INCREMENTAL, catalogue, scope)
                : full;
        Map<String, Integer> parents = new LinkedHashMap<>(full.parents());
        incremental.parents().forEach(parents::putIfAbsent);
        return new RenderedModel(draft, resource.withParents(parents), full, incremental, state);
    }

    Model finish(Ephemerals ephemerals, ObjectNode properties, Overrides overrides) {
        Code code = full.inlined(ephemerals);
        return new Model(
                resource.id(),
                draft.config().values(),
                properties,
                code,
                resource.incremental() ? incremental.inlined(ephemerals) : code,
                overrides.invalid(resource).orElse(state),
                Map.of());
    }
}
