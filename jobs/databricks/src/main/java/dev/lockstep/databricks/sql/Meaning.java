package dev.lockstep.databricks.sql;

import static dev.lockstep.databricks.sql.Sql.SQL;
import static java.util.stream.Collectors.toUnmodifiableSet;

import dev.lockstep.core.sql.Token;
import dev.lockstep.core.sql.Token.Kind;
import dev.lockstep.events.RelationName;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/** Gives SQL one text for all its spellings. The result is for comparing, never for running. */
public final class Meaning {
    private static final Pattern PLAIN_NAME = Pattern.compile("[A-Za-z_]\\w*");
    private static final Set<String> KEYWORDS = Set.of("""
            all and anti any as asc between by case cluster cross cube current current_date current_timestamp \
            current_user desc distinct distribute div else end escape except exists false filter following from full \
            group grouping having ilike in inner intersect interval is join lateral left like limit natural not null \
            nulls offset on or order outer over partition pivot preceding qualify range recursive regexp right rlike \
            rollup row rows select semi sets sort then true unbounded union unpivot using values when where window \
            with""".split(" "));
    private static final Set<String> TYPES = Set.of("""
            bigint binary boolean date decimal double float int integer long numeric smallint string timestamp \
            timestamp_ntz tinyint variant""".split(" "));

    private Meaning() {}

    /**
     * Ignores layout, comments other than hints, needless backticks, outer parentheses, and the case of keywords and functions. The case
     * of other names counts, as it shows in the result's columns.
     */
    public static String ofQuery(String sql) {
        List<Token> tokens = Syntax.unwrapped(Syntax.LEXER.code(sql));
        StringJoiner meaning = new StringJoiner(" ");
        for (int at = 0; at < tokens.size(); at++) {
            Token token = tokens.get(at);
            meaning.add(token.kind() == Kind.WORD && isVocabulary(tokens, at) ? Sql.fold(token.text()) : spell(token));
        }
        Syntax.LEXER.tokens(sql).stream()
                .filter(token -> token.kind() == Kind.COMMENT && token.text().startsWith("/*+"))
                .forEach(hint -> meaning.add(hint.text().replaceAll("\\s", "")));
        return meaning.toString();
    }

    /** For a CHECK, whose text the server rewrites. Only literals keep their case. */
    public static String ofCondition(String sql) {
        StringJoiner meaning = new StringJoiner(" ");
        List<Token> tokens = Syntax.unwrapped(Syntax.LEXER.code(sql));
        for (int at = 0; at < tokens.size(); at++) {
            Token token = tokens.get(at);
            if (token.is("=") && at + 1 < tokens.size() && tokens.get(at + 1).is("=")) {
                continue;
            }
            if (token.is("!") && at + 1 < tokens.size() && tokens.get(at + 1).is("=")) {
                meaning.add("< >");
                at++;
            } else {
                meaning.add(Syntax.isName(token) ? Sql.fold(spell(token)) : spell(token));
            }
        }
        return meaning.toString();
    }

    /** The words that may name columns, in lower case. */
    public static Set<String> names(String sql) {
        return Syntax.LEXER.code(sql).stream()
                .filter(Syntax::isName)
                .map(token -> Sql.fold(Syntax.name(token.text())))
                .collect(toUnmodifiableSet());
    }

    /** Whether the SQL names the relation, however it quotes it. A name that leaves out the catalog or schema counts. */
    public static boolean mayRead(String sql, RelationName relation) {
        List<String> full = List.of(relation.getCatalog(), relation.getSchemaName(), relation.getName());
        List<Token> tokens = Syntax.LEXER.code(sql);
        List<String> path = new ArrayList<>();
        for (int at = 0; at < tokens.size(); at++) {
            if (Syntax.isName(tokens.get(at))) {
                if (!follows(tokens, at, ".")) {
                    path.clear();
                }
                path.add(Sql.fold(Syntax.name(tokens.get(at).text())));
                if (path.equals(full.subList(Math.max(0, full.size() - path.size()), full.size()))
                        && (path.size() > 1 || follows(tokens, at, "from") || follows(tokens, at, "join"))) {
                    return true;
                }
            }
        }
        return false;
    }

    private static boolean isVocabulary(List<Token> tokens, int at) {
        String word = Sql.fold(tokens.get(at).text());
        boolean cast = follows(tokens, at, ":") && follows(tokens, at - 1, ":");
        if (!cast && (follows(tokens, at, ".") || follows(tokens, at, ":"))) {
            // A field of a VARIANT is found by its exact name.
            return false;
        }
        boolean last = at + 1 == tokens.size();
        boolean closesCast =
                follows(tokens, at, "as") && !last && tokens.get(at + 1).is(")");
        return KEYWORDS.contains(word)
                || (!last && tokens.get(at + 1).is("("))
                || (TYPES.contains(word) && (cast || closesCast));
    }

    private static boolean follows(List<Token> tokens, int at, String word) {
        return at > 0 && tokens.get(at - 1).is(word);
    }

    private static String spell(Token token) {
        String text = token.text();
        if (text.startsWith("`")) {
            String name = Syntax.name(text);
            return PLAIN_NAME.matcher(name).matches() && !KEYWORDS.contains(Sql.fold(name)) ? name : text;
        }
        return text.startsWith("\"") && !text.contains("\\") ? SQL.literal(Syntax.text(text)) : text;
    }
}
