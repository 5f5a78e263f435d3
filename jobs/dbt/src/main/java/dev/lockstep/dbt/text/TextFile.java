package dev.lockstep.dbt.text;

import dev.lockstep.core.model.BadInput;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A user's file, with the name by which messages call it. */
public record TextFile(Path path, String name) {
    private static final int LIMIT_MB = 64;

    public static TextFile at(Path path) {
        return new TextFile(path, path.toString());
    }

    public Place start() {
        return new Place(name, 1);
    }

    public String read() {
        try {
            if (Files.size(path) > LIMIT_MB << 20) {
                throw Place.of(name).error("is larger than the limit of " + LIMIT_MB + " MB; split it");
            }
            return clean(Files.readString(path));
        } catch (CharacterCodingException e) {
            throw new BadInput(name + ": is not UTF-8 text; save it as UTF-8", e);
        } catch (IOException e) {
            throw new BadInput(name + ": cannot be read: " + e, e);
        }
    }

    /** Without a byte order mark, and with the line ends that Jinja gives. */
    public static String clean(String text) {
        return (text.startsWith("\uFEFF") ? text.substring(1) : text)
                .replace("\r\n", "\n")
                .replace('\r', '\n');
    }
}
