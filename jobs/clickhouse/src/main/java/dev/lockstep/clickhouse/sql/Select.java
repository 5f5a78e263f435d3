package dev.lockstep.clickhouse.sql;

import dev.lockstep.core.sql.Token;
import dev.lockstep.events.RelationName;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** What Lockstep must know about a query's structure. The server parses the rest. */
public final class Select {
    private static final Set<String> AFTER_TABLE = Set.of("""
            final sample array left right inner full cross join any all anti semi asof global paste on using prewhere \
            where group having window qualify order limit offset settings union except intersect""".split(" ", -1));

    private final Code code;
    private final String database;

    /** Tables named without a database are taken to be in {@code database}. */
    public Select(String sql, String database) {
        this.code = Code.of(sql);
        this.database = database;
    }

    /**
     * What makes a materialized view with this query fire: the leftmost table, through subqueries and CTEs.
     *
     * @param table empty when that is a table function, or there is no FROM
     * @param union whether there is a UNION on the way to it, of which ClickHouse watches only the first branch
     */
    public record Driver(Optional<RelationName> table, boolean union) {}

    public Driver driver() {
        Map<String, Code> named = new HashMap<>();
        boolean union = false;
        Code query = code;
        while (true) {
            Code level = query.bare();
            union |= level.find("union") < level.size();
            for (int at : level.outside(index -> level.isName(index) && level.is(index + 1, "as", "("))) {
                named.put(level.value(at), level.inside(at + 2));
            }
            int table = level.is(0, "(") ? 0 : tableOf(level);
            if (level.is(table, "(")) {
                query = level.inside(table);
                continue;
            }
            Code definition = level.is(table + 1, ".") ? null : named.remove(level.value(table));
            if (definition == null) {
                return new Driver(level.is(table + 1, "(") ? Optional.empty() : level.relation(table, database), union);
            }
            query = definition;
        }
    }

    /** How often the query names this table. */
    public int mentions(RelationName table) {
        return positions(table).size();
    }

    /** The query with another table, or a query in parentheses, in the place of {@code table}. */
    public String reading(RelationName table, String replacement) {
        StringBuilder text = new StringBuilder();
        int copied = 0;
        for (int at : positions(table)) {
            int last = code.is(at + 1, ".") ? at + 2 : at;
            boolean aliased = code.isKind(last + 1, Token.Kind.QUOTED)
                    || (code.isName(last + 1)
                            && !AFTER_TABLE.contains(code.value(last + 1).toLowerCase(Locale.ROOT)));
            text.append(code.source(), copied, code.tokens().get(at).start())
                    .append(replacement)
                    .append(aliased ? "" : " AS " + Sql.identifier(table.getName()));
            copied = code.tokens().get(last).end();
        }
        return text.append(code.source(), copied, code.source().length()).toString();
    }

    /** Whether the result's columns can change with a table's while the text stays the same. */
    public boolean expands() {
        return IntStream.range(0, code.size())
                .anyMatch(at -> code.is(at, "columns", "(")
                        || code.is(at, "select", "*")
                        || code.is(at, "distinct", "*")
                        || code.is(at, ",", "*")
                        || code.is(at, ".", "*"));
    }

    /** A view with {@code {name:Type}} in it has no columns until it is called. */
    public boolean parameterized() {
        return IntStream.range(0, code.size())
                .anyMatch(at -> code.is(at, "{") && code.isName(at + 1) && code.is(at + 2, ":"));
    }

    /** The query with these assignments in its own SETTINGS clause. */
    public String with(List<String> settings) {
        if (settings.isEmpty()) {
            return code.text();
        }
        boolean has = !code.outside(at -> code.is(at, "settings") && code.is(at + 2, "="))
                .isEmpty();
        return code.text() + (has ? ", " : "\nSETTINGS ") + String.join(", ", settings);
    }

    private static int tableOf(Code level) {
        return level
                .outside(at -> level.is(at, "from") && !level.is(at - 1, ".") && !level.is(at - 1, "distinct"))
                .stream()
                .findFirst()
                .map(at -> at + 1)
                .orElse(level.size());
    }

    private List<Integer> positions(RelationName table) {
        return IntStream.range(1, code.size())
                .filter(at -> code.is(at - 1, "from") || code.is(at - 1, "join"))
                .filter(at -> code.relation(at, database).filter(table::equals).isPresent())
                .boxed()
                .toList();
    }
}
