package dev.lockstep.dbt.graph;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.model.Limits;
import dev.lockstep.core.model.Names;
import dev.lockstep.dbt.graph.Model.Code;
import dev.lockstep.dbt.graph.Model.State;
import dev.lockstep.dbt.jinja.Variables;
import dev.lockstep.dbt.profile.Adapter;
import dev.lockstep.dbt.text.Place;
import dev.lockstep.events.ColumnDefinition;
import dev.lockstep.events.DataTest;
import dev.lockstep.events.DeploymentModel;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.RelationName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Turns a compiled project into the models of a deployment. */
public final class Definitions {
    private final Adapter adapter;
    private final Graph graph;

    private Definitions(Adapter adapter, Graph graph) {
        this.adapter = adapter;
        this.graph = graph;
    }

    public static List<DeploymentModel> of(Compiled compiled, Adapter adapter, Selection selection, Notes notes) {
        Graph graph = new Graph(compiled.resources());
        Map<String, Model> models = new HashMap<>();
        compiled.models().forEach(model -> models.put(model.id(), model));
        TestPlacement tests = new TestPlacement(graph, models.keySet(), compiled.checks(), adapter, notes);
        Set<String> selected = selection.of(graph, notes);
        Definitions definitions = new Definitions(adapter, graph);
        Map<RelationName, Resource> owners = new HashMap<>();
        List<DeploymentModel> all = new ArrayList<>();
        for (String id : tests.order()) {
            Model model = models.get(id);
            if (model != null) {
                Resource resource = graph.get(id);
                claim(resource, owners);
                if (selected.contains(id)) {
                    validate(resource, model);
                }
                all.add(new DeploymentModel(definitions.define(resource, model, tests.of(id)), selected.contains(id)));
            }
        }
        return all;
    }

    private static void claim(Resource model, Map<RelationName, Resource> owners) {
        Resource other = owners.put(model.relation(), model);
        if (other != null) {
            throw Place.of(model.path())
                    .error("builds " + Names.of(model.relation()) + ", as " + other.path()
                            + " does; give one of them another alias or schema");
        }
        if (Variables.holdsPlaceholder(Names.of(model.relation()))) {
            throw Place.of(model.path()).error("the name of its relation holds a secret; use an ordinary variable");
        }
    }

    private static void validate(Resource resource, Model model) {
        Place file = Place.of(resource.path());
        State state = model.state();
        if (state.kind() == State.Kind.INVALID) {
            throw new BadInput(state.detail());
        }
        if (state.kind() != State.Kind.REFUSED && model.full().sql().isBlank()) {
            throw file.error("has no SQL; write a SELECT, or disable the model");
        }
    }

    private ModelDefinition define(Resource resource, Model model, List<DataTest> tests) {
        String password =
                model.config().path("connection_overrides").path("password").asText("");
        if (!password.isEmpty() && !Variables.holdsPlaceholder(password)) {
            throw Place.of(resource.path())
                    .error("connection_overrides.password would be kept in Kafka; read it with env_var(), and list"
                            + " that variable under secret_env_vars in the profile");
        }
        Code full = model.full();
        Code incremental = model.incremental();
        JsonNode properties = model.properties();
        State state = model.state();
        List<ColumnDefinition> columns = new ArrayList<>();
        properties.path("columns").forEach(column -> columns.add(column(column)));
        // Only a contract gives their order a meaning, and a tool that sorts a manifest's keys changes it.
        if (!Configs.hasContract(model.config())) {
            columns.sort(Comparator.comparing(ColumnDefinition::getName));
        }
        return new ModelDefinition(
                resource.name(),
                resource.relation(),
                resource.materialized(),
                statement(resource, full.sql()),
                resource.incremental() && !incremental.sql().isBlank() ? statement(resource, incremental.sql()) : null,
                graph.relations(resource.parents().keySet()),
                Configs.ofModel(resource.materialized(), model.config(), properties.path("constraints")),
                properties.path("description").asText("").strip(),
                columns,
                tests,
                hooks(resource, full.preHooks()),
                hooks(resource, full.postHooks()),
                otherHooks(resource, model, Code::preHooks),
                otherHooks(resource, model, Code::postHooks),
                state.kind() == State.Kind.FROZEN ? Instant.parse(state.detail()) : null,
                false,
                state.kind() == State.Kind.REFUSED ? state.detail() : null,
                resource.path(),
                model.moments());
    }

    private static ColumnDefinition column(JsonNode column) {
        return new ColumnDefinition(
                column.path("name").asText(),
                column.path("description").asText("").strip(),
                column.path("data_type").textValue(),
                Configs.ofColumn(column));
    }

    private @Nullable List<String> otherHooks(Resource resource, Model model, Function<Code, List<String>> part) {
        List<String> other = hooks(resource, part.apply(model.incremental()));
        return model.incremental().sql().isEmpty() || other.equals(hooks(resource, part.apply(model.full())))
                ? null
                : other;
    }

    private List<String> hooks(Resource resource, List<String> hooks) {
        List<String> statements = new ArrayList<>();
        hooks.forEach(hook -> statements.add(statement(resource, hook)));
        statements.removeIf(String::isEmpty);
        return statements;
    }

    private String statement(Resource resource, String sql) {
        if (Limits.tooMuchSql(sql)) {
            throw Place.of(resource.path())
                    .error("has more SQL than the limit of " + (Limits.SQL_BYTES >> 20) + " MB; split the model");
        }
        return Statements.tidy(adapter, sql);
    }
}
