package dev.lockstep.dbt.graph;

import dev.lockstep.core.sql.Token;
import dev.lockstep.dbt.profile.Adapter;
import java.util.List;

/** Rendered SQL, as events carry it. */
public final class Statements {
    private Statements() {}

    /** Without the space around it and its closing semicolons. Comments stay, as some of them are markers. */
    public static String tidy(Adapter adapter, String sql) {
        return withoutSemicolons(adapter, sql).strip();
    }

    public static String withoutSemicolons(Adapter adapter, String sql) {
        if (sql.indexOf(';') < 0) {
            return sql;
        }
        StringBuilder kept = new StringBuilder(sql);
        List<Token> tokens = adapter.lexer().tokens(sql);
        for (int index = tokens.size() - 1; index >= 0; index--) {
            Token token = tokens.get(index);
            if (token.is(";")) {
                kept.deleteCharAt(token.start());
            } else if (token.kind() != Token.Kind.COMMENT) {
                break;
            }
        }
        return kept.toString();
    }

    /** The name under which a query reads an ephemeral model. */
    public static String cteName(Resource ephemeral) {
        return "__dbt__cte__" + ephemeral.relation().getName();
    }
}
