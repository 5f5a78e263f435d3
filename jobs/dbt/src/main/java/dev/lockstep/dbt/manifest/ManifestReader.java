package dev.lockstep.dbt.manifest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lockstep.dbt.graph.Check;
import dev.lockstep.dbt.graph.Compiled;
import dev.lockstep.dbt.graph.Configs;
import dev.lockstep.dbt.graph.Graph;
import dev.lockstep.dbt.graph.Model;
import dev.lockstep.dbt.graph.Notes;
import dev.lockstep.dbt.graph.Overrides;
import dev.lockstep.dbt.graph.Resource;
import dev.lockstep.dbt.graph.Statements;
import dev.lockstep.dbt.jinja.Template;
import dev.lockstep.dbt.profile.Adapter;
import dev.lockstep.dbt.profile.Target;
import dev.lockstep.events.RelationName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a project from its manifest, with dbt's own names, config and graph. */
public final class ManifestReader {
    private static final Set<String> RESOURCES = Set.of("model", "source", "seed", "snapshot", "function");

    private final Manifest manifest;
    private final Adapter adapter;
    private final Overrides overrides;
    private final Notes notes = new Notes();
    private final List<Resource> resources;
    private final Forms forms;
    private final ManifestTests tests;
    private final Concealer concealer;
    private final List<Node> built;
    private final Map<String, Forms.Both> known = new HashMap<>();

    /** {@code inputs} give secrets by value, as dbt had them: all text is concealed in one place, at the end. */
    public ManifestReader(Manifest manifest, Target target, Inputs inputs) {
        this.manifest = manifest;
        adapter = target.adapter();
        overrides = manifest.overrides(adapter);
        resources = manifest.all().stream()
                .filter(node -> RESOURCES.contains(node.type()))
                .map(this::resource)
                .toList();
        forms = new Forms(manifest, new Graph(resources), overrides, inputs);
        tests = new ManifestTests(manifest, overrides);
        concealer = new Concealer(target, manifest.variables());
        resources.forEach(concealer::checkNames);
        built = manifest.all().stream().filter(this::isBuilt).toList();
        if (!overrides.replaces("generate_schema_name")) {
            built.forEach(node -> checkSchema(node, target));
        }
        built.forEach(node -> forms.alone(node).ifPresent(both -> known.put(node.id(), both)));
    }

    public SecondPass secondPass() {
        List<Node> models =
                built.stream().filter(node -> !known.containsKey(node.id())).toList();
        return new SecondPass(
                models,
                models.stream().filter(forms::isCertain).map(Node::id).collect(Collectors.toSet()),
                Stream.concat(
                                manifest.ofType("test").stream().filter(tests::needsCompiling),
                                manifest.ofType("operation").stream()
                                        .filter(hook -> whyLeft(hook).isEmpty()
                                                && forms.text(hook, hook.raw()).isEmpty()))
                        .toList());
    }

    /** {@code second} is what dbt made of the {@link #secondPass}, if it ran. */
    public Compiled read(@Nullable Manifest second) {
        List<Model> models = new ArrayList<>();
        for (Node node : built) {
            Forms.Both both = Optional.ofNullable(known.get(node.id()))
                    .or(() -> again(node, second).flatMap(again -> forms.withDbt(node, again)))
                    .orElseGet(() -> forms.needsDbt(node));
            models.add(concealer.hide(new Model(
                    node.id(),
                    node.config(),
                    properties(node),
                    both.full(),
                    both.incremental(),
                    both.state(),
                    forms.moments(node, both.full(), Stream.concat(Stream.of(manifest), Stream.ofNullable(second))))));
        }
        List<Check> checks = manifest.ofType("test").stream()
                .flatMap(test -> tests.check(test, compiled(test, second), notes).stream())
                .map(concealer::hide)
                .toList();
        return new Compiled(
                manifest.project(),
                resources,
                models,
                checks,
                runHooks("on-run-start", second),
                runHooks("on-run-end", second),
                notes.lines());
    }

    /** A manifest does not name its target, but with dbt's own naming each schema tells it. */
    private void checkSchema(Node node, Target target) {
        String custom = node.config().path("schema").asText("").strip();
        String expected = custom.isEmpty() ? target.schema() : target.schema() + "_" + custom;
        if (node.packageName().equals(manifest.project()) && !expected.equalsIgnoreCase(node.text("schema"))) {
            throw manifest.header()
                    .place()
                    .error("puts " + node.name() + " in the schema " + node.text("schema") + ", but the target "
                            + target.name() + " would put it in " + expected + "; compile it for that target");
        }
    }

    private boolean isBuilt(Node node) {
        if (!RESOURCES.contains(node.type())
                || node.type().equals("source")
                || node.materialized().equals("ephemeral")) {
            return false;
        }
        if (!node.type().equals("model")) {
            notes.leftToDbt(node.type() + "s", node.name());
        } else if (node.text("language").equals("python")) {
            notes.leftToDbt("Python models", node.name());
        } else if (overrides.isCustom(node.materialized())) {
            notes.leftToDbt("models with the custom materialization " + node.materialized(), node.name());
        } else if (!node.packageName().equals(manifest.project()) && forms.hooksTouchWarehouse(node)) {
            notes.leftToDbt("the models of packages whose hooks run queries", node.name());
        } else {
            return true;
        }
        return false;
    }

    private Resource resource(Node node) {
        Map<String, Integer> parents = new LinkedHashMap<>();
        for (String id : node.parents()) {
            manifest.find(id)
                    .filter(parent -> RESOURCES.contains(parent.type()) && !id.equals(node.id()))
                    .filter(parent -> !onlyForeignKey(node, relation(parent)))
                    .ifPresent(parent -> parents.put(id, 0));
        }
        return new Resource(
                node.id(),
                node.fqn(),
                node.name(),
                node.path(),
                node.yaml(),
                Configs.strings(node.json().path("tags")),
                node.materialized(),
                relation(node),
                parents);
    }

    /** dbt counts the parent of a foreign key as a parent, but no row comes from it. */
    private boolean onlyForeignKey(Node node, RelationName parent) {
        String quoted = adapter.relation(parent);
        return constraints(node).anyMatch(key -> key.path("to").asText().equalsIgnoreCase(quoted))
                && !node.compiled().orElse(quoted).toLowerCase(Locale.ROOT).contains(quoted.toLowerCase(Locale.ROOT));
    }

    private RelationName relation(Node node) {
        return node.type().equals("source")
                ? adapter.source(
                        node.text("source_name"), node.text("database"), node.text("schema"), node.text("identifier"))
                : adapter.stored(node.text("database"), node.text("schema"), node.text("alias"));
    }

    private ObjectNode properties(Node node) {
        constraints(node).forEach(constraint -> {
            String to = constraint.path("to").asText("");
            if (Template.namesRelation(to)) {
                forms.text(node, "{{ " + to + " }}")
                        .ifPresent(relation -> ((ObjectNode) constraint).put("to", relation));
            }
        });
        ObjectNode properties = node.json().objectNode().put("description", node.text("description"));
        properties.putArray("constraints").addAll(Configs.elements(node.json().path("constraints")));
        node.json().path("columns").forEach(properties.putArray("columns")::add);
        return properties;
    }

    private static Stream<JsonNode> constraints(Node node) {
        return Stream.concat(Stream.of(node.json()), node.json().path("columns").valueStream())
                .flatMap(owner -> owner.path("constraints").valueStream());
    }

    private List<String> runHooks(String tag, @Nullable Manifest second) {
        List<String> statements = new ArrayList<>();
        List<Node> hooks = manifest.ofType("operation").stream()
                .filter(hook -> Configs.strings(hook.json().path("tags")).contains(tag))
                .sorted(Comparator.comparing(hook -> hook.json().path("index").asInt()))
                .toList();
        for (Node hook : hooks) {
            whyLeft(hook)
                    .ifPresentOrElse(
                            why -> notes.leftToDbt(why, hook.name()),
                            () -> statements.add(compiled(hook, second)
                                    .or(() -> forms.text(hook, hook.raw()))
                                    .orElseThrow(() -> manifest.header()
                                            .place()
                                            .error("dbt did not compile the hook " + hook.name()
                                                    + "; run `lockstep compile`, or `dbt compile` without --select"))));
        }
        return statements.stream()
                .map(sql -> concealer.hide(Statements.tidy(adapter, sql)))
                .filter(sql -> !sql.isEmpty())
                .toList();
    }

    private Optional<String> whyLeft(Node hook) {
        if (!hook.packageName().equals(manifest.project())) {
            return Optional.of("the hooks of packages");
        }
        boolean needsRun = manifest.macros().touchesWarehouse(hook.raw())
                || (manifest.macros().traits(hook.raw()).contains(Macros.Trait.RESULTS)
                        && forms.text(hook, hook.raw()).isEmpty());
        return needsRun ? Optional.of("run hooks that query the warehouse or read a run's results") : Optional.empty();
    }

    private static Optional<String> compiled(Node node, @Nullable Manifest second) {
        return again(node, second).flatMap(Node::compiled).or(node::compiled);
    }

    private static Optional<Node> again(Node node, @Nullable Manifest second) {
        return second == null ? Optional.empty() : second.find(node.id());
    }
}
