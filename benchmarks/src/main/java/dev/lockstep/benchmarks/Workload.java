package dev.lockstep.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A seeded dbt project: 40% views, 30% tables, 15% delete+insert incrementals and 15% materialized views. */
final class Workload implements Fixture {
    private static final int MODELS_PER_SOURCE = 30;
    private static final int ROWS = 1000;
    private static final String COLUMNS = "id, kind, amount";

    private final List<List<Model>> layers = new ArrayList<>();
    private final int sources;
    private final String description;
    private int edits;

    enum Kind {
        VIEW,
        TABLE,
        INCREMENTAL,
        MATERIALIZED_VIEW
    }

    /** A model with no parents reads the source with that number. */
    record Model(String name, int schema, Kind kind, int source, List<Model> parents) {
        String database() {
            return "bench_s" + schema;
        }

        String relation() {
            return database() + "." + name;
        }
    }

    static Workload layered(long seed, int models) {
        return new Workload(seed, models, 12, 6);
    }

    /** With as many layers as models it is one chain, which a materialized view would break. */
    Workload(long seed, int models, int schemas, int depth) {
        description = "%d models, %d schemas, %d layers, seed %d".formatted(models, schemas, depth, seed);
        sources = 1 + models / MODELS_PER_SOURCE;
        Random random = new Random(seed);
        List<Model> above = List.of();
        for (int layer = 0; layer < depth; layer++) {
            List<Model> made = new ArrayList<>();
            for (int index = layer * models / depth; index < (layer + 1) * models / depth; index++) {
                int share = random.nextInt(depth == models ? 85 : 100);
                Kind kind = share < 40
                        ? Kind.VIEW
                        : share < 70 ? Kind.TABLE : share < 85 ? Kind.INCREMENTAL : Kind.MATERIALIZED_VIEW;
                List<Model> parents = new ArrayList<>();
                // A materialized view must be driven by inserts, so it reads a source. A view has one parent, or the
                // queries below a stack of views would grow with each layer.
                int wanted = above.isEmpty() || kind == Kind.MATERIALIZED_VIEW
                        ? 0
                        : kind == Kind.VIEW ? 1 : 1 + random.nextInt(2);
                while (parents.size() < wanted) {
                    parents.add(above.get(random.nextInt(above.size())));
                }
                made.add(new Model("m" + index, random.nextInt(schemas), kind, random.nextInt(sources), parents));
            }
            layers.add(made);
            above = made.isEmpty() ? above : made;
        }
    }

    List<Model> models() {
        return layers.stream().flatMap(List::stream).toList();
    }

    @Override
    public Map<String, String> sources() {
        Map<String, String> statements = new LinkedHashMap<>();
        for (int source = 0; source < sources; source++) {
            statements.put(
                    "source" + source,
                    ("CREATE TABLE raw.source%d ENGINE = MergeTree ORDER BY id AS SELECT number AS id, toString(number %% 7) AS kind,"
                                    + " intHash64(number + %1$d) %% 1000 AS amount FROM numbers(%d)")
                            .formatted(source, ROWS));
        }
        return statements;
    }

    @Override
    public Map<String, String> files() {
        return models().stream().collect(Collectors.toMap(Model::name, Workload::text));
    }

    @Override
    public List<String> relations() {
        return models().stream().map(Model::relation).toList();
    }

    @Override
    public String toString() {
        return description;
    }

    /** Sends each model's statements straight to the server, a layer at a time. */
    Timing timeBare(Server server, Function<Model, List<String>> statements) throws Exception {
        return server.time(() -> {
            for (String database :
                    models().stream().map(Model::database).distinct().toList()) {
                server.send("CREATE DATABASE " + database);
            }
            for (List<Model> layer : layers) {
                server.sendAll(layer, statements);
            }
        });
    }

    /** The fewest statements that build the model. */
    static List<String> bare(Model model) {
        String query = query(model, Model::relation, "raw.source" + model.source());
        String table = "CREATE TABLE " + model.relation() + " ENGINE = MergeTree ORDER BY id AS " + query;
        return switch (model.kind()) {
            case VIEW -> List.of("CREATE VIEW " + model.relation() + " AS " + query);
            case TABLE, INCREMENTAL -> List.of(table);
            case MATERIALIZED_VIEW ->
                List.of(
                        table,
                        "CREATE MATERIALIZED VIEW " + model.relation() + "_mv TO " + model.relation() + " AS " + query);
        };
    }

    /** Changes a view about a third of the way down, without changing its rows. */
    void editOneView(Path folder) throws IOException {
        Model view = Stream.concat(layers.stream().skip(layers.size() / 3), layers.stream())
                .flatMap(List::stream)
                .filter(model -> model.kind() == Kind.VIEW)
                .findFirst()
                .orElseThrow();
        Files.writeString(Fixture.file(folder, view.name()), text(view) + " and amount != " + (ROWS + edits++) + "\n");
    }

    private static String text(Model model) {
        String options = switch (model.kind()) {
            case VIEW -> "";
            case TABLE, MATERIALIZED_VIEW -> ", order_by='id'";
            case INCREMENTAL -> ", order_by='id', unique_key='id', incremental_strategy='delete+insert'";
        };
        return "{{ config(materialized='%s', schema='s%d'%s) }}\n%s\n%s"
                .formatted(
                        model.kind().name().toLowerCase(Locale.ROOT),
                        model.schema(),
                        options,
                        query(
                                model,
                                parent -> "{{ ref('" + parent.name() + "') }}",
                                "{{ source('raw', 'source" + model.source() + "') }}"),
                        model.kind() == Kind.INCREMENTAL
                                ? "{% if is_incremental() %} and id + 100 > (select max(id) from {{ this }}) {% endif %}\n"
                                : "");
    }

    private static String query(Model model, Function<Model, String> reference, String source) {
        List<String> parents = model.parents().stream().map(reference).toList();
        return "select " + COLUMNS + " from " + (parents.isEmpty() ? source : parents.get(0))
                + " where id != " + (model.name().hashCode() & 1023)
                + (parents.size() < 2 ? "" : " and id in (select id from " + parents.get(1) + ")");
    }
}
