package dev.lockstep.dbt.manifest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lockstep.dbt.graph.Configs;
import dev.lockstep.dbt.text.TextFile;
import java.util.List;
import java.util.Optional;

/** One of a manifest's nodes or sources, cut down to what Lockstep reads. */
public record Node(String id, ObjectNode json) {
    private static final List<String> KEPT = List.of(("name package_name original_file_path fqn database schema alias"
                    + " identifier source_name version language tags config description columns constraints raw_code"
                    + " compiled_code extra_ctes depends_on test_metadata attached_node index patch_path")
            .split(" "));

    static Node of(String id, ObjectNode json) {
        json.retain(KEPT);
        json.withObjectProperty("config").removeIf(JsonNode::isNull);
        json.withObjectProperty("depends_on").retain("nodes");
        return new Node(id, json);
    }

    /** model, test, operation and so on. */
    public String type() {
        return id.substring(0, Math.max(0, id.indexOf('.')));
    }

    public String packageName() {
        return text("package_name");
    }

    /** Within its package. */
    public String path() {
        return text("original_file_path").replace('\\', '/');
    }

    /** The file that describes it, or empty. */
    String yaml() {
        return text("patch_path").replaceFirst(".*://", "").replace('\\', '/');
    }

    public List<String> fqn() {
        return Configs.strings(json.path("fqn"));
    }

    String name() {
        return text("name") + (json.hasNonNull("version") ? ".v" + text("version") : "");
    }

    ObjectNode config() {
        return json.withObjectProperty("config");
    }

    String materialized() {
        return config().path("materialized").asText("");
    }

    List<String> parents() {
        return Configs.strings(json.path("depends_on").path("nodes"));
    }

    String raw() {
        return TextFile.clean(text("raw_code"));
    }

    /** Empty when dbt did not compile this node. */
    Optional<String> compiled() {
        return Optional.ofNullable(json.path("compiled_code").textValue()).map(TextFile::clean);
    }

    String text(String key) {
        return json.path(key).asText("");
    }
}
