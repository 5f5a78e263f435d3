package dev.lockstep.dbt.manifest;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonIncludeProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lockstep.core.model.BadInput;
import dev.lockstep.dbt.graph.Compiled;
import dev.lockstep.dbt.profile.Target;
import dev.lockstep.events.RelationName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;

/** The file that {@code lockstep compile} saves: all that a deployment needs but the profile, and no secret. */
public final class SavedCompile {
    private static final ObjectMapper JSON = new ObjectMapper()
            .addMixIn(RelationName.class, RelationFields.class)
            .setDefaultSetterInfo(JsonSetter.Value.construct(Nulls.FAIL, Nulls.FAIL));

    private SavedCompile() {}

    record Contents(ObjectNode metadata, Compiled project) {}

    @JsonIncludeProperties({"catalog", "schemaName", "name"})
    abstract static class RelationFields {
        @JsonCreator
        @SuppressWarnings("UnusedVariable") // Jackson reads the annotations.
        RelationFields(
                @JsonProperty("catalog") String catalog,
                @JsonProperty("schemaName") String schemaName,
                @JsonProperty("name") String name) {}
    }

    public static void write(Path file, Compiled compiled, Target target, JsonNode vars) {
        ObjectNode metadata = JSON.createObjectNode()
                .put(Header.SAVED, Header.SAVED_FORMAT)
                .put("project_name", compiled.name())
                .put("adapter_type", target.adapter().type())
                .put("profile_name", target.profileName())
                .put(Header.VARS, Header.hash(vars))
                .put("target_name", target.name())
                .put("target_schema", target.qualifiedSchema());
        Path partial = file.toAbsolutePath().resolveSibling(file.getFileName() + ".partial");
        try {
            Files.createDirectories(partial.getParent());
            JSON.writeValue(partial.toFile(), new Contents(metadata, compiled));
            Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new BadInput(file + ": cannot be written: " + e, e);
        }
    }

    public static Compiled read(Header header) {
        List<Compiled> found = new ArrayList<>();
        JsonFile.read(header.file(), JSON, (name, parser) -> {
            if (name.equals("project")) {
                found.add(parser.readValueAs(Compiled.class));
            }
            return true;
        });
        return found.stream().findFirst().orElseThrow(() -> header.place().error("holds no project; compile again"));
    }
}
