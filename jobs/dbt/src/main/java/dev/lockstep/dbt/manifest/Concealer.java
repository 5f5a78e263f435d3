package dev.lockstep.dbt.manifest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.lockstep.core.model.Names;
import dev.lockstep.core.model.Secrets;
import dev.lockstep.dbt.graph.Check;
import dev.lockstep.dbt.graph.Model;
import dev.lockstep.dbt.graph.Model.Code;
import dev.lockstep.dbt.graph.Resource;
import dev.lockstep.dbt.profile.Target;
import dev.lockstep.dbt.text.Place;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** dbt writes the values of environment variables into its SQL. This swaps the secret ones for placeholders. */
final class Concealer {
    private static final int DISTINCTIVE = 8;

    private final Secrets secrets;
    private final Secrets named;

    /** A short password may be a common word, so unless it is listed it is sought only if the project {@code names} it. */
    Concealer(Target target, Set<String> names) {
        Map<String, String> values = new HashMap<>(target.profile().secrets());
        Predicate<String> unnamed = name -> !target.listedSecrets().contains(name) && !names.contains(name);
        values.entrySet()
                .removeIf(entry ->
                        unnamed.test(entry.getKey()) && entry.getValue().length() < DISTINCTIVE);
        secrets = new Secrets(values);
        values.keySet().removeIf(unnamed);
        named = new Secrets(values);
    }

    /** Names and tags travel as they are. */
    void checkNames(Resource resource) {
        String names = Names.of(resource.relation()) + " " + resource.tags();
        if (!named.hide(names).equals(names)) {
            throw Place.of(resource.path())
                    .error("the name of its relation, or a tag, holds a secret; use an ordinary variable");
        }
    }

    String hide(String text) {
        return secrets.hide(text);
    }

    Model hide(Model model) {
        return new Model(
                model.id(),
                hide(model.config()),
                hide(model.properties()),
                hide(model.full()),
                hide(model.incremental()),
                model.state(),
                model.moments());
    }

    Check hide(Check check) {
        return new Check(hide(check.name()), check.kind(), check.reads(), hide(check.text()), hide(check.config()));
    }

    private Code hide(Code code) {
        return new Code(
                hide(code.sql()),
                code.preHooks().stream().map(this::hide).toList(),
                code.postHooks().stream().map(this::hide).toList());
    }

    private ObjectNode hide(ObjectNode object) {
        ObjectNode hidden = object.objectNode();
        object.properties().forEach(entry -> hidden.set(entry.getKey(), hideValue(entry.getValue())));
        return hidden;
    }

    private JsonNode hideValue(JsonNode value) {
        if (value instanceof ObjectNode object) {
            return hide(object);
        }
        if (value instanceof ArrayNode array) {
            return array.arrayNode()
                    .addAll(array.valueStream().map(this::hideValue).toList());
        }
        String hidden = hide(value.asText());
        return hidden.equals(value.asText()) ? value : TextNode.valueOf(hidden);
    }
}
