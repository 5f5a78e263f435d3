package dev.lockstep.dbt.manifest;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lockstep.dbt.graph.Check;
import dev.lockstep.dbt.graph.Notes;
import dev.lockstep.dbt.graph.Overrides;
import dev.lockstep.dbt.jinja.Template;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Sorts a manifest's tests into those that gate publishing, those that run afterwards, and those left to dbt. */
record ManifestTests(Manifest manifest, Overrides overrides) {
    /** {@code sql} is the test's compiled query, where dbt has given one. */
    Optional<Check> check(Node test, Optional<String> sql, Notes notes) {
        Optional<String> left = whyLeft(test);
        if (left.isPresent()) {
            notes.leftToDbt(left.get(), test.name());
            return Optional.empty();
        }
        if (isDeclared(test)) {
            JsonNode metadata = test.json().path("test_metadata");
            String kind = metadata.path("name").asText();
            String model = test.text("attached_node");
            String parent = test.parents().stream()
                    .filter(id -> !id.equals(model))
                    .findFirst()
                    .orElse(model);
            List<String> reads = kind.equals("relationships") ? List.of(model, parent) : List.of(model);
            return Optional.of(Check.declared(test.name(), kind, reads, metadata.path("kwargs"), test.config()));
        }
        if (sql.isEmpty() && readsCompiled(test)) {
            notes.leftToDbt("tests that were not compiled", test.name());
        }
        return sql.map(text -> Check.sql(test.name(), test.parents(), text, test.config()));
    }

    boolean needsCompiling(Node test) {
        return whyLeft(test).isEmpty() && !isDeclared(test) && readsCompiled(test);
    }

    private boolean readsCompiled(Node test) {
        return test.parents().stream()
                .anyMatch(id -> manifest.find(id).flatMap(Node::compiled).isPresent());
    }

    private Optional<String> whyLeft(Node test) {
        String namespace = test.json().path("test_metadata").path("namespace").asText("dbt");
        if (!test.packageName().equals(manifest.project())
                || !(namespace.equals("dbt") || namespace.equals(manifest.project()))) {
            return Optional.of("the tests of packages");
        }
        if (test.parents().stream().noneMatch(id -> id.startsWith("model."))) {
            return Optional.of(Check.NOT_BUILT);
        }
        if (!Check.onlyCounts(test.config())) {
            return Optional.of("tests with a fail_calc");
        }
        return !isDeclared(test) && manifest.macros().touchesWarehouse(test.raw())
                ? Optional.of("tests that query the warehouse while they are rendered")
                : Optional.empty();
    }

    private boolean isDeclared(Node test) {
        JsonNode metadata = test.json().path("test_metadata");
        String kind = metadata.path("name").asText();
        JsonNode arguments = metadata.path("kwargs");
        Set<String> plain = Set.of("column_name", "values", "quote", "field");
        return Check.DECLARED.contains(kind)
                && test.json().hasNonNull("attached_node")
                && !overrides.replaces("test_" + kind)
                && !overrides.replaces("get_where_subquery")
                && plain.stream()
                        .noneMatch(key -> Template.hasJinja(arguments.path(key).toString()))
                && (!arguments.has("to")
                        || Template.namesRelation(arguments.path("to").asText()));
    }
}
