package dev.lockstep.localwarehouse;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs each script in a schema of its name. A line is a statement, after {@code @token} if another principal sends it.
 * Indented lines below it say what must come of it: {@code = row} for each row in any order ({@code =} alone for none),
 * {@code ~ text} for a part of the rows, {@code ! text} for a part of the error. With none, it must succeed.
 */
class ScriptTest {
    @ParameterizedTest
    @ValueSource(strings = {"queries", "writes", "keys", "checks", "columns", "replace", "governance"})
    void behavesAsDatabricksIsDocumentedTo(String script) throws Exception {
        List<String> lines = Files.readAllLines(Path.of("src/test/resources/scripts", script + ".txt"));
        Map<String, Connection> connections = new HashMap<>();
        connections.put("deployer", Warehouse.SHARED.connect("deployer"));
        Warehouse.run(connections.get("deployer"), "CREATE SCHEMA main." + script, "USE main." + script);
        SoftAssertions softly = new SoftAssertions();
        for (int i = 0; i < lines.size(); i++) {
            String line = lines.get(i);
            if (line.isBlank() || line.startsWith("#")) {
                continue;
            }
            String[] parts = line.startsWith("@") ? line.substring(1).split(" ", 2) : new String[] {"deployer", line};
            if (!connections.containsKey(parts[0])) {
                connections.put(parts[0], Warehouse.SHARED.connect(parts[0]));
                Warehouse.run(connections.get(parts[0]), "USE main." + script);
            }
            String place = script + ":" + (i + 1) + " " + line;
            List<String> expected = new ArrayList<>();
            while (i + 1 < lines.size() && lines.get(i + 1).startsWith(" ")) {
                expected.add(lines.get(++i).strip());
            }
            check(softly, place, connections.get(parts[0]), parts[1], expected);
        }
        for (Connection connection : connections.values()) {
            connection.close();
        }
        softly.assertAll();
    }

    private static void check(
            SoftAssertions softly, String place, Connection connection, String sql, List<String> expected) {
        String kind = expected.isEmpty() ? "" : expected.get(0).substring(0, 1);
        List<String> texts = expected.stream()
                .filter(line -> line.length() > 1)
                .map(line -> line.substring(2))
                .toList();
        try {
            List<String> rows = Warehouse.run(connection, sql);
            if (kind.equals("!")) {
                softly.fail(place + " succeeded");
            } else if (kind.equals("~")) {
                softly.assertThat(String.join("\n", rows)).as(place).contains(texts);
            } else if (kind.equals("=")) {
                softly.assertThat(rows).as(place).containsExactlyInAnyOrderElementsOf(texts);
            }
        } catch (SQLException e) {
            // The driver repeats the statement in its message, where it must not count as a match.
            String error = e.getSQLState() + " " + e.getMessage().replace(sql, "");
            if (kind.equals("!")) {
                softly.assertThat(error).as(place).contains(texts);
            } else {
                softly.fail(place + " failed: " + error);
            }
        }
    }
}
