package dev.lockstep.clickhouse.plan;

import dev.lockstep.clickhouse.catalog.Action;
import dev.lockstep.clickhouse.catalog.Definitions;
import dev.lockstep.clickhouse.catalog.Details;
import dev.lockstep.clickhouse.catalog.Question;
import dev.lockstep.clickhouse.catalog.Release;
import dev.lockstep.clickhouse.catalog.Staging;
import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.clickhouse.model.Spec;
import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.core.model.Hashes;
import dev.lockstep.core.model.Hooks;
import dev.lockstep.core.sql.RowTest;
import dev.lockstep.core.warehouse.Catalog;
import dev.lockstep.core.warehouse.Task;
import dev.lockstep.events.Command;
import dev.lockstep.events.Mark;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.ObservedColumn;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Plan;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.Severity;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The model being planned, and what every materialization does alike: marks, comments, grants and tests. */
public record Subject(Task task, Spec spec, Draft draft) {
    public static Subject of(Task task, Catalog catalog) {
        Spec spec = new Spec(task.model());
        return new Subject(task, spec, new Draft(catalog, spec.name(), task.claim(), spec.settings()));
    }

    /** The same model, with another of its views in the place of its relation. */
    public Subject at(RelationName view) {
        return new Subject(
                task,
                new Spec(ModelDefinition.newBuilder(task.model())
                        .setRelation(view)
                        .build()),
                draft);
    }

    /** Another model, as part of this one's plan. */
    public Subject other(ModelDefinition model) {
        return new Subject(
                new Task(
                        model,
                        task.project(),
                        task.options(),
                        task.build(),
                        "",
                        task.claim(),
                        task.round(),
                        Set.of(),
                        task.provisional(),
                        false),
                new Spec(model),
                draft);
    }

    /** Whether the model is selected, and has its turn after that of the relation. */
    public boolean waitsFor(RelationName relation) {
        return draft.catalog().children(relation).stream()
                .anyMatch(child -> child.getRelation().equals(task.model().getRelation()));
    }

    /** Whether it has pre-hooks that are statements, which run only in its own turn. */
    public boolean hasPreHooks() {
        return !task.model().getPreHooks().equals(Hooks.settings(task.model()));
    }

    public Release release() {
        return Release.of(draft.catalog()
                .ask(Question.ROWS.about(Release.QUERY, Map.of()))
                .getRows()
                .get(0)
                .get(0));
    }

    /** Fails the model on a server that is too old for {@code work}. */
    public void require(Release needed, String work) {
        if (release().before(needed)) {
            throw spec.invalid(
                    "%s needs ClickHouse %s or later, and the server is %s".formatted(work, needed, release()));
        }
    }

    public RelationName name() {
        return spec.name();
    }

    public Optional<Stored> existing() {
        return draft.stored(name());
    }

    /** Whether the contents are to be made anew, and this task has not done so yet. */
    public boolean fullRefresh() {
        boolean asked = task.options().getFullRefresh();
        return spec.config().flag("full_refresh", asked)
                && (asked || task.options().getCommand() == Command.RUN)
                && !built();
    }

    /** Whether this very task has got as far as a finished relation. */
    public boolean built() {
        return existing()
                .flatMap(Stored::mark)
                .filter(mark -> mark.getDone() && mark.getBuild().equals(task.build()))
                .isPresent();
    }

    /** Whether the relation's rows were made from other builds of its parents than the present ones. */
    public boolean stale(Stored relation) {
        return relation.mark()
                .map(mark -> !mark.getParents().equals(task.parents()))
                .orElse(task.upstreamChanged());
    }

    /** Whether the relation is known to match this definition, so that no probe is needed. */
    public boolean verified(Stored relation, String definition) {
        return relation.mark()
                        .filter(mark -> mark.getDefinition().equals(definition))
                        .isPresent()
                && draft.catalog().untouched(relation.name());
    }

    /** Whether the query's columns may have changed although its text has not. */
    public boolean columnsMayDiffer(Stored relation) {
        return stale(relation) || spec.select(spec.sql()).expands();
    }

    /** For new contents. */
    public Mark newMark(String definition) {
        return declare(new Mark(
                name(),
                task.model().getRelation(),
                task.project(),
                definition,
                task.build(),
                task.parents(),
                true,
                Map.of()));
    }

    /** For contents that stay. An adopted relation gets a build that is not the task's, which has made nothing. */
    public Mark keptMark(Stored relation, String definition) {
        return declare(relation.mark()
                .orElseGet(() -> Mark.newBuilder(Details.with(
                                newMark(definition), Details.ORIGIN, relation.is(Stored.TABLE) ? Details.OUTSIDE : ""))
                        .setBuild(Hashes.of(task.build()))
                        .build()));
    }

    private Mark declare(Mark mark) {
        return Details.with(
                Details.with(mark, Details.GRANTS, Details.ofNames(spec.grants())),
                Details.AS,
                spec.is("incremental") || spec.is(Stored.MATERIALIZED_VIEW)
                        ? task.model().getMaterialized()
                        : "");
    }

    /** A description that is not the model's to set stays. */
    public String comment(Mark mark) {
        return Definitions.comment(
                spec.description().or(() -> existing().map(Stored::description)).orElse(""), mark);
    }

    /** Brings the mark, the comments and the grants of a relation that stays in step. */
    public void annotate(Stored relation, Mark mark, Optional<RelationName> refresher) {
        new Grants(this).plan();
        List<String> commands = columnComments(relation.columns());
        String description = spec.description().orElse(relation.description());
        if (!description.equals(relation.description())) {
            draft.change("comment", "", relation.description(), description);
        }
        if (!description.equals(relation.description()) || !relation.mark().equals(Optional.of(mark))) {
            commands.add("MODIFY COMMENT " + Sql.literal(comment(mark)));
        }
        if (!commands.isEmpty()) {
            draft.alter(name(), commands, refresher);
        }
    }

    /** Plans {@code build}, which makes the relation anew, with its grants and the comments on its columns. */
    public void annotateAround(Runnable build, Optional<RelationName> refresher) {
        // The old mark lists what there is to revoke, so it must outlast that.
        boolean exists = existing().isPresent();
        if (exists) {
            new Grants(this).plan();
        }
        build.run();
        if (!exists) {
            new Grants(this).plan();
        }
        List<String> commands = new ArrayList<>();
        spec.columnComments().forEach((column, text) -> {
            if (!text.isEmpty()) {
                commands.add(commentColumn(column, text));
            }
        });
        if (!commands.isEmpty()) {
            draft.alter(name(), commands, refresher);
        }
    }

    private List<String> columnComments(List<ObservedColumn> columns) {
        Map<String, String> wanted = spec.columnComments();
        List<String> commands = new ArrayList<>();
        for (ObservedColumn column : columns) {
            String present = column.getAttributes().getOrDefault("comment", "");
            String text = wanted.remove(column.getName());
            if (text != null && !text.equals(present)) {
                draft.change("comment of", column.getName(), present, text);
                commands.add(commentColumn(column.getName(), text));
            }
        }
        if (draft.hasSteps()) {
            // An earlier step may add these columns.
            wanted.forEach((column, text) -> commands.add(commentColumn(column, text)));
        }
        return commands;
    }

    private static String commentColumn(String column, String text) {
        return "COMMENT COLUMN IF EXISTS " + Sql.identifier(column) + " " + Sql.literal(text);
    }

    public List<RowTest> tests() {
        return task.options().getTest() ? RowTest.gating(task.model(), Sql.QUOTING) : List.of();
    }

    /** Tests {@code rows}. A failure points the user to {@code query}, since staging will be gone by then. */
    public void test(String rows, String query) {
        for (RowTest test : tests()) {
            draft.using(
                    spec.settings(),
                    () -> draft.check(Action.TEST, name(), test.count(rows), test.arguments("(" + query + ")")));
        }
    }

    public void testStage() {
        test(Sql.relation(draft.staging(Staging.STAGE, name())), spec.sql());
    }

    /** The plan for a relation that another model's catch-up has made. {@code mark} is the one that it would keep. */
    public Plan finished(Stored relation, Mark mark) {
        annotate(
                relation,
                Mark.newBuilder(Details.with(mark, Details.BUILT, ""))
                        .setDone(true)
                        .setBuild(task.build())
                        .setParents(task.parents())
                        .build(),
                Optional.empty());
        return draft.plan(
                relation.detail(Details.BUILT).equals("first") ? Outcome.CREATED : Outcome.REBUILT,
                "it was built in a catch-up that it shared",
                task.build());
    }

    /** The plan for a relation that keeps its contents. */
    public Plan kept(Stored relation, Mark mark) {
        if (!draft.writes()) {
            return draft.plan(Outcome.UNCHANGED, "it matches its model", mark.getBuild());
        }
        String summary = draft.summary();
        return relation.mark().isEmpty() && summary.isEmpty()
                ? draft.plan(Outcome.ADOPTED, "it matches its model, and has no mark", mark.getBuild())
                : draft.plan(Outcome.ALTERED, summary.isEmpty() ? "its mark is out of date" : summary, mark.getBuild());
    }

    /** The plan for new contents. */
    public Plan made(String reason) {
        boolean exists = existing().isPresent();
        draft.costs(exists ? Severity.REBUILD : Severity.ADDITIVE);
        return draft.plan(
                exists ? Outcome.REBUILT : Outcome.CREATED, exists ? reason : "it does not exist", task.build());
    }
}
