package dev.lockstep.databricks.declared;

import dev.lockstep.core.model.Config;
import dev.lockstep.core.sql.Token;
import dev.lockstep.databricks.sql.Sql;
import dev.lockstep.databricks.sql.Syntax;
import dev.lockstep.databricks.traits.Check;
import dev.lockstep.databricks.traits.ForeignKey;
import dev.lockstep.databricks.traits.Key;
import dev.lockstep.databricks.traits.KeyOptions;
import dev.lockstep.databricks.traits.NotNull;
import dev.lockstep.databricks.traits.Trait;
import dev.lockstep.events.RelationName;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Reads one entry of {@code constraints}. dbt lets any part of it be written as SQL in its {@code expression}. */
final class DeclaredConstraint {
    /** The words of the options that Databricks accepts. All but RELY restate its defaults. */
    private static final Set<String> OPTIONS = Set.of(
            "rely norely not enforced deferrable initially deferred enable novalidate match full on update delete no action"
                    .split(" "));

    private final Config config;
    private final RelationName relation;
    private final String expression;
    private final List<Token> tokens;
    private int at;
    private String name;
    private List<String> columns;

    private DeclaredConstraint(Config config, List<String> columns, RelationName relation) {
        this.config = config;
        this.relation = relation;
        this.expression = config.text("expression").orElse("");
        this.tokens = Syntax.LEXER.code(expression);
        this.name = Sql.fold(Syntax.name(config.text("name").orElse("")));
        this.columns = columns.isEmpty() ? Declared.names(config, "columns") : columns;
    }

    /** {@code column} is the column under which the entry stands, if any. A primary key brings NOT NULL along. */
    static List<Trait> read(Config config, List<String> column, RelationName relation) {
        DeclaredConstraint constraint = new DeclaredConstraint(config, column, relation);
        String type = config.required("type");
        return constraint.read(type.equals("custom") ? constraint.customType() : type);
    }

    private List<Trait> read(String type) {
        return switch (type) {
            case "not_null" -> notNull(columnNames()).toList();
            case "check" -> List.of(check());
            case "primary_key" -> {
                Key key = key(true);
                yield Stream.concat(notNull(key.columns()), Stream.of(key)).toList();
            }
            case "unique" -> List.of(key(false));
            case "foreign_key" -> List.of(foreignKey());
            default -> throw config.invalid("type", type + " is not a kind of constraint");
        };
    }

    private String customType() {
        if (accept("constraint") && at < tokens.size()) {
            name = Sql.fold(Syntax.name(tokens.get(at++).text()));
        }
        for (String type : List.of("not_null", "check", "primary_key", "unique", "foreign_key")) {
            if (accept(type.split("_"))) {
                return type;
            }
        }
        throw config.invalid("expression", "must start with PRIMARY KEY, FOREIGN KEY, UNIQUE, CHECK or NOT NULL");
    }

    private Check check() {
        if (at == tokens.size()) {
            throw config.invalid("expression", "is missing from a check");
        }
        return new Check(
                name, Syntax.LEXER.trim(expression.substring(tokens.get(at).start())));
    }

    private Key key(boolean primary) {
        columns = list(columns);
        return new Key(primary, name, columnNames(), options());
    }

    private ForeignKey foreignKey() {
        columns = list(columns);
        List<String> referenced = Declared.names(config, "to_columns");
        String parent = config.text("to").orElse("");
        if (accept("references") || parent.isEmpty()) {
            parent = dottedName();
            referenced = list(List.of());
        }
        referenced = referenced.stream().map(Syntax::name).toList();
        if (!referenced.isEmpty() && referenced.size() != columns.size()) {
            throw config.invalid("to_columns", "must be as many as columns");
        }
        return new ForeignKey(
                name, columnNames(), DeclaredTraits.qualified(config, "to", parent, relation), referenced, options());
    }

    private KeyOptions options() {
        List<Token> rest = tokens.subList(at, tokens.size());
        if (!rest.stream().allMatch(token -> OPTIONS.contains(Sql.fold(token.text())))) {
            throw config.invalid("expression", "must hold only options of a key, such as RELY");
        }
        return new KeyOptions(
                rest.stream().anyMatch(token -> token.is("rely")),
                columns.stream()
                        .filter(column -> !withoutTimeseries(column).equals(column))
                        .map(DeclaredConstraint::columnName)
                        .findFirst()
                        .orElse(""));
    }

    private List<String> columnNames() {
        if (columns.isEmpty()) {
            throw config.invalid("columns", "is missing");
        }
        return columns.stream().map(DeclaredConstraint::columnName).toList();
    }

    private String dottedName() {
        List<String> parts = new ArrayList<>();
        while (at < tokens.size() && (parts.isEmpty() || accept(".")) && at < tokens.size()) {
            parts.add(tokens.get(at++).text());
        }
        return String.join(".", parts);
    }

    /** The list in parentheses that comes next, or else {@code absent}. */
    private List<String> list(List<String> absent) {
        if (!accept("(")) {
            return absent;
        }
        int start = tokens.get(at - 1).end();
        while (!accept(")")) {
            if (++at > tokens.size()) {
                throw config.invalid("expression", "lacks a closing parenthesis");
            }
        }
        return Syntax.split(expression.substring(start, tokens.get(at - 1).start()), ",");
    }

    private boolean accept(String... words) {
        for (int word = 0; word < words.length; word++) {
            if (at + word >= tokens.size() || !tokens.get(at + word).is(words[word])) {
                return false;
            }
        }
        at += words.length;
        return true;
    }

    private static Stream<Trait> notNull(List<String> columns) {
        return columns.stream().map(NotNull::new);
    }

    private static String columnName(String column) {
        return Sql.fold(Syntax.name(withoutTimeseries(column)));
    }

    private static String withoutTimeseries(String column) {
        return column.replaceFirst("(?i)\\stimeseries$", "");
    }
}
