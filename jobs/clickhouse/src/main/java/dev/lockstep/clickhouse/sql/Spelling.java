package dev.lockstep.clickhouse.sql;

import dev.lockstep.core.sql.Token;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * SQL without what cannot change its meaning: layout, comments, quotes round names, the case of keywords and functions,
 * and optional words. Marks hold hashes of this form, so a change here rebuilds tables.
 */
public final class Spelling {
    private static final Set<String> KEYWORDS = Set.of("""
            select distinct from where prewhere group by having order limit offset with union all except intersect \
            join left right full cross any anti semi asof array global on using and or not in is null like ilike \
            between case when then else end desc nulls interval over partition rows range unbounded preceding \
            following current row final sample settings true false exists qualify window totals rollup cube \
            second minute hour day week month quarter year""".split(" ", -1));

    private Spelling() {}

    public static List<String> of(String sql) {
        Code code = Code.of(sql).bare();
        List<String> words = new ArrayList<>();
        for (int index = 0; index < code.size(); index++) {
            Token token = code.tokens().get(index);
            if (code.is(index, ">") && code.is(index - 1, "<")) {
                words.set(words.size() - 1, "!");
                words.add("=");
            } else if (token.kind() == Token.Kind.STRING) {
                words.add("'" + Sql.value(token));
            } else if (!isOptional(code, index)) {
                words.add(isCaseless(code, index) ? token.text().toLowerCase(Locale.ROOT) : Sql.value(token));
            }
        }
        return words;
    }

    public static boolean same(String left, String right) {
        return of(left).equals(of(right));
    }

    private static boolean isOptional(Code code, int index) {
        return !code.is(index - 1, ".")
                && (code.is(index, "as")
                        || code.is(index, "asc")
                        || code.is(index, "inner", "join")
                        || code.is(index, "outer", "join")
                        || code.is(index - 1, "=", "=")
                        || code.is(index, ",", "from"));
    }

    private static boolean isCaseless(Code code, int index) {
        if (!code.isKind(index, Token.Kind.WORD) || code.is(index - 1, ".") || code.is(index + 1, ".")) {
            return false;
        }
        boolean alias = code.is(index - 1, "as") && !code.is(index, "select");
        return code.is(index + 1, "(")
                || (!alias && KEYWORDS.contains(code.value(index).toLowerCase(Locale.ROOT)));
    }
}
