package dev.lockstep.clickhouse.materialization;

import dev.lockstep.clickhouse.catalog.Details;
import dev.lockstep.clickhouse.catalog.ProfileValue;
import dev.lockstep.clickhouse.catalog.Staging;
import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.clickhouse.catchup.Leftovers;
import dev.lockstep.clickhouse.model.Increment;
import dev.lockstep.clickhouse.model.Shape;
import dev.lockstep.clickhouse.model.Spec;
import dev.lockstep.clickhouse.model.Views;
import dev.lockstep.clickhouse.plan.Attachments;
import dev.lockstep.clickhouse.plan.Draft;
import dev.lockstep.clickhouse.plan.Receipts;
import dev.lockstep.clickhouse.plan.SchemaChange;
import dev.lockstep.clickhouse.plan.Subject;
import dev.lockstep.clickhouse.sql.Code;
import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.core.model.Names;
import dev.lockstep.core.sql.RowTest;
import dev.lockstep.core.warehouse.Catalog;
import dev.lockstep.core.warehouse.Planner;
import dev.lockstep.core.warehouse.Task;
import dev.lockstep.events.Lane;
import dev.lockstep.events.Mark;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Plan;
import dev.lockstep.events.Recovery;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.SchemaName;
import dev.lockstep.events.Severity;
import dev.lockstep.events.Step;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Clears up after interrupted work, then leaves a model to the planner of its materialization. */
public final class ClickHousePlanner implements Planner {
    /** Stands for the claim when a relation is dropped, since no task is given then. */
    private static final String NO_CLAIM = "00000000";

    @Override
    public String version() {
        return "clickhouse-2";
    }

    @Override
    public List<RelationName> validate(ModelDefinition model) {
        Spec spec = new Spec(model);
        if (model.getRefusal() != null) {
            return List.of();
        }
        if (!model.getRelation().getCatalog().isEmpty()
                || Staging.owner(model.getRelation()).isPresent()) {
            throw spec.invalid("ClickHouse has no catalogs, and names with " + Staging.INFIX + " are Lockstep's own");
        }
        if (spec.config().flag("force_on_cluster", false)) {
            throw spec.config().invalid("force_on_cluster", "is not supported: Lockstep sends no ON CLUSTER");
        }
        spec.settings();
        spec.grants();
        spec.description();
        spec.columnComments();
        spec.config().flag("full_refresh", false);
        RowTest.gating(model, Sql.QUOTING).forEach(test -> test.arguments("rows"));
        switch (model.getMaterialized()) {
            case Stored.VIEW -> {
                ViewPlanner.query(spec);
                ViewPlanner.security(spec);
            }
            case Stored.DICTIONARY -> DictionaryPlanner.body(spec);
            case Stored.TABLE -> {
                validateTable(spec, "mv_on_schema_change");
                spec.config().flag(Refill.REPOPULATE, false);
            }
            case "incremental" -> {
                validateTable(spec, "on_schema_change");
                Increment.of(spec);
            }
            case Stored.MATERIALIZED_VIEW -> {
                return validateViews(spec, Views.of(spec));
            }
            default ->
                throw spec.invalid(
                        "the materialization %s is not supported; use view, table, incremental, materialized_view or dictionary"
                                .formatted(model.getMaterialized()));
        }
        return List.of();
    }

    private static void validateTable(Spec spec, String policy) {
        spec.sql();
        Shape.of(spec);
        SchemaChange.policy(spec, policy);
    }

    private static List<RelationName> validateViews(Spec spec, Views views) {
        if (views.explicit()) {
            return List.of(views.target());
        }
        validateTable(spec, "on_schema_change");
        return List.of();
    }

    @Override
    public Map<RelationName, List<RelationName>> order(List<ModelDefinition> selected) {
        return new ViewOrder(selected).waits();
    }

    @Override
    public Plan plan(Task task, Catalog catalog) {
        Subject subject = Subject.of(task, catalog);
        Optional<Views> views = Views.of(task.model());
        if (clearUp(subject, views)) {
            Outcome outcome = subject.existing()
                            .filter(relation -> relation.detail(Details.FIRST).isEmpty())
                            .isPresent()
                    ? Outcome.ALTERED
                    : Outcome.CREATED;
            return Plan.newBuilder(subject.draft().plan(outcome, "earlier work on it was interrupted", task.build()))
                    .setContinues(true)
                    .build();
        }
        return switch (task.model().getMaterialized()) {
            case Stored.VIEW -> new ViewPlanner(subject).plan();
            case Stored.TABLE -> new TablePlanner(subject).plan();
            case Stored.DICTIONARY -> new DictionaryPlanner(subject).plan();
            case Stored.MATERIALIZED_VIEW ->
                views.orElseThrow().explicit()
                        ? new ExplicitBranches(subject, views.get()).plan()
                        : new ImplicitTargetPlanner(subject, views.get()).plan();
            default -> new IncrementalPlanner(subject).plan();
        };
    }

    private static boolean clearUp(Subject subject, Optional<Views> views) {
        return Leftovers.plan(subject.draft(), subject.name())
                || views.filter(Views::explicit)
                        .filter(own -> Leftovers.plan(subject.draft(), own.target()))
                        .isPresent();
    }

    @Override
    public Map<String, String> session(ModelDefinition model) {
        Spec spec = new Spec(model);
        for (String hook : model.getPreHooks()) {
            Code code = Code.of(hook);
            if (code.is(0, "use") || (code.is(0, "create") && (code.is(1, "temporary") || code.is(3, "temporary")))) {
                throw spec.invalid("a hook cannot USE a database or CREATE TEMPORARY objects, as statements share no"
                        + " session; name the database, or use an ordinary table");
            }
        }
        return spec.settings();
    }

    @Override
    public Plan abandon(Task task, Catalog catalog) {
        Subject subject = Subject.of(task, catalog);
        Draft draft = subject.draft();
        if (!clearUp(subject, Views.of(task.model()))) {
            // A first build that did not finish leaves nothing.
            List<Stored> made = new ArrayList<>(Attachments.companions(draft, subject.name()));
            subject.existing().ifPresent(made::add);
            boolean first = subject.existing()
                    .flatMap(Stored::mark)
                    .filter(mark -> mark.getBuild().equals(task.build()))
                    .isPresent();
            if (first
                    && made.stream()
                            .anyMatch(relation -> relation.pending()
                                    && relation.detail(Details.FIRST).equals(task.build()))) {
                made.forEach(draft::drop);
            }
        }
        return draft.plan(Outcome.UNCHANGED, "what was begun is put in order", "");
    }

    @Override
    public Plan drop(RelationName relation, Catalog catalog) {
        Draft draft = new Draft(catalog, relation, NO_CLAIM, Map.of());
        draft.costs(Severity.DESTRUCTIVE);
        if (Leftovers.plan(draft, relation)) {
            return Plan.newBuilder(draft.plan(Outcome.DROPPED, "its model is gone", ""))
                    .setContinues(true)
                    .build();
        }
        Optional<Stored> stored = draft.stored(relation);
        Optional<String> project = stored.flatMap(Stored::mark).map(Mark::getProject);
        Set<Stored> attached = new LinkedHashSet<>(draft.writers(relation));
        attached.addAll(draft.readers(relation));
        attached.addAll(Attachments.companions(draft, relation));
        for (Stored view : attached) {
            Optional<Mark> mark = Optional.ofNullable(view.observed().getMark());
            boolean orphan = mark.filter(own -> project.equals(Optional.of(own.getProject()))
                            && (own.getModel().equals(relation)
                                    || (catalog.model(own.getModel()).isEmpty()
                                            && Names.schemaOf(own.getModel()).equals(Names.schemaOf(relation)))))
                    .isPresent();
            if (orphan) {
                draft.drop(view);
            } else {
                draft.block("the view " + view + " is attached to it, and would break; drop or change that view first");
            }
        }
        stored.flatMap(table -> new Receipts(draft, table).beside()).ifPresent(draft::drop);
        stored.ifPresent(draft::drop);
        return draft.plan(Outcome.DROPPED, "its model is gone", "");
    }

    @Override
    public Step createSchema(SchemaName schema, RelationName relation) {
        String sql = ProfileValue.CREATE_DATABASE + Sql.identifier(schema.getName());
        return new Step(sql, relation, Lane.DDL, Recovery.REPEAT, true, "", Map.of(), null);
    }
}
