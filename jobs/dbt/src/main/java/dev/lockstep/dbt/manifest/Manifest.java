package dev.lockstep.dbt.manifest;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lockstep.core.model.Limits;
import dev.lockstep.dbt.graph.Overrides;
import dev.lockstep.dbt.profile.Adapter;
import java.io.IOException;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** A {@code manifest.json}, read as a stream: one node is whole in memory at a time, and most of the file never. */
public final class Manifest {
    private static final Pattern VARIABLE = Pattern.compile("env_var\\s*\\(\\s*\\\\?['\"](\\w+)");

    /** A project's {@code dispatch}, which a manifest does not show, can put these of a package in the place of dbt's. */
    private static final Pattern DISPATCHED =
            Pattern.compile("[a-z]+__(generate_schema_name|get_where_subquery|test_\\w+)");

    private final Header header;
    private final String project;
    private final Compilation compilation;
    private final Map<String, Node> nodes = new LinkedHashMap<>();
    private final Macros macros = new Macros();
    private final Set<String> ownMacros = new HashSet<>();
    private final Set<String> otherMacros = new HashSet<>();
    private final Set<String> variables = new HashSet<>();
    private int models;

    public Manifest(Header header) {
        this.header = header;
        this.project = header.project();
        this.compilation = header.compilation();
        JsonFile.read(header.file(), Header.JSON, (section, parser) -> {
            switch (section) {
                case "nodes", "sources", "functions" -> JsonFile.members(parser, this::node);
                case "macros" -> JsonFile.members(parser, (id, at) -> macro(JsonFile.tree(at)));
                default -> {}
            }
            return true;
        });
    }

    private boolean node(String id, JsonParser parser) throws IOException {
        if (!(JsonFile.tree(parser) instanceof ObjectNode json)
                || !id.contains(".")
                || json.path("fqn").size() < 2
                || json.path("config").isValueNode()
                || json.path("depends_on").isValueNode()) {
            throw header.place().error("the node " + id + " is not as dbt writes it; compile again");
        }
        findVariables(json.path("raw_code").asText(""));
        findVariables(json.path("unrendered_config").toString() + json.path("config"));
        Node node = Node.of(id, json);
        if (node.config().path("enabled").asBoolean(true)) {
            nodes.put(id, node);
        }
        if (node.type().equals("model") && ++models > Limits.MODELS) {
            throw header.place().error("has more models than the limit of " + Limits.MODELS + "; split the project");
        }
        return true;
    }

    private boolean macro(JsonNode macro) {
        String name = macro.path("name").asText();
        String owner = macro.path("package_name").asText();
        String text = macro.path("macro_sql").asText("");
        macros.add(name, owner, text);
        findVariables(text);
        if (owner.equals(project) && !macro.path("original_file_path").asText().endsWith(SecondPass.MACRO_FILE)) {
            ownMacros.add(name.replace(SecondPass.RENAMED, ""));
        } else if (!Macros.SHIPPED.contains(owner) && DISPATCHED.matcher(name).matches()) {
            ownMacros.add(name);
        } else {
            otherMacros.add(name);
        }
        return true;
    }

    private void findVariables(String text) {
        if (text.contains("env_var")) {
            VARIABLE.matcher(text).results().forEach(match -> variables.add(match.group(1)));
        }
    }

    Header header() {
        return header;
    }

    Compilation compilation() {
        return compilation;
    }

    String project() {
        return project;
    }

    Collection<Node> all() {
        return nodes.values();
    }

    List<Node> ofType(String type) {
        return nodes.values().stream().filter(node -> node.type().equals(type)).toList();
    }

    Optional<Node> find(String id) {
        return Optional.ofNullable(nodes.get(id));
    }

    Macros macros() {
        return macros;
    }

    Overrides overrides(Adapter adapter) {
        return new Overrides(adapter, ownMacros, otherMacros);
    }

    /** The environment variables that its code and config name. */
    Set<String> variables() {
        return variables;
    }

    /** A manifest from {@code dbt parse} has the graph, but no SQL. */
    public void checkCompiled() {
        if (models > 0 && all().stream().allMatch(node -> !node.json().hasNonNull("compiled_code"))) {
            throw header.place()
                    .error("holds no compiled SQL, as after `dbt parse`; run `lockstep compile` or `dbt compile`");
        }
    }
}
