package dev.lockstep.clickhouse.model;

import static java.util.stream.Collectors.joining;

import dev.lockstep.clickhouse.catalog.Action;
import dev.lockstep.clickhouse.sql.Code;
import dev.lockstep.clickhouse.sql.Select;
import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.model.Config;
import dev.lockstep.core.model.Hooks;
import dev.lockstep.core.model.Names;
import dev.lockstep.core.sql.Token;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.RelationName;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** What a model asks for, whatever its materialization. Each method throws {@link BadInput} for a wrong value. */
public final class Spec {
    private static final Pattern PRIVILEGE = Pattern.compile("[A-Za-z][A-Za-z ]*");

    /** "4096", as an environment variable gives it, is 4096, except for the settings that name something. */
    private static final Pattern NUMBER = Pattern.compile("0|-?[1-9]\\d*|true|false");

    private static final Pattern TEXT_SETTING =
            Pattern.compile("(.*_)?(comment|policy|disk|workload|token|tag|key|name|path|representation|delimiter)");

    private final ModelDefinition model;
    private final Config config;

    public Spec(ModelDefinition model) {
        this.model = model;
        this.config = Config.of(model);
    }

    public ModelDefinition model() {
        return model;
    }

    public Config config() {
        return config;
    }

    public RelationName name() {
        return model.getRelation();
    }

    public boolean is(String materialized) {
        return model.getMaterialized().equals(materialized);
    }

    public BadInput invalid(String problem) {
        return new BadInput(Names.of(model) + ": " + problem);
    }

    public BadInput nameTaken(RelationName view) {
        return invalid(
                "its view would be " + Names.of(view) + ", which is another relation; rename the model or the branch");
    }

    public String sql() {
        return statement(model.getSql());
    }

    /** A query of this model's, which more SQL can follow. */
    public String statement(String sql) {
        Code code = Code.of(sql);
        if (code.size() == 0) {
            throw invalid("it has no query");
        }
        if (code.tokens().stream().anyMatch(token -> token.is(";"))) {
            throw invalid("it has more than one statement; move the others to pre_hook or post_hook");
        }
        return code.text();
    }

    public Select select(String sql) {
        return new Select(sql, name().getSchemaName());
    }

    /** The query as a view stores it, so that query_settings hold whenever it runs. */
    public String stored(String sql) {
        return select(sql).with(assignments("query_settings"));
    }

    /** A dictionary of settings as {@code name = value}. */
    public List<String> assignments(String key) {
        return values(key).entrySet().stream()
                .map(setting -> setting.getKey() + " = " + setting.getValue())
                .toList();
    }

    /** A dictionary of settings, each value as SQL. */
    public Map<String, String> values(String key) {
        Config section = config.section(key);
        Map<String, String> values = new TreeMap<>();
        for (String name : section.keys()) {
            if (!name.matches("\\w+")) {
                throw section.invalid(name, "is not the name of a setting");
            }
            String value = section.required(name);
            Code code = Code.of(value);
            boolean quoted = code.size() == 1 && code.isKind(0, Token.Kind.STRING) && value.endsWith("'");
            boolean text = section.raw(name).orElseThrow().isTextual()
                    && (!NUMBER.matcher(value).matches()
                            || TEXT_SETTING.matcher(name).matches());
            values.put(name, text && !quoted ? Sql.literal(value) : value);
        }
        return values;
    }

    /** The settings for each statement and probe: from sql_header, SET hooks and query_settings. */
    public Map<String, String> settings() {
        List<Code> assignments = new ArrayList<>();
        for (Code statement : Code.of(config.text("sql_header").orElse("")).split(";")) {
            if (!statement.is(0, "set")) {
                throw config.invalid("sql_header", "can hold only SET statements; move the rest to pre_hook");
            }
            assignments.addAll(statement.from(1).split(","));
        }
        for (String hook : Hooks.settings(model)) {
            Code.of(hook)
                    .split(";")
                    .forEach(set -> assignments.addAll(set.from(1).split(",")));
        }
        assignments("query_settings").forEach(setting -> assignments.add(Code.of(setting)));
        Map<String, String> settings = new TreeMap<>();
        for (Code assignment : assignments) {
            if (!assignment.is(1, "=") || assignment.size() < 3) {
                throw invalid("a SET in a hook or in sql_header must have the form name = value");
            }
            Code value = assignment.from(2);
            settings.put(Action.SET + assignment.value(0), value.size() == 1 ? value.value(0) : value.text());
        }
        return settings;
    }

    /** Empty when the comment is not the model's to set. */
    public Optional<String> description() {
        return config.section("persist_docs").flag("relation", false)
                ? Optional.of(model.getDescription())
                : Optional.empty();
    }

    public Map<String, String> columnComments() {
        Map<String, String> comments = new LinkedHashMap<>();
        if (config.section("persist_docs").flag("columns", false) && !is("dictionary")) {
            model.getColumns().forEach(column -> comments.put(column.getName(), column.getDescription()));
        }
        return comments;
    }

    /** Each grant as {@code PRIVILEGE:grantee}. */
    public Set<String> grants() {
        Config section = config.section("grants");
        Set<String> grants = new TreeSet<>();
        for (String privilege : section.keys()) {
            if (!PRIVILEGE.matcher(privilege).matches()) {
                throw section.invalid(privilege, "is not a privilege");
            }
            section.list(privilege).forEach(grantee -> grants.add(privilege.toUpperCase(Locale.ROOT) + ":" + grantee));
        }
        return grants;
    }

    public boolean contracted() {
        return config.section("contract").flag("enforced", false);
    }

    /** One of {@code choices}, of which the first is the default. */
    public String choice(String key, String... choices) {
        String value = config.text(key).orElse(choices[0]);
        if (!List.of(choices).contains(value)) {
            throw config.invalid(key, "must be one of " + String.join(", ", choices));
        }
        return value;
    }

    /** A piece of SQL from the config, or nothing. A list is joined by commas. */
    public String fragment(Config owner, String key) {
        String text = owner.list(key).stream().map(Code.LEXER::trim).collect(joining(", "));
        if (Code.of(text).tokens().stream().anyMatch(token -> token.is(";"))) {
            throw owner.invalid(key, "must not hold a semicolon");
        }
        return text;
    }

    public String requiredFragment(Config owner, String key) {
        String text = fragment(owner, key);
        if (text.isEmpty()) {
            throw owner.invalid(key, "is missing");
        }
        return text;
    }
}
