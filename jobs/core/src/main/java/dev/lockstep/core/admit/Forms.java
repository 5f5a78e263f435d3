package dev.lockstep.core.admit;

import dev.lockstep.core.model.BadInput;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.Requester;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Bounds the short fields of a request, which the log repeats many times over. */
final class Forms {
    private static final Pattern ID = Pattern.compile("[A-Za-z0-9._-]{1,64}");
    private static final int LONGEST = 1024;

    private Forms() {}

    static boolean isId(String id) {
        return ID.matcher(id).matches();
    }

    static void id(String what, String id) {
        if (!isId(id)) {
            throw new BadInput(what + " must be 1 to 64 letters, digits, dots, dashes or underscores");
        }
    }

    static void text(String what, @Nullable String text) {
        if (text != null && text.length() > LONGEST) {
            throw new BadInput(what + " is longer than " + LONGEST + " characters");
        }
    }

    static void name(String what, String name) {
        text(what, name);
        if (name.isBlank()) {
            throw new BadInput(what + " is empty");
        }
    }

    static void relation(String whose, RelationName relation) {
        text("the catalog of " + whose, relation.getCatalog());
        name("the schema of " + whose, relation.getSchemaName());
        name("the relation name of " + whose, relation.getName());
    }

    static void requester(Requester requester) {
        text("the requester's user", requester.getUser());
        text("the requester's commit", requester.getGitCommit());
        text("the requester's CI job", requester.getCiJob());
    }
}
