package dev.lockstep.databricks;

import static dev.lockstep.databricks.Fixtures.column;
import static dev.lockstep.databricks.Fixtures.with;

import dev.lockstep.core.testing.Models;
import dev.lockstep.events.ColumnDefinition;
import dev.lockstep.events.ModelDefinition;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.IntConsumer;

/** What a model means, as one of three choices for each aspect. {@link #spell} writes it in one of many ways. */
record Blueprint(String materialized, Map<Aspect, Integer> choices) {
    enum Aspect {
        QUERY(true),
        COMMENT(true),
        COLUMN_COMMENT(true),
        TAG(true),
        COLUMN_TAG(true),
        PROPERTY(true),
        GRANT(true),
        PRIMARY_KEY(false),
        UNIQUE(false),
        FOREIGN_KEY(false),
        NOT_NULL(false),
        CHECK(false),
        MASK(false),
        ROW_FILTER(false),
        CLUSTERING(false);

        final boolean onViews;

        Aspect(boolean onViews) {
            this.onViews = onViews;
        }
    }

    private static final List<String> TEXTS = List.of("", "it's \"a\" `b` \\n; -- é", "two\nlines\\");

    static Blueprint random(String materialized, Random random) {
        Map<Aspect, Integer> choices = new EnumMap<>(Aspect.class);
        for (Aspect aspect : Aspect.values()) {
            if (aspect.onViews || !materialized.equals("view")) {
                boolean rare = aspect == Aspect.MASK || aspect == Aspect.ROW_FILTER;
                choices.put(aspect, rare && random.nextBoolean() ? 0 : random.nextInt(3));
            }
        }
        return new Blueprint(materialized, choices);
    }

    Blueprint edit(Aspect aspect, Random random) {
        Map<Aspect, Integer> edited = new EnumMap<>(choices);
        edited.put(aspect, (choices.get(aspect) + 1 + random.nextInt(2)) % 3);
        return new Blueprint(materialized, edited);
    }

    ModelDefinition spell(String schema, String name, Random random) {
        return new Spelling(this, schema, name, random).model();
    }

    private static final class Spelling {
        private final Blueprint blueprint;
        private final String schema;
        private final String name;
        private final Random random;
        private final List<Map<String, Object>> constraints = new ArrayList<>();
        private final Map<String, Map<String, Object>> columns = new HashMap<>();

        Spelling(Blueprint blueprint, String schema, String name, Random random) {
            this.blueprint = blueprint;
            this.schema = schema;
            this.name = name;
            this.random = random;
            List.of("id", "amount", "email").forEach(column -> columns.put(column, new HashMap<>()));
        }

        ModelDefinition model() {
            String sql = any("%s", "(%s)", "-- why\r\n%s;", "%s -- done")
                    .formatted(String.join(
                            any(" ", "\n  ", " /* and */ "),
                            word("select"),
                            "1",
                            word("as"),
                            "Id,",
                            word("abs") + "(" + of(Aspect.QUERY) + ")",
                            "as amount,",
                            any("'a'", "\"a\""),
                            "as",
                            any("email", "`email`")));
            Models model = Models.of(blueprint.materialized, schema + "." + name, sql)
                    .config("unique_key", any("id", List.of("ID")))
                    .config("persist_docs", Map.of("relation", any(true, "true"), "columns", true));
            choose(
                    Aspect.TAG,
                    n -> model.config("databricks_tags", Map.of("team", any(n, "" + n), "key" + n, TEXTS.get(1))));
            choose(
                    Aspect.COLUMN_TAG,
                    n -> columns.get("email").put("databricks_tags", Map.of("pii", n == 1 ? "" : "high")));
            choose(
                    Aspect.PROPERTY,
                    n -> model.config(
                            "tblproperties", Map.of("note" + n, TEXTS.get(n), "reviewed", any(true, "True"))));
            choose(
                    Aspect.GRANT,
                    n -> model.config("grants", Map.of(word("select"), any("team " + n, List.of("`team " + n + "`")))));
            choose(
                    Aspect.MASK,
                    n -> columns.get("email")
                            .put(
                                    "column_mask",
                                    n == 1
                                            ? Map.of("function", qualified("hide"))
                                            : Map.of(
                                                    "function",
                                                    qualified("blur"),
                                                    "using_columns",
                                                    name("amount") + any(",", " , ") + name("id"))));
            choose(
                    Aspect.ROW_FILTER,
                    n -> model.config(
                            "row_filter",
                            Map.of(
                                    "function",
                                    qualified("visible"),
                                    "columns",
                                    List.of(name(n == 1 ? "id" : "amount")))));
            choose(
                    Aspect.CLUSTERING,
                    n -> model.config(
                            n == 1 ? "liquid_clustered_by" : "auto_liquid_cluster",
                            n == 1 ? any(List.of(name("id"), name("amount")), "id, amount") : true));
            addConstraints();
            Collections.shuffle(constraints, random);
            List<ColumnDefinition> described = new ArrayList<>();
            columns.forEach((column, config) -> described.add(
                    column(word(column), column.equals("amount") ? TEXTS.get(of(Aspect.COLUMN_COMMENT)) : "", config)));
            return model.config("constraints", constraints)
                    .with(builder -> builder.setIncrementalSql(sql)
                            .setDescription(TEXTS.get(of(Aspect.COMMENT)))
                            .setColumns(described))
                    .build();
        }

        private void addConstraints() {
            choose(
                    Aspect.PRIMARY_KEY,
                    n -> constrain(
                            "id",
                            "primary_key",
                            Map.of(
                                    "expression",
                                    n == 1 ? any("", "norely", "NOT ENFORCED") : any("RELY", "not enforced rely"))));
            choose(Aspect.UNIQUE, n -> constrain("email", "unique", Map.of("name", word(name + "_unique_" + n))));
            choose(Aspect.NOT_NULL, n -> constrain(n == 1 ? "amount" : "email", "not_null", Map.of()));
            choose(
                    Aspect.FOREIGN_KEY,
                    n -> constrain(
                            "amount",
                            "foreign_key",
                            any(
                                    Map.of("to", qualified("parent" + n), "to_columns", List.of(name("key"))),
                                    Map.of(
                                            "expression",
                                            word("references") + " " + qualified("parent" + n) + any("", " (KEY)")))));
            choose(Aspect.CHECK, n -> {
                String condition = word("abs") + any("(", " ( ") + name("amount") + ")" + any("!=", " <> ") + (n + 10);
                constraints.add(any(
                        Fixtures.check(any("%s", "(%s)").formatted(condition)),
                        Map.of("type", "custom", "expression", word("check") + " (" + condition + ")")));
            });
        }

        /** Under the column or under the model. */
        @SuppressWarnings("unchecked")
        private void constrain(String column, String type, Map<String, Object> rest) {
            Map<String, Object> constraint = with(rest, "type", type);
            if (random.nextBoolean()) {
                constraints.add(with(constraint, "columns", any(List.of(name(column)), name(column))));
            } else {
                ((List<Object>) columns.get(column).computeIfAbsent("constraints", key -> new ArrayList<>()))
                        .add(constraint);
            }
        }

        private void choose(Aspect aspect, IntConsumer unlessAbsent) {
            if (of(aspect) > 0) {
                unlessAbsent.accept(of(aspect));
            }
        }

        private int of(Aspect aspect) {
            return blueprint.choices.getOrDefault(aspect, 0);
        }

        private String qualified(String object) {
            return any("", word(schema) + ".", "`" + schema.replace(".", "`.`") + "`.") + name(object);
        }

        private String name(String text) {
            return any("%s", "`%s`").formatted(word(text));
        }

        private String word(String text) {
            return any(text, text.toUpperCase(Locale.ROOT));
        }

        @SafeVarargs
        private <T> T any(T... ways) {
            return ways[random.nextInt(ways.length)];
        }
    }
}
