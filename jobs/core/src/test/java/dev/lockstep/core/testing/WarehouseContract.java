package dev.lockstep.core.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.admit.Deployment;
import dev.lockstep.core.audit.Finding;
import dev.lockstep.core.audit.Verifier;
import dev.lockstep.core.model.Names;
import dev.lockstep.core.preview.Preview;
import dev.lockstep.core.report.Report;
import dev.lockstep.core.state.TargetState;
import dev.lockstep.core.warehouse.Inspector;
import dev.lockstep.core.warehouse.Profile;
import dev.lockstep.core.warehouse.Session;
import dev.lockstep.core.warehouse.Warehouse;
import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.core.wire.LogEntry;
import dev.lockstep.events.DeploymentOutcome;
import dev.lockstep.events.LogRecord;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.ModelResult;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.SchemaName;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

/** What every warehouse must do, through the real core. Each test gets schemas of its own. */
public abstract class WarehouseContract {
    protected abstract Profile profile();

    /** A name for a schema that does not exist yet, with its catalog and a dot before it where there are catalogs. */
    protected abstract String newSchema();

    /** A query with the single column {@code id} and that many rows, counting from 0. */
    protected abstract String numbers(int rows);

    /** A query that the warehouse accepts, and that fails while it runs. */
    protected abstract String failing();

    @Test
    void aChangeTouchesItsModelAndWhatDependsOnItsDataAndNothingElse() throws Exception {
        String one = newSchema();
        String other = newSchema();
        try (LocalPipeline pipeline = new LocalPipeline(profile())) {
            assertThat(outcomes(pipeline.deploy(Deployments.apply(chain(one, other, 3)))))
                    .containsOnly(Outcome.CREATED);
            assertThat(pipeline.deploy(Deployments.apply(chain(one, other, 3))).statements())
                    .isEmpty();
            verify(pipeline);
        }
        try (LocalPipeline pipeline = new LocalPipeline(profile())) {
            assertThat(outcomes(pipeline.deploy(Deployments.apply(chain(one, other, 3)))))
                    .containsOnly(Outcome.UNCHANGED);

            Report edit = pipeline.deploy(Deployments.apply(chain(one, other, 5)));
            assertThat(edit.model("base").getOutcome()).as("%s", edit).isEqualTo(Outcome.REBUILT);
            assertThat(edit.model("middle").getStatements()).isEmpty();
            assertThat(edit.model("leaf").getStatements()).isNotEmpty();
            assertThat(edit.model("apart").getStatements()).isEmpty();
            assertThat(count(other + ".leaf")).isEqualTo(5);
            verify(pipeline);
        }
    }

    @Test
    void aFailureKeepsTheOldRelationAndSkipsOnlyDescendants() throws Exception {
        String schema = newSchema();
        ModelDefinition child = Models.view(schema + ".child", "select id from " + schema + ".base")
                .parents(schema + ".base")
                .build();
        try (LocalPipeline pipeline = new LocalPipeline(profile())) {
            pipeline.deploy(
                    Deployments.apply(Models.table(schema + ".base", numbers(3)).build()));
            Report report = pipeline.deploy(Deployments.apply(
                    Models.table(schema + ".base", failing()).build(),
                    child,
                    Models.view(schema + ".apart", numbers(1)).build()));

            assertThat(report.model("base").getOutcome()).as("%s", report).isEqualTo(Outcome.FAILED);
            assertThat(report.model("child").getOutcome()).isEqualTo(Outcome.SKIPPED);
            assertThat(report.model("apart").getOutcome()).isEqualTo(Outcome.CREATED);
            assertThat(count(schema + ".base")).isEqualTo(3);
            assertThat(relations(schema)).containsExactly("apart", "base");
        }
    }

    @Test
    void aColumnAddedByHandIsDriftThoughTheModelToleratesIt() throws Exception {
        String schema = newSchema();
        ModelDefinition model =
                Models.of("incremental", schema + ".base", numbers(3)).build();
        try (LocalPipeline pipeline = new LocalPipeline(profile());
                Session session = Warehouse.of(profile().type()).open(profile())) {
            pipeline.deploy(Deployments.apply(model));
            assertThat(pipeline.drift(Names.schemaOf(model.getRelation()))).isEmpty();

            session.query("ALTER TABLE " + schema + ".base ADD COLUMN extra INT", header -> {}, row -> {});

            assertThat(pipeline.drift(Names.schemaOf(model.getRelation())))
                    .singleElement()
                    .matches(drift -> drift.getDrifted() && drift.getReason().contains("extra"), "names the column");
            pipeline.deploy(Deployments.apply(model));
            assertThat(pipeline.state().desires().drifts()).isEmpty();
        }
    }

    @Test
    void aRebuildSurvivesACrashAfterEachStepAndPruningDropsIt() throws Exception {
        String schema = newSchema();
        ModelDefinition kept = Models.view(schema + ".kept", numbers(1)).build();
        try (LocalPipeline pipeline = new LocalPipeline(profile())) {
            pipeline.deploy(Deployments.apply(
                    kept, Models.table(schema + ".base", numbers(1)).build()));
            for (int step = 1; !pipeline.crashPending(); step++) {
                pipeline.crashAfterStep(step);
                Report report = pipeline.deploy(Deployments.apply(
                        kept, Models.table(schema + ".base", numbers(step + 1)).build()));

                assertThat(report.model("base").getOutcome()).as("%s", report).isEqualTo(Outcome.REBUILT);
                assertThat(count(schema + ".base")).isEqualTo(step + 1);
                assertThat(relations(schema)).containsExactly("base", "kept");
            }
            pipeline.crashAfterStep(0);

            assertThat(pipeline.deploy(Deployments.apply(kept)).result().getOrphans())
                    .containsExactly(Models.relation(schema + ".base"));
            assertThat(relations(schema)).containsExactly("base", "kept");
            pipeline.deploy(Deployments.of(options -> options.setPrune(true), List.of(kept)));
            assertThat(relations(schema)).containsExactly("kept");
            verify(pipeline);
        }
    }

    @Test
    void aPreviewChangesNothing() throws Exception {
        String one = newSchema();
        String other = newSchema();
        Warehouse warehouse = Warehouse.of(profile().type());
        try (Session session = warehouse.open(profile())) {
            Report plan = Preview.of(
                    Deployments.apply(chain(one, other, 3)), new TargetState(), warehouse.planner(), session);

            assertThat(outcomes(plan)).containsOnly(Outcome.CREATED);
            assertThat(plan.models()).allMatch(model -> !model.getStatements().isEmpty());
            assertThat(plan.model("leaf").getNotes()).anyMatch(note -> note.startsWith("provisional"));
            assertThat(session.inspect(scope(one)).schemas()).doesNotContain(schemaName(one));
        }
    }

    @Test
    void frozenSqlRunsOnlyIfNothingHasWrittenSinceItsCompileWhateverTheLog() throws Exception {
        String table = newSchema() + ".events";
        withNewLog(Deployments.run(appending(table, numbers(1), null)));
        // ClickHouse keeps whole seconds.
        Instant first = Instant.now().truncatedTo(ChronoUnit.SECONDS).plusSeconds(1);
        Instant second = first.plusMillis(1);
        Awaitility.await().until(() -> Instant.now().isAfter(second));

        withNewLog(Deployments.apply(appending(table, numbers(2), first)));
        assertThat(count(table)).as("an apply, as in a rollback").isEqualTo(1);
        withNewLog(Deployments.run(appending(table, numbers(2), first)));
        assertThat(count(table)).isEqualTo(11);
        for (Instant compiled : List.of(first, second)) {
            Report again = withNewLog(Deployments.run(appending(table, numbers(2), compiled)));
            assertThat(again.statements()).isEmpty();
        }
        assertThat(count(table)).isEqualTo(11);
    }

    @Test
    void theTimeAndTheIdOfACompileAreNoChange() throws Exception {
        String schema = newSchema();
        withNewLog(Deployments.apply(stamped(schema, "2026-03-01 10:15:42")));

        assertThat(outcomes(withNewLog(Deployments.apply(stamped(schema, "2026-03-02 08:00:07")))))
                .containsOnly(Outcome.UNCHANGED);
        withNewLog(Deployments.run(stamped(schema, "2026-03-03 09:30:11")));
        assertThat(count(schema + ".below where seen = '2026-03-03 09:30:11' and built = seen"))
                .isEqualTo(1);
    }

    private ModelDefinition appending(String table, String full, Instant frozenAt) {
        return Models.of("incremental", table, full)
                .config("incremental_strategy", "append")
                .with(model -> model.setIncrementalSql(numbers(10)).setFrozenAt(frozenAt))
                .build();
    }

    private static List<ModelDefinition> stamped(String schema, String time) {
        String id = UUID.randomUUID().toString();
        return Stream.of(
                        Models.view(
                                schema + ".above",
                                "select '2020-01-01 00:00:00' as since, '%s' as seen, '%s' as run".formatted(time, id)),
                        Models.table(
                                        schema + ".below",
                                        "select seen, '%s' as built from %s.above".formatted(time, schema))
                                .parents(schema + ".above"))
                .map(model -> model.with(edit -> edit.setMoments(Map.of(time, "time", id, "id")))
                        .build())
                .toList();
    }

    private Report withNewLog(Deployment deployment) {
        try (LocalPipeline pipeline = new LocalPipeline(profile())) {
            Report report = pipeline.deploy(deployment);
            outcomes(report);
            return report;
        }
    }

    private List<ModelDefinition> chain(String one, String other, int rows) {
        return List.of(
                Models.table(one + ".base", numbers(rows)).build(),
                Models.view(one + ".middle", "select id from " + one + ".base")
                        .parents(one + ".base")
                        .build(),
                Models.table(other + ".leaf", "select id from " + one + ".middle")
                        .parents(one + ".middle")
                        .build(),
                Models.view(other + ".apart", numbers(1)).build());
    }

    private static List<Outcome> outcomes(Report report) {
        assertThat(report.result().getOutcome()).as("%s", report).isEqualTo(DeploymentOutcome.SUCCEEDED);
        return report.models().stream().map(ModelResult::getOutcome).toList();
    }

    private void verify(LocalPipeline pipeline) {
        List<Finding> findings = new ArrayList<>();
        Verifier verifier =
                new Verifier(target -> Warehouse.of(profile().type()).planner(), findings::add);
        List<LogRecord> log = pipeline.log();
        for (int offset = 0; offset < log.size(); offset++) {
            verifier.accept(new LogEntry(0, offset, log.get(offset)));
        }
        assertThat(findings).isEmpty();
        assertThat(verifier.replanned()).isPositive();
    }

    private long count(String relation) throws WarehouseException {
        List<String> counts = new ArrayList<>();
        try (Session session = Warehouse.of(profile().type()).open(profile())) {
            session.query("select count(*) from " + relation, header -> {}, counts::addAll);
        }
        return Long.parseLong(counts.get(0));
    }

    private List<String> relations(String schema) throws WarehouseException {
        try (Session session = Warehouse.of(profile().type()).open(profile())) {
            return session.inspect(scope(schema)).relations().stream()
                    .map(relation -> relation.getName().getName())
                    .sorted()
                    .toList();
        }
    }

    private static Inspector.Scope scope(String schema) {
        return new Inspector.Scope(Set.of(schemaName(schema)), Set.of());
    }

    private static SchemaName schemaName(String schema) {
        return Names.schemaOf(Models.relation(schema + ".any"));
    }
}
