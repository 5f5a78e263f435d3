package dev.lockstep.databricks.plan;

import dev.lockstep.core.model.Marks;
import dev.lockstep.core.testing.Models;
import dev.lockstep.core.warehouse.Catalog;
import dev.lockstep.core.warehouse.Task;
import dev.lockstep.databricks.catalog.Existing;
import dev.lockstep.databricks.catalog.Memory;
import dev.lockstep.databricks.catalog.Memory.Contents;
import dev.lockstep.databricks.catalog.Ownership;
import dev.lockstep.databricks.declared.Declared;
import dev.lockstep.databricks.sql.Actions;
import dev.lockstep.databricks.sql.Column;
import dev.lockstep.databricks.traits.Check;
import dev.lockstep.databricks.traits.ForeignKey;
import dev.lockstep.databricks.traits.Key;
import dev.lockstep.databricks.traits.KeyOptions;
import dev.lockstep.databricks.traits.Trait;
import dev.lockstep.databricks.traits.Traits;
import dev.lockstep.events.Answer;
import dev.lockstep.events.Command;
import dev.lockstep.events.DeploymentOptions;
import dev.lockstep.events.Mark;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.ObservedColumn;
import dev.lockstep.events.ObservedRelation;
import dev.lockstep.events.Plan;
import dev.lockstep.events.Probe;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.Step;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a planner is given: a catalog, the answers to its probes, and a task. Columns are written "id int, n string". */
final class Scene implements Catalog {
    private static final Pattern MARK = Pattern.compile("'lockstep\\.mark' = '([^']*)'");

    final List<Probe> asked = new ArrayList<>();
    final DeploymentOptions.Builder options = DeploymentOptions.newBuilder();
    String parents = "parents";
    int round;
    Set<String> milestones = Set.of();
    boolean provisional;
    boolean upstreamChanged;
    String defaultCollation = "";

    private boolean remembersQuery = true;
    private final Map<RelationName, ObservedRelation> relations = new LinkedHashMap<>();
    private final Map<RelationName, ModelDefinition> models = new HashMap<>();
    private final Map<String, Answer> answers = new HashMap<>();

    /** Models deployed from now on are asked for their columns, as after a presumption that proved wrong. */
    Scene asking() {
        remembersQuery = false;
        return this;
    }

    /** The model as Lockstep leaves it, with {@code others} that someone else has added. */
    Scene deployed(ModelDefinition model, String columns, Trait... others) {
        Declared declared = Declared.of(model);
        Contents contents = new Contents(
                declared.definition(),
                "old",
                parents,
                Contents.hash(columns(columns)),
                remembersQuery && declared.increment().isPresent() ? Query.checksum(columns(columns)) : "",
                declared.increment().isPresent(),
                false,
                0);
        Mark mark = new Memory(contents, Ownership.of(declared.traits())).mark(model.getRelation(), "test");
        List<Trait> traits = Stream.concat(
                        declared.traits().stream().map(trait -> stored(trait, model.getName())), Stream.of(others))
                .toList();
        return put(model, columns, mark, traits);
    }

    /** The model's relation with just these traits, and no mark. */
    Scene unmarked(ModelDefinition model, String columns, Trait... traits) {
        return put(model, columns, null, List.of(traits));
    }

    /** The relation as a statement of the plan leaves it: with that statement's mark, and just these traits. */
    Scene leftBy(Step step, ModelDefinition model, String columns, Trait... traits) {
        return put(model, columns, markIn(step), List.of(traits));
    }

    /** The staging table that the step creates. */
    Scene stagedBy(Step step) {
        Mark mark = markIn(step);
        relations.put(
                step.getRelation(),
                new ObservedRelation(step.getRelation(), "table", mark, List.of(), Map.of(), List.of(mark.getModel())));
        return this;
    }

    Scene without(ModelDefinition model) {
        relations.remove(model.getRelation());
        return this;
    }

    /** Puts a model in the deployment. */
    Scene deploying(ModelDefinition model) {
        models.put(model.getRelation(), model);
        return this;
    }

    /** The columns of the model's query. */
    Scene gives(String columns) {
        return answering(
                Actions.COLUMNS,
                columns(columns).stream()
                        .map(column -> List.of(column.name(), column.type()))
                        .toList());
    }

    Scene answering(String kind, List<List<String>> rows) {
        answers.put(kind, new Answer(rows, null));
        return this;
    }

    Scene refusing(String kind, String error) {
        answers.put(kind, new Answer(List.of(), error));
        return this;
    }

    Plan apply(ModelDefinition model) {
        options.setCommand(Command.APPLY);
        return new DatabricksPlanner().plan(task(model), this);
    }

    Plan run(ModelDefinition model) {
        options.setCommand(Command.RUN);
        return new DatabricksPlanner().plan(task(model), this);
    }

    Plan abandon(ModelDefinition model) {
        return new DatabricksPlanner().abandon(task(model), this);
    }

    /** The statements without backticks and the usual schema, with each mark as its state, each hash as #, and no check of presumed columns. */
    static List<String> sql(Plan plan) {
        return plan.getSteps().stream()
                .map(step -> MARK.matcher(step.getSql())
                        .replaceAll(match -> "<" + Memory.of(markIn(step)).state() + ">")
                        .replaceAll("SELECT \\* FROM \\((\\w+)\\) AS model WHERE named_struct.*?IS NOT NULL", "$1")
                        .replace("`", "")
                        .replace("main.shop.", "")
                        .replaceAll("_[0-9a-f]{16}", "_#")
                        .replaceAll("ALTER (TABLE|VIEW) \\w+ SET TBLPROPERTIES \\((<\\w+>)\\)", "$2"))
                .toList();
    }

    @Override
    public Optional<ObservedRelation> relation(RelationName name) {
        return Optional.ofNullable(relations.get(name));
    }

    @Override
    public List<ObservedRelation> linkedTo(RelationName name) {
        return relations.values().stream()
                .filter(relation -> relation.getLinks().contains(name)
                        && !relation.getName().equals(name))
                .toList();
    }

    @Override
    public boolean untouched(RelationName name) {
        return false;
    }

    @Override
    public List<Answer> ask(List<Probe> probes) {
        asked.addAll(probes);
        return probes.stream()
                .map(probe -> answers.getOrDefault(probe.getKind(), new Answer(List.of(), "no answer")))
                .toList();
    }

    @Override
    public Optional<ModelDefinition> model(RelationName name) {
        return Optional.ofNullable(models.get(name));
    }

    @Override
    public List<ModelDefinition> children(RelationName name) {
        return models.values().stream()
                .filter(model -> model.getParents().contains(name))
                .toList();
    }

    static ForeignKey reference(String name, String column, String parent, String parentColumn) {
        return new ForeignKey(name, List.of(column), Models.relation(parent), List.of(parentColumn), KeyOptions.NONE);
    }

    private Task task(ModelDefinition model) {
        return new Task(
                model,
                "test",
                options.build(),
                "new",
                parents,
                "c1a1",
                round,
                milestones,
                provisional,
                upstreamChanged);
    }

    private Scene put(ModelDefinition model, String columns, Mark mark, List<Trait> traits) {
        Declared declared = Declared.of(model);
        List<Trait> keys = new ArrayList<>(traits);
        Optional.ofNullable(mark)
                .ifPresent(own -> keys.addAll(Memory.of(own).ownership().keys()));
        relations.put(
                model.getRelation(),
                new ObservedRelation(
                        model.getRelation(),
                        declared.view() ? Existing.VIEW : Existing.TABLE,
                        mark,
                        columns(columns).stream()
                                .map(column -> new ObservedColumn(column.name(), column.type(), Map.of()))
                                .toList(),
                        Map.of(
                                Existing.COLLATION,
                                defaultCollation,
                                Existing.TRAITS,
                                Traits.write(Trait.class, traits),
                                Existing.QUERY,
                                declared.view() ? model.getSql() : "",
                                Existing.PARTITIONING,
                                String.join(", ", declared.partitioning())),
                        Traits.only(ForeignKey.class, keys).stream()
                                .map(ForeignKey::parent)
                                .toList()));
        return gives(columns);
    }

    /** Named as the server would name it, and without what information_schema does not show. */
    private static Trait stored(Trait trait, String table) {
        if (trait instanceof Key key) {
            return new Key(
                    key.primary(), key.name().isEmpty() ? table + "_pk" : key.name(), key.columns(), KeyOptions.NONE);
        }
        if (trait instanceof ForeignKey key) {
            return new ForeignKey(table + "_fk", key.columns(), key.parent(), key.parentColumns(), KeyOptions.NONE);
        }
        return trait instanceof Check check && check.name().isEmpty()
                ? new Check(table + "_check", check.expression())
                : trait;
    }

    private static Mark markIn(Step step) {
        return MARK.matcher(step.getSql())
                .results()
                .findFirst()
                .flatMap(match -> Marks.parse(match.group(1)))
                .orElseThrow();
    }

    private static List<Column> columns(String columns) {
        return Arrays.stream(columns.split(", "))
                .map(column -> column.split(" ", 2))
                .map(parts -> new Column(parts[0], parts[1]))
                .toList();
    }
}
