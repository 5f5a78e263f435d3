package dev.lockstep.databricks.plan;

import static dev.lockstep.databricks.sql.Sql.SQL;

import dev.lockstep.core.model.Config;
import dev.lockstep.core.model.Names;
import dev.lockstep.core.sql.RowTest;
import dev.lockstep.core.warehouse.Catalog;
import dev.lockstep.core.warehouse.Planner;
import dev.lockstep.core.warehouse.Task;
import dev.lockstep.databricks.catalog.Existing;
import dev.lockstep.databricks.declared.Declared;
import dev.lockstep.databricks.traits.ForeignKey;
import dev.lockstep.databricks.traits.Traits;
import dev.lockstep.events.Lane;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Plan;
import dev.lockstep.events.Recovery;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.SchemaName;
import dev.lockstep.events.Severity;
import dev.lockstep.events.Step;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Plans for Unity Catalog. */
public final class DatabricksPlanner implements Planner {
    @Override
    public String version() {
        return "databricks/4";
    }

    /** A foreign key needs its parent's key. */
    @Override
    public List<RelationName> validate(ModelDefinition model) {
        Declared declared = Declared.of(model);
        RowTest.gating(model, SQL).forEach(test -> test.arguments(SQL.relation(model.getRelation())));
        return Traits.only(ForeignKey.class, declared.traits()).stream()
                .map(ForeignKey::parent)
                .filter(parent -> !parent.equals(model.getRelation()))
                .distinct()
                .toList();
    }

    @Override
    public Plan plan(Task task, Catalog catalog) {
        return plan(new Job(task, catalog));
    }

    @Override
    public Map<String, String> session(ModelDefinition model) {
        return Declared.setup(model, Config.of(model)).with(Map.of());
    }

    @Override
    public Plan abandon(Task task, Catalog catalog) {
        return Cleanup.abandon(new Job(task, catalog));
    }

    @Override
    public Plan drop(RelationName relation, Catalog catalog) {
        Draft draft = new Draft(relation, "");
        Cleanup.dropStaging(draft, catalog);
        catalog.relation(relation).map(Existing::of).ifPresent(existing -> {
            draft.change("model", "", existing.kind(), null);
            draft.cost(Severity.DESTRUCTIVE);
            draft.ddl(relation, existing.target().drop());
            References.incoming(catalog, relation).forEach(reference -> {
                draft.alters(reference.child());
                draft.note("the " + reference.key().slot() + " of " + Names.of(reference.child()) + " goes with it");
            });
        });
        return draft.plan(Outcome.DROPPED, "");
    }

    @Override
    public Step createSchema(SchemaName schema, RelationName relation) {
        String sql = "CREATE SCHEMA IF NOT EXISTS " + SQL.schema(schema);
        return new Step(sql, relation, Lane.DDL, Recovery.REPEAT, true, "", Map.of(), null);
    }

    private static Plan plan(Job job) {
        Optional<Existing> found = job.existing();
        if (found.isPresent()) {
            Existing existing = found.get();
            if (!existing.attribute(Existing.UNREADABLE).isEmpty()) {
                throw job.declared()
                        .invalid("its relation cannot be described: " + existing.attribute(Existing.UNREADABLE));
            }
            if (!List.of(Existing.TABLE, Existing.VIEW).contains(existing.kind())) {
                return job.draft()
                        .refuse(Names.of(job.name()) + " is a "
                                + existing.kind().replace('_', ' ')
                                + ", which cannot be replaced in place; drop or rename it first");
            }
        }
        if (Cleanup.promote(job)) {
            job.draft().continues();
            return job.plan(Outcome.CREATED, "an earlier build lacks only its name");
        }
        Cleanup.dropStaging(job.draft(), job.catalog());
        if (found.isEmpty() || found.get().target().view() != job.declared().view()) {
            return new Creation(job).plan();
        }
        Existing existing = found.get();
        if (job.published()) {
            return Upkeep.afterPublishing(job, existing);
        }
        if (job.declared().view()) {
            return ViewChange.plan(job, existing);
        }
        String location = existing.attribute(Existing.LOCATION);
        if (!location.isEmpty() && job.declared().location().isEmpty()) {
            job.draft().note("it has no location_root, and stays an external table at " + location);
        }
        return job.declared()
                .increment()
                .map(increment -> new Advance(job, existing, increment).plan())
                .orElseGet(() -> Rebuild.ifNeeded(job, existing));
    }
}
