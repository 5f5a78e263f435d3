package dev.lockstep.dbt.profile;

import dev.lockstep.core.sql.Lexer;
import dev.lockstep.core.sql.Lexer.Feature;
import dev.lockstep.core.sql.Quoting;
import dev.lockstep.events.RelationName;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** How a dbt adapter names relations and spells them in compiled SQL. */
public enum Adapter implements Quoting {
    CLICKHOUSE(
            new Lexer(Feature.MORE_LINE_COMMENTS, Feature.DOLLAR_STRINGS, Feature.ESCAPES_IN_BACKTICKS),
            Set.of("dictionary", "distributed_table", "distributed_incremental")),
    DATABRICKS(new Lexer(Feature.RAW_STRINGS), Set.of("streaming_table", "metric_view"));

    private static final Set<String> COMMON = Set.of("view", "table", "incremental", "materialized_view", "ephemeral");

    @SuppressWarnings("ImmutableEnumChecker") // A lexer has no state.
    private final Lexer lexer;

    @SuppressWarnings("ImmutableEnumChecker") // Set.of is immutable.
    private final Set<String> ownMaterializations;

    Adapter(Lexer lexer, Set<String> ownMaterializations) {
        this.lexer = lexer;
        this.ownMaterializations = ownMaterializations;
    }

    public static Optional<Adapter> of(String type) {
        return Arrays.stream(values())
                .filter(adapter -> adapter.type().equals(type))
                .findFirst();
    }

    public String type() {
        return name().toLowerCase(Locale.ROOT);
    }

    public Lexer lexer() {
        return lexer;
    }

    /** Whether the materialization comes with dbt, as opposed to a project or a package. */
    public boolean ships(String materialization) {
        return COMMON.contains(materialization) || ownMaterializations.contains(materialization);
    }

    /** The name as the warehouse stores it. */
    public RelationName stored(String catalog, String schema, String name) {
        return new RelationName(this == CLICKHOUSE ? "" : stored(catalog), stored(schema), stored(name));
    }

    private String stored(String part) {
        String bare = part.length() > 2 && "`\"".indexOf(part.charAt(0)) >= 0 && part.endsWith(part.substring(0, 1))
                ? part.substring(1, part.length() - 1)
                : part;
        return this == CLICKHOUSE ? bare : bare.toLowerCase(Locale.ROOT);
    }

    /** dbt-clickhouse takes a source's {@code database} for its schema, unless the schema is given too. */
    public RelationName source(String source, String catalog, String schema, String name) {
        return stored(
                catalog, this == CLICKHOUSE && schema.equals(source) && !catalog.isEmpty() ? catalog : schema, name);
    }

    /** dbt asks for the name of an ephemeral model without quotes, which dbt-clickhouse adds anyway. */
    public String cte(String name) {
        return this == CLICKHOUSE ? identifier(name) : name;
    }

    /** A column with {@code quote: true}. */
    public String column(String name) {
        return this == CLICKHOUSE ? '"' + name.replace("\\", "\\\\").replace("\"", "\\\"") + '"' : identifier(name);
    }

    @Override
    public String identifier(String name) {
        return "`" + (this == CLICKHOUSE ? escape(name).replace("`", "\\`") : name.replace("`", "``")) + "`";
    }

    @Override
    public String literal(String text) {
        return "'" + escape(text) + "'";
    }

    @Override
    public String relation(RelationName name) {
        return (name.getCatalog().isEmpty() ? "" : identifier(name.getCatalog()) + ".")
                + identifier(name.getSchemaName()) + "." + identifier(name.getName());
    }

    private static String escape(String text) {
        return text.replace("\\", "\\\\").replace("'", "\\'");
    }
}
