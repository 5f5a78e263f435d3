package dev.lockstep.cli.work;

import dev.lockstep.core.sql.Token;
import dev.lockstep.core.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.List;

/** Splits a user's SQL into statements, since both drivers take one at a time. */
public final class Scripts {
    private Scripts() {}

    public static List<String> statements(String text, String warehouse) {
        // Editors on Windows begin a file with a byte order mark.
        String script = text.startsWith("\ufeff") ? text.substring(1) : text;
        List<String> statements = new ArrayList<>();
        int start = -1;
        int end = 0;
        for (Token token : Warehouse.of(warehouse).lexer().code(script)) {
            if (!token.is(";")) {
                start = start < 0 ? token.start() : start;
                end = token.end();
            } else if (start >= 0) {
                statements.add(script.substring(start, end));
                start = -1;
            }
        }
        if (start >= 0) {
            statements.add(script.substring(start, end));
        }
        return statements;
    }
}
