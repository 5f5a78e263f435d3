package dev.lockstep.dbt.manifest;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.lockstep.core.model.BadInput;
import dev.lockstep.dbt.graph.Catalogue;
import dev.lockstep.dbt.graph.Configs;
import dev.lockstep.dbt.graph.Ephemerals;
import dev.lockstep.dbt.graph.Graph;
import dev.lockstep.dbt.graph.HookList;
import dev.lockstep.dbt.graph.Model.Code;
import dev.lockstep.dbt.graph.Model.State;
import dev.lockstep.dbt.graph.Overrides;
import dev.lockstep.dbt.graph.Rendering;
import dev.lockstep.dbt.graph.Resource;
import dev.lockstep.dbt.graph.Statements;
import dev.lockstep.dbt.jinja.OutsideSubset;
import dev.lockstep.dbt.jinja.Scope;
import dev.lockstep.dbt.jinja.Template;
import dev.lockstep.dbt.jinja.Template.Form;
import dev.lockstep.dbt.jinja.Variables;
import dev.lockstep.dbt.manifest.Macros.Trait;
import dev.lockstep.dbt.text.Place;
import dev.lockstep.dbt.text.TextFile;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Finds both forms of a manifest's model, with its hooks rendered. It never guesses which form a manifest holds. */
record Forms(Manifest manifest, Graph graph, Overrides overrides, Inputs inputs) {
    private static final String NEEDS_DBT = "a manifest holds one form of an incremental model and no rendered hooks,"
            + " and Lockstep cannot render the rest of this one; run `lockstep compile` in the project, and deploy the"
            + " file that it saves";

    record Both(Code full, Code incremental, State state) {}

    /** Empty when it takes dbt to render them. */
    Optional<Both> alone(Node node) {
        Set<String> doubts = new HashSet<>();
        return alone(node, doubts).filter(both -> doubts.isEmpty());
    }

    /** For a model that neither Lockstep nor a second pass has rendered. */
    Both needsDbt(Node node) {
        Set<String> doubts = new TreeSet<>();
        return refused(
                alone(node, doubts).isEmpty()
                        ? NEEDS_DBT
                        : "the manifest does not show which value dbt had for " + String.join(", ", doubts)
                                + "; give it with --vars or in the environment, or deploy the file that `lockstep compile` saves");
    }

    /** Adds to {@code doubts} the variables that it has read and that dbt's SQL does not vouch for. */
    private Optional<Both> alone(Node node, Set<String> doubts) {
        Optional<State> invalid = overrides.invalid(graph.get(node.id()));
        if (invalid.isPresent()) {
            return Optional.of(new Both(Code.UNKNOWN, Code.UNKNOWN, invalid.get()));
        }
        Optional<String> compiled = node.compiled();
        if (compiled.isEmpty()) {
            return Optional.of(refused("dbt did not compile it; compile again with this model selected"));
        }
        HookList hooks = HookList.of(node.config());
        if (hooksTouchWarehouse(node)) {
            return Optional.of(refused("one of its hooks queries the warehouse while dbt renders it, which would"
                    + " happen before the model is built; have the hook's macro return its SQL, or leave the model"
                    + " to dbt with --exclude"));
        }
        if (!isIncremental(node) && traits(node).contains(Trait.REFRESH_FLAG)) {
            return Optional.of(
                    refused(
                            "its SQL depends on --full-refresh, and only an incremental model can have two forms; use a var() in its place, or leave the model to dbt with --exclude"));
        }
        if (hasLostColumnOrder(node)) {
            return Optional.of(
                    refused(
                            "its contract orders its columns, and the manifest's keys have been reordered since dbt wrote it; deploy the file as dbt writes it"));
        }
        boolean twoForms = isIncremental(node) && traits(node).contains(Trait.FORM);
        if (!twoForms && texts(hooks).noneMatch(Template::hasJinja)) {
            Code code = new Code(compiled.get(), hooks.before(), hooks.after());
            return Optional.of(new Both(code, code, state(node)));
        }
        return inSubset(() -> {
                    Scope scope = scope(node, doubts);
                    Code full = render(node, twoForms, hooks, Form.FULL, scope);
                    Code incremental =
                            isIncremental(node) ? render(node, twoForms, hooks, Form.INCREMENTAL, scope) : full;
                    return new Both(full, incremental, state(node));
                })
                .filter(both -> !twoForms || agrees(node, doubts));
    }

    /** Agreeing with dbt on one form shows that the variables in that form are those that dbt had. */
    private boolean agrees(Node node, Set<String> doubts) {
        for (Form form : Form.values()) {
            Set<String> read = new HashSet<>();
            Code code = render(node, true, new HookList(List.of(), List.of()), form, scope(node, read));
            if (sameSql(code.sql(), node.compiled().orElseThrow())) {
                doubts.removeAll(read);
                return true;
            }
        }
        return false;
    }

    private Scope scope(Node node, Set<String> doubts) {
        return inputs.doubting(!node.packageName().equals(manifest.project()), doubts);
    }

    /** What the model holds of {@code run_started_at} and {@code invocation_id}. Hooks come from the second pass. */
    Map<String, String> moments(Node node, Code full, Stream<Manifest> passes) {
        String rendered = full.sql()
                + full.preHooks()
                + node.config().path("sql_header")
                + node.config().path("query_settings");
        String source = source(node) + HookList.of(node.config()).before();
        boolean readsClock = manifest.macros().traits(source).contains(Trait.CLOCK);
        Map<String, String> moments = new TreeMap<>();
        passes.forEach(
                pass -> pass.compilation().moments(rendered, readsClock, source).forEach(moments::putIfAbsent));
        return moments;
    }

    /** {@code node} was compiled in its full form, and {@code again} as {@link SecondPass} describes. */
    Optional<Both> withDbt(Node node, Node again) {
        String text = again.compiled().orElse("");
        int marker = text.lastIndexOf(SecondPass.MARKER);
        if (marker < 0) {
            return Optional.empty();
        }
        try {
            JsonNode rendered = Header.JSON.readTree(text.substring(marker + SecondPass.MARKER.length()));
            Code full = code(node.compiled().orElseThrow(), rendered.path("full"));
            Code incremental = rendered.path("is_incremental").asBoolean()
                    ? code(text.substring(0, marker), rendered.path("incremental"))
                    : Code.UNKNOWN;
            if (isIncremental(node)
                    && traits(node).contains(Trait.OWN_TABLE)
                    && sameSql(full.sql(), incremental.sql())) {
                return Optional.of(
                        refused(
                                "it looks for its own table, so dbt gives no full form while that exists; use is_incremental() in its place"));
            }
            return Optional.of(new Both(full, isIncremental(node) ? incremental : full, state(node)));
        } catch (JsonProcessingException e) {
            return Optional.empty();
        }
    }

    /** Whether dbt can render the incremental form without the model's table. */
    boolean isCertain(Node node) {
        return isIncremental(node)
                && !overrides.replaces("is_incremental")
                && !manifest.macros().touchesWarehouse(node.raw());
    }

    boolean hooksTouchWarehouse(Node node) {
        return texts(HookList.of(node.config())).anyMatch(manifest.macros()::touchesWarehouse);
    }

    /** A text that is no model, such as a run hook. Empty when it takes dbt. */
    Optional<String> text(Node node, String text) {
        Set<String> doubts = new HashSet<>();
        return !Template.hasJinja(text)
                ? Optional.of(text)
                : inSubset(() -> Template.parse(text, Place.of(node.path()))
                                .render(
                                        Variables.rendering(scope(node, doubts)
                                                .with(catalogue(node).reader(null))),
                                        Form.FULL))
                        .filter(rendered -> doubts.isEmpty());
    }

    private static Both refused(String reason) {
        return new Both(Code.UNKNOWN, Code.UNKNOWN, new State(State.Kind.REFUSED, reason));
    }

    private Code render(Node node, boolean withSql, HookList hooks, Form form, Scope scope) {
        Resource resource = graph.get(node.id());
        Template template = Template.file(withSql ? node.raw() : "", Place.of(node.path()));
        Rendering rendering = Rendering.of(resource, template, hooks, form, catalogue(node), scope);
        Code code = rendering.inlined(new Ephemerals(overrides.adapter(), graph, id -> ephemeralSql(node, id)));
        return withSql ? code : new Code(node.compiled().orElseThrow(), code.preHooks(), code.postHooks());
    }

    /** A model's {@code extra_ctes} hold each ephemeral model's SQL between a first and a last line. */
    private static String ephemeralSql(Node node, String id) {
        for (JsonNode cte : node.json().path("extra_ctes")) {
            String sql = cte.path("sql").asText("");
            if (cte.path("id").asText().equals(id) && sql.indexOf('\n') < sql.lastIndexOf('\n')) {
                return TextFile.clean(sql.substring(sql.indexOf('\n') + 1, sql.lastIndexOf('\n')));
            }
        }
        throw new OutsideSubset(Place.of(node.path()), "an ephemeral model that dbt did not compile");
    }

    /** dbt has resolved the node's refs already, across packages and versions, so only its parents can be meant. */
    private Catalogue catalogue(Node node) {
        List<Resource> parents = new ArrayList<>();
        node.parents().stream()
                .distinct()
                .filter(id -> manifest.find(id).isPresent())
                .forEach(id -> parents.add(graph.get(id)));
        return new Catalogue(overrides.adapter(), parents, Set.of(), Map.of());
    }

    private <T> Optional<T> inSubset(Supplier<T> render) {
        if (Overrides.RENDERING.stream().anyMatch(overrides::replaces)) {
            return Optional.empty();
        }
        try {
            return Optional.of(render.get());
        } catch (OutsideSubset | BadInput e) {
            return Optional.empty();
        }
    }

    /** dbt writes a column's name first. A tool that has moved that key has moved the columns too. */
    private boolean hasLostColumnOrder(Node node) {
        JsonNode columns = node.json().path("columns");
        return inputs.origin() != Inputs.Origin.OWN_COMPILE
                && Configs.hasContract(node.config())
                && columns.size() > 1
                && columns.valueStream()
                        .flatMap(column -> column.propertyStream().limit(1))
                        .anyMatch(first -> !first.getKey().equals("name"));
    }

    private State state(Node node) {
        Set<Trait> traits = isIncremental(node) ? traits(node) : Set.of();
        return traits.contains(Trait.QUERY) || traits.contains(Trait.CLOCK)
                ? new State(State.Kind.FROZEN, manifest.compilation().started().toString())
                : State.READY;
    }

    private Set<Trait> traits(Node node) {
        return manifest.macros().traits(source(node));
    }

    /** That of the model and of the ephemeral models that it takes in. */
    private String source(Node node) {
        StringBuilder text = new StringBuilder(node.raw());
        graph.ephemerals(graph.get(node.id()).parents().keySet())
                .forEach(inlined ->
                        text.append(manifest.find(inlined.id()).orElseThrow().raw()));
        return text.toString();
    }

    private boolean sameSql(String one, String other) {
        return Statements.tidy(overrides.adapter(), one).equals(Statements.tidy(overrides.adapter(), other));
    }

    private static Code code(String sql, JsonNode renderedHooks) {
        HookList hooks = HookList.of(renderedHooks);
        return new Code(sql, hooks.before(), hooks.after());
    }

    private static boolean isIncremental(Node node) {
        return node.materialized().equals("incremental");
    }

    private static Stream<String> texts(HookList hooks) {
        return Stream.concat(hooks.before().stream(), hooks.after().stream());
    }
}
