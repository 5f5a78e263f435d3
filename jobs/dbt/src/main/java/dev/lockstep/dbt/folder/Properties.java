package dev.lockstep.dbt.folder;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lockstep.dbt.folder.ProjectFile.Found;
import dev.lockstep.dbt.jinja.OutsideSubset;
import dev.lockstep.dbt.jinja.Scope;
import dev.lockstep.dbt.jinja.Template;
import dev.lockstep.dbt.text.Yaml;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a project's YAML files say about its resources. */
final class Properties {
    private static final Set<String> UNREAD = Set.of("tests", "data_tests", "meta", "tags", "config");

    /** One element of a list such as {@code models}. */
    record Entry(Found found, Yaml yaml) {}

    private final List<Entry> files;
    private final Scope scope;

    Properties(List<Found> yamlFiles, Scope scope) {
        this.files = Parallel.map(yamlFiles, found -> new Entry(found, Yaml.read(found.file())));
        this.scope = scope;
    }

    List<Entry> list(String section) {
        List<Entry> entries = new ArrayList<>();
        for (Entry file : files) {
            file.yaml().get(section).elements().forEach(yaml -> entries.add(new Entry(file.found(), yaml)));
        }
        return entries;
    }

    Map<String, Entry> byName(String section) {
        Map<String, Entry> named = new LinkedHashMap<>();
        for (Entry entry : list(section)) {
            String name = text(entry.yaml().get("name"));
            Entry other = named.put(name, entry);
            if (other != null) {
                throw entry.yaml()
                        .error(name + " is also described at " + other.yaml().place() + "; keep one");
            }
            if (entry.yaml().get("versions").isPresent()) {
                throw new OutsideSubset(entry.yaml().get("versions").place(), "a model with versions");
            }
        }
        return named;
    }

    String text(Yaml value) {
        return Template.value(value.text(), value.place(), scope).asText();
    }

    String text(Yaml value, String absent) {
        return value.isPresent() ? text(value) : absent;
    }

    /** A model's description, columns and constraints. {@code names} resolves the parents of foreign keys. */
    ObjectNode of(Yaml model, Scope names) {
        ObjectNode properties = JsonNodeFactory.instance.objectNode();
        properties.put("description", text(model.get("description"), ""));
        properties.set("constraints", constraints(model.get("constraints"), names));
        Map<String, ObjectNode> columns = new LinkedHashMap<>();
        for (Yaml column : model.get("columns").elements()) {
            ObjectNode described = properties.objectNode();
            column.entries().forEach((key, value) -> {
                if (!UNREAD.contains(key)) {
                    described.set(key, key.equals("constraints") ? constraints(value, names) : render(value));
                }
            });
            String name = text(column.get("name"));
            columns.put(name, described.put("name", name).put("description", text(column.get("description"), "")));
        }
        properties.putArray("columns").addAll(columns.values());
        return properties;
    }

    private JsonNode constraints(Yaml list, Scope names) {
        var constraints = JsonNodeFactory.instance.arrayNode();
        for (Yaml constraint : list.elements()) {
            Yaml to = constraint.get("to");
            if (!constraint.get("type").isPresent()) {
                throw constraint.error("a constraint needs a type");
            }
            ObjectNode rendered = (ObjectNode) render(constraint);
            if (to.isPresent() && Template.namesRelation(to.text())) {
                rendered.put("to", Template.relation(to.text(), to.place(), names));
            }
            constraints.add(rendered);
        }
        return constraints;
    }

    JsonNode render(Yaml value) {
        return value.json((text, place) -> Template.value(text, place, scope));
    }
}
