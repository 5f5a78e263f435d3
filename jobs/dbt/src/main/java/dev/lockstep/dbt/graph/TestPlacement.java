package dev.lockstep.dbt.graph;

import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.model.Names;
import dev.lockstep.core.sql.RowTest;
import dev.lockstep.dbt.profile.Adapter;
import dev.lockstep.events.DataTest;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.RelationName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Gives each test to a model. A test runs with the last model that it reads, so that waiting for what tests read never
 * closes a cycle. The order lets that be a declared test's own model wherever it can.
 */
final class TestPlacement {
    private final Graph graph;
    private final Adapter adapter;
    private final List<String> order;
    private final Map<String, Integer> positions = new HashMap<>();
    private final Map<String, List<DataTest>> tests = new HashMap<>();

    TestPlacement(Graph graph, Set<String> models, List<Check> checks, Adapter adapter, Notes notes) {
        this.graph = graph;
        this.adapter = adapter;
        Map<String, Set<String>> prefers = new HashMap<>();
        for (Check check : checks) {
            List<String> reads = check.reads();
            if (check.kind().equals("relationships") && !reads.get(1).equals(reads.get(0))) {
                prefers.computeIfAbsent(reads.get(0), key -> new HashSet<>()).add(reads.get(1));
            }
        }
        order = graph.order(prefers);
        order.stream().filter(models::contains).forEach(id -> positions.put(id, positions.size()));
        checks.forEach(check -> place(check, notes));
        tests.values()
                .forEach(own -> own.sort(Comparator.comparing(DataTest::getName).thenComparing(DataTest::toString)));
    }

    List<String> order() {
        return order;
    }

    List<DataTest> of(String model) {
        return tests.getOrDefault(model, List.of());
    }

    private void place(Check check, Notes notes) {
        boolean declared = !check.kind().equals(Check.SQL);
        List<Resource> reads = graph.throughEphemerals(check.reads());
        Optional<Resource> last = reads.stream()
                .filter(resource -> positions.containsKey(resource.id()))
                .max(Comparator.comparing(resource -> positions.getOrDefault(resource.id(), 0)));
        if (last.isEmpty()
                || (declared
                        && (!positions.containsKey(check.reads().get(0))
                                || reads.stream().anyMatch(Resource::ephemeral)))) {
            notes.leftToDbt(Check.NOT_BUILT, check.name());
            return;
        }
        Map<String, String> config = Configs.texts(check.config());
        if (config.remove("store_failures") != null) {
            notes.leftToDbt("storing the failures of tests", check.name());
        }
        String owner = last.get().id();
        DataTest test =
                declared ? declared(check, config) : sql(check, owner, config, Statements.tidy(adapter, check.text()));
        if (!canRun(last.get(), test)) {
            notes.leftToDbt("tests whose values or thresholds are not plain", check.name());
            return;
        }
        if (declared && !owner.equals(check.reads().get(0))) {
            test = sql(check, owner, config, failures(graph.get(check.reads().get(0)), test));
        }
        tests.computeIfAbsent(owner, key -> new ArrayList<>()).add(test);
    }

    private DataTest declared(Check check, Map<String, String> config) {
        RelationName to =
                check.reads().size() > 1 ? graph.get(check.reads().get(1)).relation() : null;
        return new DataTest(check.name(), check.kind(), check.text(), config, to, null, List.of());
    }

    private DataTest sql(Check check, String owner, Map<String, String> config, String sql) {
        List<RelationName> others = graph.throughEphemerals(check.reads()).stream()
                .filter(read -> positions.containsKey(read.id()) && !read.id().equals(owner))
                .map(Resource::relation)
                .sorted(Names.ORDER)
                .toList();
        return new DataTest(check.name(), Check.SQL, null, config, null, sql, others);
    }

    /** dbt pastes a test's arguments into its SQL unread, so one that Lockstep cannot use does not stop the project. */
    private boolean canRun(Resource model, DataTest test) {
        ModelDefinition tested = tested(model, test);
        try {
            RowTest.gating(tested, adapter).forEach(gate -> gate.arguments(""));
            RowTest.afterwards(tested, Set.of());
            return true;
        } catch (BadInput e) {
            return false;
        }
    }

    private String failures(Resource model, DataTest test) {
        return RowTest.gating(tested(model, test), adapter).get(0).failures(adapter.relation(model.relation()));
    }

    private static ModelDefinition tested(Resource model, DataTest test) {
        return ModelDefinition.newBuilder()
                .setName(model.name())
                .setRelation(model.relation())
                .setMaterialized(model.materialized())
                .setSql("")
                .setTests(List.of(test))
                .build();
    }
}
