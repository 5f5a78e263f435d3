package dev.lockstep.dbt.manifest;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lockstep.core.model.BadInput;
import dev.lockstep.dbt.text.Place;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A large JSON object, read one member at a time. */
final class JsonFile {
    private static final long LIMIT_GB = 2;

    /** Reads or skips the value at which the parser stands. False ends the reading. */
    @FunctionalInterface
    interface Member {
        boolean read(String name, JsonParser parser) throws IOException;
    }

    private JsonFile() {}

    static void read(Path file, ObjectMapper mapper, Member member) {
        Place place = Place.of(file.toString());
        try (JsonParser parser = mapper.createParser(file.toFile())) {
            if (Files.size(file) > LIMIT_GB << 30) {
                throw place.error("is larger than the limit of " + LIMIT_GB + " GB; split the project");
            }
            parser.nextToken();
            members(parser, member);
        } catch (StreamConstraintsException e) {
            throw place.error("holds a value past the limits: " + e.getOriginalMessage());
        } catch (JsonProcessingException e) {
            // The parser's own words would quote the file, which may hold a secret.
            throw new Place(
                            place.file(),
                            e.getLocation() == null ? 0 : e.getLocation().getLineNr())
                    .error("is not a whole manifest.json, nor a file saved by `lockstep compile`; compile again");
        } catch (IOException e) {
            throw new BadInput(file + ": cannot be read: " + e, e);
        }
    }

    static void members(JsonParser parser, Member member) throws IOException {
        if (!parser.hasToken(JsonToken.START_OBJECT)) {
            throw new JsonParseException(parser, "not an object");
        }
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            parser.nextToken();
            if (!member.read(name, parser)) {
                return;
            }
            parser.skipChildren();
        }
    }

    static JsonNode tree(JsonParser parser) throws IOException {
        return parser.readValueAs(JsonNode.class);
    }
}
