package dev.lockstep.dbt.profile;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.lockstep.core.model.Config;
import dev.lockstep.core.warehouse.Profile;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;

/** The chosen output of a profile: what dbt calls the target. */
public record Target(
        Path file, String profileName, String name, Adapter adapter, Profile profile, Set<String> listedSecrets) {
    /** Like dbt, templates see no credentials. */
    private static final Set<String> VISIBLE = Set.of("type", "host", "port", "user", "http_path", "cluster", "secure");

    public String schema() {
        Config settings = profile.settings();
        return adapter == Adapter.CLICKHOUSE ? settings.text("schema").orElse("default") : settings.required("schema");
    }

    public String catalog() {
        Config settings = profile.settings();
        return adapter == Adapter.CLICKHOUSE
                ? ""
                : settings.text("catalog").or(() -> settings.text("database")).orElse("hive_metastore");
    }

    /** The schema, after its catalog where there is one. */
    public String qualifiedSchema() {
        return (catalog().isEmpty() ? "" : catalog() + ".") + schema();
    }

    /** The value of {@code target.KEY}. */
    public Optional<JsonNode> attribute(String key) {
        return switch (key) {
            case "name", "target_name" -> Optional.of(TextNode.valueOf(name));
            case "profile_name" -> Optional.of(TextNode.valueOf(profileName));
            case "schema" -> Optional.of(TextNode.valueOf(schema()));
            case "database", "catalog" -> Optional.of(TextNode.valueOf(catalog()));
            case "threads" -> Optional.of(IntNode.valueOf(profile.threads()));
            default -> VISIBLE.contains(key) ? profile.settings().raw(key) : Optional.empty();
        };
    }
}
