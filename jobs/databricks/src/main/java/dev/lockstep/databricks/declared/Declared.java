package dev.lockstep.databricks.declared;

import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.model.Config;
import dev.lockstep.core.model.Hashes;
import dev.lockstep.core.model.Hooks;
import dev.lockstep.core.model.Names;
import dev.lockstep.core.planning.Moments;
import dev.lockstep.databricks.sql.Column;
import dev.lockstep.databricks.sql.Meaning;
import dev.lockstep.databricks.sql.Setup;
import dev.lockstep.databricks.sql.Sql;
import dev.lockstep.databricks.sql.Syntax;
import dev.lockstep.databricks.traits.Clustering;
import dev.lockstep.databricks.traits.Trait;
import dev.lockstep.databricks.traits.Traits;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.RelationName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a model asks of Databricks, checked and with its spelling removed.
 *
 * @param definition a hash of what decides the contents
 * @param partitioning in lower case
 * @param optimize what follows OPTIMIZE and the table's name, when rows are to be optimized after a write
 * @param increment how an incremental model advances
 */
public record Declared(
        ModelDefinition model,
        Config config,
        boolean view,
        String definition,
        List<Trait> traits,
        List<String> partitioning,
        Optional<String> location,
        Optional<String> optimize,
        Optional<Increment> increment,
        Setup setup) {
    private static final Pattern NAME = Pattern.compile("[^./ \\p{Cntrl}]{1,255}");
    private static final List<String> MATERIALIZATIONS = List.of("view", "table", "incremental");

    /** Settings that cannot change a query's rows. */
    private static final Pattern TUNING =
            Pattern.compile("(re)?set (query_tags|statement_timeout|use_cached_result|max_file_partition_bytes)\\b");

    /** Throws {@link BadInput} for anything that dbt would act on and Lockstep cannot. */
    public static Declared of(ModelDefinition model) {
        Config config = Config.of(model);
        if (!MATERIALIZATIONS.contains(model.getMaterialized())) {
            throw config.invalid(
                    "materialized: " + model.getMaterialized(),
                    "is not supported on Databricks; use view, table or incremental, or leave this model to dbt");
        }
        checkName(model, config);
        boolean view = model.getMaterialized().equals("view");
        if (!view) {
            checkStorage(config);
        }
        List<Trait> traits = DeclaredTraits.of(model, config, view);
        boolean clustered = !Traits.only(Clustering.class, traits).isEmpty();
        List<String> partitioning = view ? List.of() : columns(config, "partition_by");
        if (clustered && !partitioning.isEmpty()) {
            throw config.invalid("partition_by", "cannot be combined with liquid clustering; keep one of them");
        }
        Setup setup = setup(model, config);
        return new Declared(
                model,
                config,
                view,
                Hashes.of(
                        view,
                        Meaning.ofQuery(Moments.steady(model, model.getSql())),
                        Stream.concat(
                                        setup.statements().stream(),
                                        contract(model, config).stream()
                                                .map(column -> column.name() + " " + column.type()))
                                .map(text -> Meaning.ofCondition(Moments.steady(model, text)))
                                .filter(meaning -> !TUNING.matcher(meaning).lookingAt())
                                .toList()),
                traits,
                partitioning,
                view ? Optional.empty() : location(model.getRelation(), config),
                view ? Optional.empty() : optimize(config, clustered),
                model.getMaterialized().equals("incremental")
                        ? Optional.of(Increment.of(config, partitioning))
                        : Optional.empty(),
                setup);
    }

    /** With the SET hooks of an incremental run, where they differ. */
    public Declared advancing() {
        List<String> hooks = model.getIncrementalPreHooks();
        return hooks == null
                ? this
                : new Declared(
                        model,
                        config,
                        view,
                        definition,
                        traits,
                        partitioning,
                        location,
                        optimize,
                        increment,
                        setup(
                                ModelDefinition.newBuilder(model)
                                        .setPreHooks(hooks)
                                        .build(),
                                config));
    }

    public boolean hasContract() {
        return enforced(config);
    }

    /** The columns of an enforced contract, with their types as they were written. */
    public List<Column> contract() {
        return contract(model, config);
    }

    public BadInput invalid(String problem) {
        return new BadInput(Names.of(model) + ": " + problem);
    }

    /** Names as they were written. dbt pastes a single text into the statement, so it may be a list with commas. */
    static List<String> names(Config config, String key) {
        List<String> names = config.list(key);
        return names.size() == 1 ? Syntax.split(names.get(0), ",") : names;
    }

    /** The same without backticks, and in lower case. */
    static List<String> columns(Config config, String key) {
        return names(config, key).stream().map(Syntax::name).map(Sql::fold).toList();
    }

    /** An enforced contract decides the order and types of the columns. */
    private static List<Column> contract(ModelDefinition model, Config config) {
        return enforced(config)
                ? model.getColumns().stream()
                        .map(column -> new Column(
                                Syntax.name(column.getName()),
                                Syntax.LEXER.trim(Objects.toString(column.getDataType(), ""))))
                        .toList()
                : List.of();
    }

    private static boolean enforced(Config config) {
        return config.section("contract").flag("enforced", false);
    }

    private static void checkName(ModelDefinition model, Config config) {
        RelationName relation = model.getRelation();
        if (relation.getCatalog().isEmpty() || relation.getCatalog().equals("hive_metastore")) {
            throw config.invalid("catalog", "must name a catalog of Unity Catalog; set it in the profile");
        }
        for (String part : List.of(relation.getCatalog(), relation.getSchemaName(), relation.getName())) {
            if (!NAME.matcher(part).matches() || !part.equals(Sql.fold(part))) {
                throw config.invalid(
                        "the name \"" + part + "\"",
                        "is not one that Unity Catalog stores: use up to 255 lower-case characters, with no dot, space"
                                + " or slash");
            }
        }
    }

    private static void checkStorage(Config config) {
        Map.of("file_format", "delta", "table_format", "default", "persist_constraints", "false")
                .forEach((key, supported) -> config.text(key)
                        .filter(value -> !value.equalsIgnoreCase(supported))
                        .ifPresent(value -> {
                            throw unsupported(config, key + ": " + value);
                        }));
        for (String key : List.of("clustered_by", "buckets", "options", "catalog_name")) {
            if (config.raw(key)
                    .filter(value -> value.isValueNode() || !value.isEmpty())
                    .isPresent()) {
                throw unsupported(config, key);
            }
        }
    }

    private static BadInput unsupported(Config config, String key) {
        return config.invalid(key, "is not supported on Databricks; remove it, or leave this model to dbt");
    }

    public static Setup setup(ModelDefinition model, Config config) {
        List<String> statements = new ArrayList<>();
        List<String> settings = Hooks.settings(model);
        model.getPreHooks().stream()
                .filter(hook -> settings.contains(hook) || Syntax.changesSession(hook))
                .forEach(hook -> statements.addAll(Syntax.split(hook, ";")));
        config.text("sql_header").ifPresent(header -> statements.addAll(Syntax.split(header, ";")));
        if (!statements.stream().allMatch(Syntax::changesSession)) {
            throw config.invalid(
                    "sql_header and SET hooks",
                    "run before each statement of the model, so they may only SET, DECLARE, USE or CREATE TEMPORARY"
                            + " objects; move the rest to a hook of its own");
        }
        return Setup.of(statements, config);
    }

    private static Optional<String> location(RelationName relation, Config config) {
        List<String> folders = config.flag("include_full_name_in_path", false)
                ? List.of(relation.getCatalog(), relation.getSchemaName(), relation.getName())
                : List.of(relation.getName());
        return config.text("location_root")
                .map(root -> String.join(
                        "/",
                        Stream.concat(Stream.of(root.replaceAll("/+$", "")), folders.stream())
                                .toList()));
    }

    private static Optional<String> optimize(Config config, boolean clustered) {
        List<String> zorder = columns(config, "zorder");
        if (config.flag("skip_optimize", false) || (!clustered && zorder.isEmpty())) {
            return Optional.empty();
        }
        return Optional.of(clustered ? "" : " ZORDER BY " + Sql.SQL.identifiers(zorder));
    }
}
