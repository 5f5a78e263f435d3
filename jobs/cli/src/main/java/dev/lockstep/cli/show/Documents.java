package dev.lockstep.cli.show;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lockstep.core.model.Names;
import dev.lockstep.events.Change;
import dev.lockstep.events.DeploymentResult;
import dev.lockstep.events.Drift;
import dev.lockstep.events.ModelResult;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.Requester;
import dev.lockstep.history.Words;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The parts of what {@code --json} prints. Scripts depend on these names. */
public final class Documents {
    private Documents() {}

    public static ObjectNode object() {
        return JsonNodeFactory.instance.objectNode();
    }

    /** For a plan, {@code id} is null. */
    public static ObjectNode deployment(
            @Nullable String id, String target, Collection<ModelResult> models, DeploymentResult result) {
        ObjectNode document = object().put("deployment", id)
                .put("target", target)
                .put("outcome", Words.of(result.getOutcome()))
                .put("message", result.getMessage());
        ArrayNode entries = document.putArray("models");
        models.forEach(model -> entries.add(of(model)));
        document.set(
                "orphans", texts(result.getOrphans().stream().map(Names::of).toList()));
        return document;
    }

    public static ObjectNode of(ModelResult result) {
        ObjectNode model = model(result.getModel(), result.getRelation())
                .put("outcome", Words.of(result.getOutcome()))
                .put("reason", result.getReason())
                .put("changeset", result.getChangeset())
                .put("severity", Words.of(result.getSeverity()));
        model.set("changes", of(result.getChanges()));
        ArrayNode statements = model.putArray("statements");
        result.getStatements().forEach(sql -> statements.addObject().put("sql", sql));
        return model.set("notes", texts(result.getNotes()));
    }

    public static ObjectNode of(Drift drift) {
        return model(drift.getModel(), drift.getRelation())
                .put("drifted", drift.getDrifted())
                .put("reason", drift.getReason())
                .set("changes", of(drift.getChanges()));
    }

    public static ObjectNode of(Requester requester) {
        return object().put("user", requester.getUser())
                .put("gitCommit", requester.getGitCommit())
                .put("ciJob", requester.getCiJob());
    }

    public static ArrayNode of(List<Change> changes) {
        ArrayNode entries = JsonNodeFactory.instance.arrayNode();
        changes.forEach(change -> entries.addObject()
                .put("kind", change.getKind())
                .put("subject", change.getSubject())
                .put("before", change.getBefore())
                .put("after", change.getAfter()));
        return entries;
    }

    public static ObjectNode model(String name, RelationName relation) {
        return object().put("name", name).put("relation", Names.of(relation));
    }

    public static ArrayNode texts(List<? extends @Nullable String> texts) {
        ArrayNode array = JsonNodeFactory.instance.arrayNode();
        texts.forEach(array::add);
        return array;
    }
}
