package dev.lockstep.clickhouse.session;

import dev.lockstep.clickhouse.sql.Code;
import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.core.sql.Token;
import dev.lockstep.core.warehouse.WarehouseException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Has the server tell whether two statements mean the same, with no right but to read. Its formatter keeps redundant
 * parentheses, and its syntax tree leaves out such things as a join's kind, so the one settles the words and the other
 * their nesting.
 */
final class Meanings {
    /** Functions that are also keywords, with a syntax of their own. */
    private static final Pattern OPERATORS =
            Pattern.compile("(?i)cast|extract|trim|[lr]trim|mod|date_?(add|sub|diff)|timestamp_?(add|sub|diff)");

    private final Server server;
    private volatile @Nullable Map<String, String> aliases;

    Meanings(Server server) {
        this.server = server;
    }

    boolean same(String left, String right) throws WarehouseException {
        List<String> formatted = server.rows("SELECT formatQuerySingleLine(%s), formatQuerySingleLine(%s)"
                        .formatted(Sql.literal(left), Sql.literal(right)))
                .get(0);
        List<String> leftWords = words(formatted.get(0));
        List<String> rightWords = words(formatted.get(1));
        if (match(leftWords, rightWords)) {
            return true;
        }
        leftWords.removeIf(Meanings::isParenthesis);
        rightWords.removeIf(Meanings::isParenthesis);
        return match(leftWords, rightWords) && nesting(left).equals(nesting(right));
    }

    /**
     * The query with each function under the name that a CREATE would give it. A column without an alias is named after
     * its expression, so COUNT(*) is count() in a table and COUNT() in a bare SELECT.
     */
    String asStored(String sql) throws WarehouseException {
        Code code = Code.of(sql);
        StringBuilder text = new StringBuilder();
        int copied = 0;
        for (int at = 0; at < code.size(); at++) {
            Token token = code.tokens().get(at);
            if (token.kind() == Token.Kind.WORD
                    && sql.startsWith("(", token.end())
                    && !OPERATORS.matcher(token.text()).matches()) {
                text.append(sql, copied, token.start())
                        .append(aliases().getOrDefault(token.text().toLowerCase(Locale.ROOT), token.text()));
                copied = token.end();
            }
        }
        return text.append(sql, copied, sql.length()).toString();
    }

    /** The server stores a password as '[HIDDEN]', and likewise all the last arguments of a function such as encrypt. */
    private static boolean match(List<String> left, List<String> right) {
        int at = 0;
        for (int stored = 0; stored < right.size(); stored++) {
            boolean hidden = right.get(stored).equals("'[HIDDEN]'");
            if (hidden && stored + 1 < right.size() && right.get(stored + 1).equals(")")) {
                for (int depth = 0;
                        at < left.size() && (depth > 0 || !left.get(at).equals(")"));
                        at++) {
                    depth += left.get(at).equals("(") ? 1 : left.get(at).equals(")") ? -1 : 0;
                }
            } else if (at < left.size() && (hidden || left.get(at).equals(right.get(stored)))) {
                at++;
            } else {
                return false;
            }
        }
        return at == left.size();
    }

    /** A stored query has each function under its main name, and the current database before each bare table. */
    private List<String> words(String sql) throws WarehouseException {
        Code code = Code.of(sql);
        List<String> words = new ArrayList<>();
        for (int at = 0; at < code.size(); at++) {
            String word = code.tokens().get(at).text();
            // The formatter sets a keyword apart from a parenthesis, and a function's name not.
            if (code.isKind(at, Token.Kind.WORD)
                    && sql.startsWith("(", code.tokens().get(at).end())) {
                word = aliases().getOrDefault(word.toLowerCase(Locale.ROOT), word);
            }
            if (!isCurrentDatabase(code, at) && !isCurrentDatabase(code, at - 1)) {
                words.add(word);
            }
        }
        return words;
    }

    private boolean isCurrentDatabase(Code code, int at) {
        return code.isName(at)
                && code.is(at + 1, ".")
                && code.value(at).equals(server.endpoint().database());
    }

    /** How deep each node of the syntax tree lies. */
    private List<Integer> nesting(String sql) throws WarehouseException {
        return server.rows("EXPLAIN AST " + sql).stream()
                .map(row -> row.get(0).length() - row.get(0).stripLeading().length())
                .toList();
    }

    private Map<String, String> aliases() throws WarehouseException {
        Map<String, String> known = aliases;
        if (known == null) {
            known = new HashMap<>();
            for (List<String> row : server.rows(
                    "SELECT lower(name), if(alias_to = '', name, alias_to) FROM system.functions WHERE case_insensitive")) {
                known.put(row.get(0), row.get(1));
            }
            aliases = known;
        }
        return known;
    }

    private static boolean isParenthesis(String word) {
        return word.equals("(") || word.equals(")");
    }
}
