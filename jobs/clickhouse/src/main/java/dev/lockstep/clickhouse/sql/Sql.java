package dev.lockstep.clickhouse.sql;

import static java.util.stream.Collectors.joining;

import dev.lockstep.core.sql.Quoting;
import dev.lockstep.core.sql.Token;
import dev.lockstep.events.RelationName;
import java.util.Collection;

/** ClickHouse's quoting, in both directions. */
public final class Sql {
    public static final Quoting QUOTING = new Quoting() {
        @Override
        public String identifier(String name) {
            return Sql.identifier(name);
        }

        @Override
        public String literal(String text) {
            return Sql.literal(text);
        }

        @Override
        public String relation(RelationName name) {
            return Sql.relation(name);
        }
    };

    private static final String ESCAPES = "0bfnrt";
    private static final String ESCAPED = "\0\b\f\n\r\t";

    private Sql() {}

    public static String identifier(String name) {
        return "`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`";
    }

    public static String literal(String text) {
        return "'" + escape(text) + "'";
    }

    /** The inside of a string literal. */
    public static String escape(String text) {
        return text.replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\n");
    }

    public static String relation(RelationName name) {
        return identifier(name.getSchemaName()) + "." + identifier(name.getName());
    }

    public static String identifiers(Collection<String> names) {
        return names.stream().map(Sql::identifier).collect(joining(", "));
    }

    /** The right side of an IN. */
    public static String literals(Collection<String> texts) {
        return texts.stream().map(Sql::literal).collect(joining(", ", "[", "]"));
    }

    /** The condition that picks a relation's rows in a system table. */
    public static String about(RelationName name, String nameColumn) {
        return "database = %s AND %s = %s"
                .formatted(literal(name.getSchemaName()), nameColumn, literal(name.getName()));
    }

    /** The same for several relations. It also picks those that have the database of one and the name of another. */
    public static String about(Collection<RelationName> names, String nameColumn) {
        return "database IN %s AND %s IN %s"
                .formatted(
                        literals(names.stream()
                                .map(RelationName::getSchemaName)
                                .distinct()
                                .toList()),
                        nameColumn,
                        literals(names.stream()
                                .map(RelationName::getName)
                                .distinct()
                                .toList()));
    }

    /** What a name or a string stands for. */
    public static String value(Token token) {
        String text = token.text();
        boolean quoted = token.kind() == Token.Kind.QUOTED || token.kind() == Token.Kind.STRING;
        if (!quoted || text.length() < 2 || text.startsWith("$")) {
            return text;
        }
        return unescape(text.substring(1, text.length() - 1), text.charAt(0));
    }

    /** Undoes backslash escapes, and the doubling of {@code quote}. */
    public static String unescape(String text, char quote) {
        StringBuilder plain = new StringBuilder(text.length());
        int at = 0;
        while (at < text.length()) {
            char current = text.charAt(at++);
            if ((current == '\\' || current == quote) && at < text.length()) {
                char next = text.charAt(at++);
                int escape = ESCAPES.indexOf(next);
                if (escape < 0 && "\\'\"`".indexOf(next) < 0) {
                    plain.append(current);
                }
                current = escape < 0 ? next : ESCAPED.charAt(escape);
            }
            plain.append(current);
        }
        return plain.toString();
    }
}
