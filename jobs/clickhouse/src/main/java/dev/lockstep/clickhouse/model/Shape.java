package dev.lockstep.clickhouse.model;

import static java.util.stream.Collectors.joining;

import dev.lockstep.clickhouse.catalog.Action;
import dev.lockstep.clickhouse.catalog.Definitions;
import dev.lockstep.clickhouse.sql.Code;
import dev.lockstep.clickhouse.sql.Engine;
import dev.lockstep.clickhouse.sql.Spelling;
import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.core.model.Config;
import dev.lockstep.core.model.Names;
import dev.lockstep.events.ColumnDefinition;
import dev.lockstep.events.RelationName;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The table that a model asks for.
 *
 * @param parts its keys, TTL, settings, indexes, projections and constraints, named as an observation names them
 * @param columns those of an enforced contract; otherwise the query decides
 */
public record Shape(String engine, Map<String, String> parts, List<Column> columns) {
    public static final List<String> KEYS = List.of("partition_by", "primary_key", "order_by");

    private static final Set<String> ORDERED =
            Set.of("HDFS", "MaterializedPostgreSQL", "S3", "EmbeddedRocksDB", "Hive");

    /** {@code codec} and {@code ttl} may be empty. */
    public record Column(String name, String type, String codec, String ttl) {
        public String sql() {
            return Sql.identifier(name) + " " + type + (codec.isEmpty() ? "" : " CODEC(" + codec + ")")
                    + (ttl.isEmpty() ? "" : " TTL " + ttl);
        }
    }

    public static Shape of(Spec spec) {
        Config config = spec.config();
        String engine = config.keys().contains("engine") ? spec.requiredFragment(config, "engine") : "MergeTree()";
        Engine parsed = Engine.of(engine);
        Map<String, String> parts = new TreeMap<>();
        // A user's engine may carry its own clauses.
        Code written = Code.of(engine);
        Definitions.clauses(written, List.of("PARTITION BY", "PRIMARY KEY", "ORDER BY", "TTL"))
                .forEach((key, body) -> parts.put(key, body.bare().text()));
        if (!parts.isEmpty()) {
            engine = written.slice(0, written.is(1, "(") ? written.inside(1).size() + 3 : 1)
                    .text();
        }
        for (String key : List.of("partition_by", "primary_key", "order_by", "ttl")) {
            String text = Code.of(spec.fragment(config, key)).bare().text();
            if (!text.isEmpty()) {
                parts.put(key, text);
            }
        }
        if (parsed.hasParts()) {
            parts.putIfAbsent("order_by", parts.getOrDefault("primary_key", "tuple()"));
        } else if (!ORDERED.contains(parsed.family())) {
            parts.remove("order_by");
        }
        spec.values("settings").forEach((name, value) -> parts.put("setting." + name, value));
        for (Config index : config.sections("indexes")) {
            parts.put("index." + index.required("name"), spec.requiredFragment(index, "definition"));
        }
        for (Config projection : config.sections("projections")) {
            parts.put(
                    "projection." + projection.required("name"),
                    "(" + spec.requiredFragment(projection, "query") + ")");
        }
        if (!spec.contracted()) {
            return new Shape(engine, parts, List.of());
        }
        for (Config constraint : config.sections("constraints")) {
            if (constraint.required("type").equals("check")) {
                parts.put(
                        "constraint." + constraint.required("name"),
                        "CHECK " + spec.requiredFragment(constraint, "expression"));
            }
        }
        return new Shape(engine, parts, contract(spec));
    }

    /** The columns of an enforced contract. */
    public static List<Column> contract(Spec spec) {
        if (spec.model().getColumns().isEmpty()) {
            throw spec.invalid("its contract is enforced, and it declares no columns");
        }
        return spec.model().getColumns().stream()
                .map(column -> {
                    String type = column.getDataType();
                    if (type == null || type.isBlank()) {
                        throw spec.invalid("its contract needs a data_type for the column " + column.getName());
                    }
                    return column(spec, column.getName(), spec.statement(type));
                })
                .toList();
    }

    /** A column with the codec and the TTL that the model's YAML gives it. */
    public static Column column(Spec spec, String name, String type) {
        Config config = Config.parse(
                Names.of(spec.model()) + ": column " + name,
                spec.model().getColumns().stream()
                        .filter(column -> column.getName().equals(name))
                        .findFirst()
                        .map(ColumnDefinition::getConfig)
                        .orElse(Map.of()));
        return new Column(name, type, spec.fragment(config, "codec"), spec.fragment(config, "ttl"));
    }

    /** Whether CREATE AS SELECT can say all of it. */
    public boolean plain() {
        return columns.isEmpty() && elements().isEmpty();
    }

    /** The statement up to where its rows or its columns come from. */
    public String create(RelationName name, String comment) {
        StringBuilder sql = new StringBuilder("CREATE TABLE ").append(Sql.relation(name));
        if (!columns.isEmpty()) {
            sql.append(Stream.concat(columns.stream().map(Column::sql), elements().stream())
                    .collect(joining(", ", " (", ")")));
        }
        sql.append(" ENGINE = ").append(engine);
        for (String key : KEYS) {
            if (parts.containsKey(key)) {
                sql.append(" %s (%s)".formatted(key.replace('_', ' ').toUpperCase(Locale.ROOT), parts.get(key)));
            }
        }
        if (parts.containsKey("ttl")) {
            sql.append(" TTL ").append(parts.get("ttl"));
        }
        Map<String, String> settings = new TreeMap<>();
        if (Engine.of(engine).hasParts()) {
            // As in dbt: a replicated table would drop a block that equals an earlier one.
            settings.put("replicated_deduplication_window", "0");
        }
        settings.putAll(Action.under("setting.", parts));
        if (!settings.isEmpty()) {
            sql.append(settings.entrySet().stream()
                    .map(setting -> setting.getKey() + " = " + setting.getValue())
                    .collect(joining(", ", " SETTINGS ", "")));
        }
        return sql.append(" COMMENT ").append(Sql.literal(comment)).toString();
    }

    /** The statements for an empty table that fits the query. */
    public List<String> createEmpty(RelationName name, String comment, String query) {
        if (!columns.isEmpty()) {
            return List.of(create(name, comment));
        }
        String create = create(name, comment) + " EMPTY AS\n" + query;
        return plain()
                ? List.of(create)
                : List.of(create, "ALTER TABLE " + Sql.relation(name) + " ADD " + String.join(", ADD ", elements()));
    }

    /** Its form in a definition's hash. */
    public List<Object> spelling() {
        Map<String, List<String>> spelled = new TreeMap<>();
        parts.forEach((key, text) -> spelled.put(key, Spelling.of(text)));
        return List.of(
                Spelling.of(Engine.of(engine).plain()),
                spelled,
                columns.stream().map(column -> Spelling.of(column.sql())).toList());
    }

    /** The kind and the name of an index, a projection or a constraint, as SQL. */
    public static String element(String part) {
        int dot = part.indexOf('.');
        return part.substring(0, dot).toUpperCase(Locale.ROOT) + " " + Sql.identifier(part.substring(dot + 1));
    }

    private List<String> elements() {
        return parts.entrySet().stream()
                .filter(part -> part.getKey().contains(".") && !part.getKey().startsWith("setting."))
                .map(part -> element(part.getKey()) + " " + part.getValue())
                .toList();
    }
}
