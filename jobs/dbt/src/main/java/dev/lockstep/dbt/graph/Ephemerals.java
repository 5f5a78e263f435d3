package dev.lockstep.dbt.graph;

import static java.util.stream.Collectors.joining;

import dev.lockstep.core.sql.Token;
import dev.lockstep.dbt.profile.Adapter;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;

/**
 * Puts ephemeral models into the queries that read them, with dbt's names, order and spacing.
 *
 * @param sqlOf an ephemeral model's own SQL, by id
 */
public record Ephemerals(Adapter adapter, Graph graph, Function<String, String> sqlOf) {
    public String inline(String sql, Collection<String> reads) {
        List<Resource> inlined = graph.ephemerals(reads);
        if (inlined.isEmpty()) {
            return sql;
        }
        String ctes = inlined.stream()
                .map(model -> " " + Statements.cteName(model) + " as (\n"
                        + Statements.withoutSemicolons(adapter, sqlOf.apply(model.id())) + "\n)")
                .collect(joining(", "));
        List<Token> code = adapter.lexer().code(sql);
        if (code.size() < 2 || !code.get(0).is("with")) {
            return "with" + ctes + " " + sql.stripLeading();
        }
        int at = code.get(code.get(1).is("recursive") ? 1 : 0).end();
        while (at < sql.length() && Character.isWhitespace(sql.charAt(at))) {
            at++;
        }
        return sql.substring(0, at) + ctes + ", " + sql.substring(at);
    }
}
