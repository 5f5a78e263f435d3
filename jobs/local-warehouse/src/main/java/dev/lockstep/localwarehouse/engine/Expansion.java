package dev.lockstep.localwarehouse.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.lockstep.localwarehouse.catalog.Body;
import dev.lockstep.localwarehouse.catalog.Column;
import dev.lockstep.localwarehouse.catalog.Commit;
import dev.lockstep.localwarehouse.catalog.InformationSchema;
import dev.lockstep.localwarehouse.catalog.Policy;
import dev.lockstep.localwarehouse.catalog.Principal;
import dev.lockstep.localwarehouse.catalog.Relation;
import dev.lockstep.localwarehouse.catalog.SqlFunction;
import dev.lockstep.localwarehouse.sql.Cursor;
import dev.lockstep.localwarehouse.sql.Name;
import dev.lockstep.localwarehouse.sql.Quote;
import dev.lockstep.localwarehouse.sql.SqlError;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser;
import org.jspecify.annotations.Nullable;

/**
 * Translates SQL over the catalog into SQL that Spark can run without one: a table becomes its Delta folder behind its
 * masks and row filter, a view becomes its query, and a function becomes a temporary function.
 */
public final class Expansion {
    private static final int DEEPEST = 100;

    private final Execution execution;
    private final String catalog;
    private final String schema;
    /** The owner's, inside a view or a function. */
    private final Principal rights;

    private final int depth;
    private final Map<Name, String> lent = new HashMap<>();

    Expansion(Execution execution, String catalog, String schema, Principal rights) {
        this(execution, catalog, schema, rights, 0);
    }

    private Expansion(Execution execution, String catalog, String schema, Principal rights, int depth) {
        if (depth > DEEPEST) {
            throw new SqlError(
                    "VIEW_EXCEED_MAX_NESTED_DEPTH", "54K00", "Views are nested more than " + DEEPEST + " deep.");
        }
        this.execution = execution;
        this.catalog = catalog;
        this.schema = schema;
        this.rights = rights;
        this.depth = depth;
    }

    public String query(String sql) {
        return References.replace(Syntax.parse(lendHistories(sql), SqlBaseParser::singleQuery), this, "");
    }

    public String expression(String sql) {
        return References.replace(Syntax.parse(sql, SqlBaseParser::singleExpression), this, "");
    }

    /** A MERGE, UPDATE or DELETE, with the address of its target's Delta table. */
    public String change(String sql, String target) {
        return References.replace(Syntax.parse(sql, SqlBaseParser::singleStatement), this, target);
    }

    /** Databricks takes DESCRIBE HISTORY as a subquery, and Spark's grammar does not. */
    private String lendHistories(String sql) {
        Cursor cursor = new Cursor(sql);
        StringBuilder result = new StringBuilder();
        int copied = 0;
        while (!cursor.atEnd()) {
            boolean history = cursor.at("( DESCRIBE HISTORY", "( DESC HISTORY");
            int start = cursor.next().start();
            if (history) {
                cursor.expect("DESCRIBE HISTORY", "DESC HISTORY");
                Relation table = readable(resolve(cursor.parts()));
                String rows = execution.lend(Commit.describe(table, cursor.limit()));
                result.append(sql, copied, start).append("(SELECT * FROM ").append(rows);
                copied = cursor.next().start();
            }
        }
        return result.append(sql, copied, sql.length()).toString();
    }

    Name resolve(List<String> parts) {
        return Name.of(parts, catalog, schema);
    }

    /** A query for what the reader may see of a relation. */
    String relation(List<String> parts, @Nullable Integer version) {
        Name name = resolve(parts);
        if (execution.hasLent(name.name())) {
            return "SELECT * FROM " + name.name();
        }
        Relation temporary = parts.size() == 1 ? execution.session.temporaryViews.get(name.name()) : null;
        if (name.schema().equals(InformationSchema.NAME)) {
            return "SELECT * FROM "
                    + lent.computeIfAbsent(
                            name,
                            view -> execution.lend(
                                    InformationSchema.read(execution.catalog, execution.principal, view)));
        }
        Relation relation = temporary == null ? readable(name) : temporary;
        if (version != null) {
            relation.requireTable("VERSION AS OF");
            return execution.storage.readVersion(relation, version);
        }
        return relation.view == null ? table(relation) : view(relation, relation.view);
    }

    private Relation readable(Name name) {
        Relation relation = execution.catalog.relation(name);
        execution.catalog.require(rights, "SELECT", relation);
        return relation;
    }

    private String table(Relation table) {
        String rows = execution.storage.read(execution, table);
        if (table.rowFilter != null) {
            rows = "SELECT * FROM (" + rows + ") WHERE " + call(table.rowFilter, Stream.of());
        }
        if (table.masks.isEmpty()) {
            return rows;
        }
        List<String> items = new ArrayList<>();
        for (Column column : table.columns) {
            Policy mask = table.masks.get(Quote.folded(column.name()));
            items.add(
                    mask == null
                            ? Quote.name(column.name())
                            : Storage.cast(call(mask, Stream.of(column.name())), column));
        }
        return "SELECT " + String.join(", ", items) + " FROM (" + rows + ")";
    }

    private String call(Policy policy, Stream<String> first) {
        return define(execution.catalog.function(policy.function())) + "("
                + Quote.names(Stream.concat(first, policy.columns().stream()).toList()) + ")";
    }

    private String view(Relation relation, Relation.View view) {
        String query = inside(view.body(), relation.owner).query(view.body().text());
        List<String> sources = view.queryColumns();
        return sources.isEmpty()
                ? query
                : IntStream.range(0, sources.size())
                        .mapToObj(i -> Storage.cast(Quote.name(sources.get(i)), relation.columns.get(i)))
                        .collect(joining(", ", "SELECT ", " FROM (" + query + ")"));
    }

    private Expansion inside(Body body, String owner) {
        Principal owning = execution.principal.is(owner) ? execution.principal : Principal.of(owner);
        return new Expansion(execution, body.catalog(), body.schema(), owning, depth + 1);
    }

    /** Spark's name for a function of the catalog; nothing for a built-in one. */
    Optional<String> function(List<String> parts) {
        Name name = resolve(parts);
        Optional<SqlFunction> function = parts.size() == 1
                ? execution.catalog.functions.find(name)
                : Optional.of(execution.catalog.function(name));
        return function.map(this::define);
    }

    /** Has Spark check and define a function, under a name that follows from what it does for this principal. */
    public String define(SqlFunction function) {
        String body = inside(function.body(), function.owner())
                .expression("(" + function.body().text() + ")");
        String definition = function.parameters().stream()
                        .map(parameter -> Quote.name(parameter.name()) + " "
                                + parameter.type().sql())
                        .collect(joining(", ", "(", ")"))
                + " RETURNS " + function.returns().sql() + " RETURN " + body;
        String name = "function_"
                + UUID.nameUUIDFromBytes(definition.getBytes(UTF_8)).toString().replace("-", "");
        SparkSession spark = execution.spark();
        if (!spark.sessionState().catalog().isTemporaryFunction(FunctionIdentifier.apply(name))) {
            spark.sql("CREATE OR REPLACE TEMPORARY FUNCTION " + name + definition);
        }
        return name;
    }

    /** The value of a built-in function without arguments that depends on the session. */
    Optional<String> sessionValue(String function) {
        return switch (Quote.folded(function)) {
            case "current_user", "session_user", "user" -> Optional.of(Quote.text(execution.principal.name()));
            case "current_catalog" -> Optional.of(Quote.text(execution.session.catalog));
            case "current_schema", "current_database" -> Optional.of(Quote.text(execution.session.schema));
            default -> Optional.empty();
        };
    }

    /** The reader's name and groups, as an array. */
    String identities() {
        return execution.principal.identities().stream().map(Quote::text).collect(joining(", ", "array(", ")"));
    }
}
