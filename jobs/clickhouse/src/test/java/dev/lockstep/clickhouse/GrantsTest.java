package dev.lockstep.clickhouse;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.report.Report;
import dev.lockstep.core.testing.Deployments;
import dev.lockstep.core.testing.LocalPipeline;
import dev.lockstep.core.testing.Models;
import dev.lockstep.embedded.EmbeddedClickHouse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The embedded engine keeps its users in files that no statement may change. So a proxy writes each GRANT and REVOKE
 * into such a file, and the engine is restarted. It still parses them, and tells what is held.
 */
class GrantsTest {
    private static final Pattern STATEMENT = Pattern.compile("((?:GRANT|REVOKE) .*) (?:TO|FROM) `(\\w+)`");

    @TempDir
    Path folder;

    private final Map<String, String> roles = new TreeMap<>();

    @Test
    void grantsAreGivenAndOnlyTheModelsOwnAreRevoked() throws Exception {
        deploy("one");
        store("GRANT SELECT ON shop.t TO `theirs`");

        assertThat(deploy("two"))
                .filteredOn(STATEMENT.asMatchPredicate())
                .containsExactly("GRANT SELECT ON `shop`.`t` TO `two`", "REVOKE SELECT ON `shop`.`t` FROM `one`");
        assertThat(deploy("two")).isEmpty();
        assertThat(deploy("two", "theirs", "one"))
                .filteredOn(STATEMENT.asMatchPredicate())
                .containsExactly("GRANT SELECT ON `shop`.`t` TO `one`");
    }

    private List<String> deploy(String... grantees) throws Exception {
        Files.writeString(
                Files.createDirectories(folder.resolve("users.d")).resolve("roles.xml"),
                roles.entrySet().stream()
                        .map(role -> "<%1$s><grants>%2$s</grants></%1$s>".formatted(role.getKey(), role.getValue()))
                        .collect(joining("", "<clickhouse><roles>", "</roles></clickhouse>")));
        Models model = Models.table("shop.t", "select 1 as id").config("grants", Map.of("select", List.of(grantees)));
        try (EmbeddedClickHouse server = EmbeddedClickHouse.start(folder);
                Rewriting proxy = new Rewriting(server, this::store);
                LocalPipeline pipeline = new LocalPipeline(proxy.profile())) {
            Report report = pipeline.deploy(Deployments.apply(model.build()));
            // It would wait for the proxy's idle connections.
            server.kill();
            return Scenario.succeeded(report).statements();
        }
    }

    private String store(String sql) {
        Matcher statement = STATEMENT.matcher(sql);
        if (!statement.matches()) {
            return sql;
        }
        roles.merge(statement.group(2), "<query>" + statement.group(1) + "</query>", String::concat);
        return "SELECT 1 WHERE 0";
    }
}
