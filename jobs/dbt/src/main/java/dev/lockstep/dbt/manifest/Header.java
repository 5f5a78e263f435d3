package dev.lockstep.dbt.manifest;

import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lockstep.core.model.Config;
import dev.lockstep.core.model.Hashes;
import dev.lockstep.dbt.profile.Target;
import dev.lockstep.dbt.text.Place;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The {@code metadata} of a manifest or of a saved compile, which comes first and is quick to read. */
public record Header(Path file, JsonNode metadata) {
    /** Python writes NaN and Infinity as they are. */
    static final ObjectMapper JSON = JsonMapper.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .build();

    static final String SAVED = "lockstep_format";
    static final String VARS = "vars_hash";
    static final int SAVED_FORMAT = 1;

    public static Header read(Path file) {
        List<JsonNode> found = new ArrayList<>();
        JsonFile.read(file, JSON, (name, parser) -> {
            if (name.equals("metadata")) {
                found.add(JsonFile.tree(parser));
            }
            return found.isEmpty();
        });
        Header header = new Header(file, found.isEmpty() ? JSON.missingNode() : found.get(0));
        String schema = header.text("dbt_schema_version").orElse("").replaceFirst(".*/dbt/", "");
        if (header.saved()
                ? header.metadata.path(SAVED).asInt() != SAVED_FORMAT
                : !schema.equals("manifest/v12.json")) {
            throw header.place()
                    .error(
                            schema.startsWith("manifest/")
                                    ? "is a " + schema + "; compile it with dbt 1.8 or later, which writes v12"
                                    : "is not a dbt manifest.json, nor a file that this Lockstep's `compile` saves");
        }
        return header;
    }

    public boolean saved() {
        return metadata.has(SAVED);
    }

    public String project() {
        return text("project_name").orElseThrow(() -> place().error("names no project; compile it again"));
    }

    /** Only a saved compile knows it. */
    public Optional<String> profile() {
        return text("profile_name");
    }

    /** Only a saved compile knows it. */
    public Optional<String> target() {
        return text("target_name");
    }

    /** Whether a saved compile was made with these {@code --vars}. */
    public boolean hasVars(JsonNode vars) {
        return text(VARS).filter(hash(vars)::equals).isPresent();
    }

    static String hash(JsonNode vars) {
        return Hashes.of(new Config("--vars", vars).texts());
    }

    /** Compiled SQL holds the names of one target's schemas, in one dialect. */
    public void checkFits(Target target) {
        String adapter = text("adapter_type").orElse("no adapter");
        if (!adapter.equals(target.adapter().type())) {
            throw place().error("was compiled for " + adapter + ", but the target " + target.name() + " is "
                    + target.adapter().type() + "; compile it for that target");
        }
        if (saved() && !text("target_schema").orElse("").equals(target.qualifiedSchema())) {
            throw place().error("was compiled for the schema "
                    + text("target_schema").orElse("") + ", but the target "
                    + target.name() + " has " + target.qualifiedSchema() + "; run `lockstep compile --target "
                    + target.name() + "`");
        }
        checkTargetName(target);
    }

    private void checkTargetName(Target target) {
        target().or(() -> arguments().map(given -> given.path("target").textValue()))
                .filter(name -> !name.equals(target.name()))
                .ifPresent(name -> {
                    throw place().error("was compiled for the target " + name
                            + ", and its SQL may depend on that; run `lockstep compile --target " + target.name()
                            + "`");
                });
    }

    /** The arguments of the command that wrote the manifest, if its {@code run_results.json} is still beside it. */
    public Optional<JsonNode> arguments() {
        return Optional.ofNullable(results().get("args"));
    }

    /**
     * With partial parsing, dbt 1 renews {@code generated_at}, which it sets before any query, and keeps an earlier
     * command's {@code invocation_started_at}. Later versions may not set {@code generated_at} until the end.
     */
    Compilation compilation() {
        String generated = text("generated_at").orElse("");
        String invoked = results()
                .path("metadata")
                .path("invocation_started_at")
                .asText(text("invocation_started_at").orElse(generated));
        boolean first = text("dbt_version").orElse("").startsWith("1.");
        try {
            return new Compilation(
                    Instant.parse(first ? generated : invoked),
                    Instant.parse(invoked),
                    text("invocation_id").orElse(""));
        } catch (DateTimeParseException e) {
            throw place().error("does not say when it was generated; compile it again");
        }
    }

    /** The metadata and arguments in {@code run_results.json}; empty unless that is from the same command. */
    private JsonNode results() {
        Path results = file.resolveSibling("run_results.json");
        ObjectNode members = JSON.createObjectNode();
        if (Files.isRegularFile(results)) {
            JsonFile.read(results, JSON, (name, parser) -> {
                if (name.equals("metadata") || name.equals("args")) {
                    members.set(name, JsonFile.tree(parser));
                }
                return true;
            });
        }
        String id = members.path("metadata").path("invocation_id").asText();
        return text("invocation_id").filter(id::equals).isPresent() ? members : JSON.missingNode();
    }

    Place place() {
        return Place.of(file.toString());
    }

    private Optional<String> text(String key) {
        return Optional.ofNullable(metadata.path(key).textValue());
    }
}
