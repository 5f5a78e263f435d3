package dev.lockstep.localwarehouse.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.localwarehouse.api.Request.Refusal;
import dev.lockstep.localwarehouse.catalog.Principal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.MessageDigest;
import java.util.UUID;

/** Keeps out the machine's other users: a query can read any file that the warehouse's owner can. */
record Access(String secret) {
    /** The secret is made once, and kept in a file that only its owner can read. */
    static Access in(Path data) throws IOException {
        Path file = Files.createDirectories(data).resolve("token");
        if (!Files.exists(file)) {
            Path draft = Files.createTempFile(data, "token", ".tmp");
            Files.move(Files.writeString(draft, UUID.randomUUID().toString()), file, StandardCopyOption.ATOMIC_MOVE);
        }
        return new Access(Files.readString(file));
    }

    /** The secret alone is the user deployer. After a dot it may name another. */
    Principal admit(Request request) {
        String[] parts = request.token().split("\\.", 2);
        if (parts[0].isEmpty() || !MessageDigest.isEqual(parts[0].getBytes(UTF_8), secret.getBytes(UTF_8))) {
            throw new Refusal(401, "UNAUTHENTICATED", "The token is not valid.");
        }
        return Principal.of(parts.length == 1 ? "deployer" : parts[1]);
    }
}
