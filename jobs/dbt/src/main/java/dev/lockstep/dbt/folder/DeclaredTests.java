package dev.lockstep.dbt.folder;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lockstep.dbt.graph.Catalogue;
import dev.lockstep.dbt.graph.Check;
import dev.lockstep.dbt.graph.Configs;
import dev.lockstep.dbt.graph.Notes;
import dev.lockstep.dbt.graph.Resource;
import dev.lockstep.dbt.jinja.OutsideSubset;
import dev.lockstep.dbt.jinja.Scope;
import dev.lockstep.dbt.jinja.Template;
import dev.lockstep.dbt.profile.Adapter;
import dev.lockstep.dbt.text.Yaml;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the tests that a model's YAML lists, in each of the spellings that dbt accepts. */
record DeclaredTests(Adapter adapter, Catalogue catalogue, ConfigTree tree, Scope scope, Notes notes) {
    private static final Set<String> CONFIG = Set.of(("severity tags enabled where limit warn_if error_if fail_calc"
                    + " store_failures store_failures_as meta database schema alias")
            .split(" "));
    private static final Set<String> OTHER = Set.of("config", "name", "description", "arguments", "test_name");
    private static final Map<String, List<String>> REQUIRED = Map.of(
            "accepted_values", List.of("column_name", "values"),
            "relationships", List.of("column_name", "to", "field"));
    private static final Pattern NOT_IN_NAMES = Pattern.compile("\\W+");

    /** Lists the tests of something that Lockstep does not build. */
    static void noteAny(Yaml owner, String name, Notes notes) {
        if (!listed(owner).isEmpty()
                || owner.get("columns").elements().stream()
                        .anyMatch(column -> !listed(column).isEmpty())) {
            notes.leftToDbt(Check.NOT_BUILT, "those of " + name);
        }
    }

    List<Check> of(Resource model, Properties.Entry entry, Properties properties) {
        List<Check> checks = new ArrayList<>();
        for (Yaml column : entry.yaml().get("columns").elements()) {
            String name = properties.text(column.get("name"));
            String sql = column.get("quote").json().asBoolean() ? adapter.column(name) : name;
            listed(column).forEach(test -> read(model, entry, test, sql).ifPresent(checks::add));
        }
        listed(entry.yaml()).forEach(test -> read(model, entry, test, null).ifPresent(checks::add));
        return checks;
    }

    private static List<Yaml> listed(Yaml owner) {
        if (owner.get("tests").isPresent() && owner.get("data_tests").isPresent()) {
            throw owner.get("tests").error("tests and data_tests are both given; keep one");
        }
        return owner.get("data_tests").or(owner.get("tests")).elements();
    }

    private Optional<Check> read(Resource model, Properties.Entry entry, Yaml test, @Nullable String column) {
        String kind;
        Map<String, Yaml> written = new LinkedHashMap<>();
        if (!test.isDictionary()) {
            kind = test.text();
        } else if (test.get("test_name").isPresent()) {
            kind = test.get("test_name").text();
            written.putAll(test.entries());
        } else if (test.entries().size() == 1) {
            kind = test.entries().keySet().iterator().next();
            written.putAll(test.get(kind).entries());
        } else {
            throw test.error("a test has one name, with its arguments indented below it");
        }
        if (kind.contains(".") && !kind.startsWith("dbt.") && !kind.startsWith(model.packageName() + ".")) {
            notes.leftToDbt("the tests of packages", kind + " on " + model.name());
            return Optional.empty();
        }
        if (!Check.DECLARED.contains(kind)) {
            throw new OutsideSubset(test.place(), "the test " + kind);
        }
        Optional.ofNullable(written.get("arguments")).ifPresent(nested -> written.putAll(nested.entries()));
        ObjectNode arguments = arguments(kind, test, written, column);
        String name =
                Optional.ofNullable(written.get("name")).map(Yaml::text).orElseGet(() -> name(kind, model, arguments));
        MergedConfig config = tree.configFor(entry.found().fqn(model.packageName(), name));
        written.forEach((key, value) -> {
            if (CONFIG.contains(key)) {
                config.add(key, MergedConfig.render(key, value, scope), value.place());
            }
        });
        Optional.ofNullable(written.get("config")).ifPresent(nested -> config.add(nested, scope));
        if (!config.enabled()) {
            return Optional.empty();
        }
        if (!Check.onlyCounts(config.values())) {
            notes.leftToDbt("tests with a fail_calc", name);
            return Optional.empty();
        }
        List<String> reads = new ArrayList<>(List.of(model.id()));
        if (kind.equals("relationships")) {
            Optional<String> parent = parent(arguments.path("to").asText(), test);
            if (parent.isEmpty()) {
                return Optional.empty();
            }
            reads.add(parent.get());
        }
        return Optional.of(Check.declared(name, kind, reads, arguments, config.values()));
    }

    private static ObjectNode arguments(String kind, Yaml test, Map<String, Yaml> written, @Nullable String column) {
        ObjectNode arguments = JsonNodeFactory.instance.objectNode();
        List<String> required = REQUIRED.getOrDefault(kind, List.of("column_name"));
        written.forEach((key, value) -> {
            if (required.contains(key) || (key.equals("quote") && kind.equals("accepted_values"))) {
                arguments.set(key, value.json((text, place) -> {
                    if (Template.hasJinja(text)) {
                        throw new OutsideSubset(place, "Jinja in a test's argument");
                    }
                    return arguments.textNode(text);
                }));
            } else if (!CONFIG.contains(key) && !OTHER.contains(key)) {
                throw value.error("the test " + kind + " has no argument " + key);
            }
        });
        if (column != null) {
            arguments.put("column_name", column);
        }
        for (String key : required) {
            if (!arguments.hasNonNull(key)) {
                throw test.error("the test " + kind + " needs " + key);
            }
        }
        return arguments;
    }

    private Optional<String> parent(String to, Yaml test) {
        if (!Template.namesRelation(to)) {
            throw new OutsideSubset(test.place(), "a relationships test whose `to` is not a ref or source");
        }
        return catalogue.resolve(to, test.place(), scope, notes);
    }

    /** dbt's name for a test: its kind, its model, and its arguments in the order of their keys. */
    private static String name(String kind, Resource model, ObjectNode arguments) {
        return kind + "_" + model.name() + "_"
                + arguments.properties().stream()
                        .sorted(Map.Entry.comparingByKey())
                        .flatMap(argument -> Configs.elements(argument.getValue()).stream())
                        .map(value -> NOT_IN_NAMES.matcher(python(value)).replaceAll("_"))
                        .collect(joining("__"));
    }

    private static String python(JsonNode value) {
        return value.isBoolean() ? (value.asBoolean() ? "True" : "False") : value.asText("None");
    }
}
