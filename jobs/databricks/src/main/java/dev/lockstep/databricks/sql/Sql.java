package dev.lockstep.databricks.sql;

import static java.util.stream.Collectors.joining;

import dev.lockstep.core.sql.Quoting;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.SchemaName;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Quoting for Databricks SQL. */
public final class Sql implements Quoting {
    public static final Sql SQL = new Sql();

    private Sql() {}

    /** The form in which names are compared: Databricks matches them without regard to case. */
    public static String fold(String name) {
        return name.toLowerCase(Locale.ROOT);
    }

    @Override
    public String identifier(String name) {
        return "`" + name.replace("`", "``") + "`";
    }

    /** Two quotes in a row would end one literal and start another, so a quote takes a backslash. */
    @Override
    public String literal(String text) {
        return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'";
    }

    @Override
    public String relation(RelationName name) {
        return path(List.of(name.getCatalog(), name.getSchemaName(), name.getName()));
    }

    public String schema(SchemaName name) {
        return path(List.of(name.getCatalog(), name.getName()));
    }

    public String path(List<String> parts) {
        return parts.stream().map(this::identifier).collect(joining("."));
    }

    /** {@code (`a`, `b`)}. */
    public String identifiers(Collection<String> names) {
        return names.stream().map(this::identifier).collect(joining(", ", "(", ")"));
    }

    /** {@code ('a', 'b')}. */
    public String literals(Collection<String> texts) {
        return texts.stream().map(this::literal).collect(joining(", ", "(", ")"));
    }

    /** {@code ('a' = '1', 'b' = '2')}. */
    public String pairs(Map<String, String> values) {
        return values.entrySet().stream()
                .map(entry -> literal(entry.getKey()) + " = " + literal(entry.getValue()))
                .collect(joining(", ", "(", ")"));
    }
}
