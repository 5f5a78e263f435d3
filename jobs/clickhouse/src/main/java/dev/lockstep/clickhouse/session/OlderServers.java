package dev.lockstep.clickhouse.session;

import dev.lockstep.clickhouse.catalog.Staging;
import dev.lockstep.clickhouse.sql.Code;
import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.core.model.Hashes;
import dev.lockstep.core.sql.Token;
import dev.lockstep.events.RelationName;
import java.util.List;
import java.util.Optional;

/** Says a CREATE with a query in words that servers before {@link Release#TESTED} take, to the same effect. */
final class OlderServers {
    private OlderServers() {}

    /**
     * They want the comment after the query. They also show a table while it is filled, and leave it there if that fails,
     * so it is filled under a stage's name. {@code id} tells this sending from others.
     */
    static List<String> statements(String sql, String id) {
        Code code = Code.of(sql);
        int comment = code.outside(at -> code.is(at, "comment") && code.isKind(at + 1, Token.Kind.STRING)).stream()
                .findFirst()
                .orElse(code.size());
        boolean empty = code.is(comment + 2, "empty");
        int as = comment + (empty ? 3 : 2);
        if (!code.is(0, "create") || !code.is(as, "as")) {
            return List.of(sql);
        }
        String rest = "%s AS (%s) %s"
                .formatted(
                        empty ? " EMPTY" : "",
                        code.from(as + 1).text(),
                        code.slice(comment, comment + 2).text());
        Optional<RelationName> table = code.relation(2, "")
                .filter(name -> code.is(1, "table")
                        && code.is(3, ".")
                        && !empty
                        && Staging.owner(name).isEmpty());
        if (table.isEmpty()) {
            return List.of(code.slice(0, comment).text() + rest);
        }
        String stage = Sql.relation(Staging.STAGE.of(table.get(), Hashes.of(id).substring(0, 8)));
        return List.of(
                "CREATE TABLE " + stage + " " + code.slice(5, comment).text() + rest,
                "RENAME TABLE " + stage + " TO " + Sql.relation(table.get()));
    }
}
