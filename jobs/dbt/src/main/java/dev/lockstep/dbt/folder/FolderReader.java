package dev.lockstep.dbt.folder;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lockstep.core.model.Limits;
import dev.lockstep.dbt.folder.ProjectFile.Folder;
import dev.lockstep.dbt.folder.ProjectFile.Found;
import dev.lockstep.dbt.graph.Catalogue;
import dev.lockstep.dbt.graph.Check;
import dev.lockstep.dbt.graph.Compiled;
import dev.lockstep.dbt.graph.Ephemerals;
import dev.lockstep.dbt.graph.Graph;
import dev.lockstep.dbt.graph.Model;
import dev.lockstep.dbt.graph.Notes;
import dev.lockstep.dbt.graph.Overrides;
import dev.lockstep.dbt.graph.Resource;
import dev.lockstep.dbt.graph.Statements;
import dev.lockstep.dbt.jinja.OutsideSubset;
import dev.lockstep.dbt.jinja.Scope;
import dev.lockstep.dbt.jinja.Template;
import dev.lockstep.dbt.jinja.Template.Form;
import dev.lockstep.dbt.jinja.Variables;
import dev.lockstep.dbt.profile.Target;
import dev.lockstep.dbt.text.Place;
import dev.lockstep.dbt.text.Yaml;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a project folder without dbt. Throws {@link OutsideSubset} at the first thing that only dbt can read. */
public final class FolderReader {
    private static final Pattern SNAPSHOT = Pattern.compile("\\{%[-+]?\\s*snapshot\\s+(\\w+)");
    private static final Template EMPTY = Template.parse("", Place.of(""));

    private final ProjectFile project;
    private final Target target;
    private final String name;
    private final Scope projectScope;
    private final Scope scope;
    private final Notes notes = new Notes();
    private final Map<Folder, List<Found>> files = new EnumMap<>(Folder.class);
    private final Set<String> disabled = new HashSet<>();
    private final Overrides overrides;
    private final Properties properties;

    /** A file whose config is known, and so its name in the warehouse. */
    record Draft(Resource resource, MergedConfig config, Template template, Properties.@Nullable Entry entry) {}

    /** {@code projectScope} has the target, the environment and the variables of the command line. */
    public FolderReader(ProjectFile project, Target target, Scope projectScope, Yaml commandLineVars) {
        this.project = project;
        this.target = target;
        name = project.name();
        this.projectScope = projectScope;
        scope = projectScope.withVars(project.vars(commandLineVars));
        overrides = Extensions.check(project, target.adapter(), notes);
        Map<String, Found> yaml = new LinkedHashMap<>();
        for (Folder folder : EnumSet.complementOf(EnumSet.of(Folder.DOCS))) {
            List<Found> found = project.files(folder);
            files.put(folder, found);
            found.stream()
                    .filter(Found::isYaml)
                    .forEach(each -> yaml.putIfAbsent(each.file().name(), each));
        }
        if (files(Folder.MODEL, "sql").size() > Limits.MODELS) {
            throw Place.of(ProjectFile.NAME).error("has more models than the limit of " + Limits.MODELS + "; split it");
        }
        properties = new Properties(List.copyOf(yaml.values()), scope);
    }

    public Compiled read() {
        ConfigTree modelTree = tree(project.get("models"));
        Map<String, Properties.Entry> described = properties.byName("models");
        List<Draft> drafts = drafts("model", files(Folder.MODEL, "sql"), modelTree, described);
        List<Resource> resources =
                new Sources(name, target, properties, tree(project.get("sources")), scope, notes).read(disabled);
        for (Draft seed :
                drafts("seed", files(Folder.SEED, "csv"), tree(project.get("seeds")), properties.byName("seeds"))) {
            resources.add(seed.resource());
            leave("seeds", seed);
        }
        Map<String, String> unread = unread(modelTree);
        List<Resource> named = new ArrayList<>(resources);
        drafts.forEach(draft -> named.add(draft.resource()));
        Catalogue catalogue = new Catalogue(target.adapter(), named, disabled, unread);

        List<RenderedModel> rendered = Parallel.map(drafts, draft -> RenderedModel.of(draft, catalogue, scope));
        Map<String, String> ownSql = new HashMap<>();
        for (RenderedModel model : rendered) {
            resources.add(model.resource());
            ownSql.put(model.resource().id(), model.full().code().sql());
            described.remove(model.resource().name());
        }
        Ephemerals ephemerals = new Ephemerals(target.adapter(), new Graph(resources), ownSql::get);
        List<RenderedModel> built = rendered.stream().filter(this::isBuilt).toList();
        List<Model> models =
                Parallel.map(built, model -> model.finish(ephemerals, properties(model, catalogue), overrides));
        List<Check> checks = checks(built, catalogue, ephemerals);

        described.forEach((model, entry) -> {
            if (!disabled.contains(model) && !unread.containsKey(model)) {
                notes.add(
                        "Described in YAML, but no such model exists",
                        model + " at " + entry.yaml().place());
            }
        });
        modelTree.reportUnused(notes);
        return new Compiled(
                name,
                resources,
                models,
                checks,
                runHooks("on-run-start", catalogue),
                runHooks("on-run-end", catalogue),
                notes.lines());
    }

    private List<Draft> drafts(
            String type, List<Found> found, ConfigTree tree, Map<String, Properties.Entry> described) {
        List<Draft> enabled = new ArrayList<>();
        for (Draft draft : Parallel.map(found, each -> draft(type, each, tree, described.get(each.stem())))) {
            if (draft.config().enabled()) {
                enabled.add(draft);
            } else {
                disabled.add(draft.resource().name());
            }
        }
        return enabled;
    }

    private Draft draft(String type, Found found, ConfigTree tree, Properties.@Nullable Entry entry) {
        List<String> fqn = found.fqn(name, found.stem());
        MergedConfig config = tree.configFor(fqn);
        if (entry != null) {
            config.add(entry.yaml().get("config"), scope);
        }
        Template template = EMPTY;
        if (found.extension().equals("sql")) {
            String text = found.file().read();
            // A model that is switched off may use any Jinja, unless it switches itself on again.
            if (config.enabled() || text.contains("enabled")) {
                template = Template.file(text, found.file().start());
            }
        }
        template.configure(
                Variables.rendering(scope),
                (values, place) -> values.properties()
                        .forEach(setting -> config.add(setting.getKey(), setting.getValue(), place)));
        JsonNode values = config.values();
        String schema = values.path("schema").asText("").strip();
        String alias = values.path("alias").asText("").strip();
        Resource resource = new Resource(
                String.join(".", type, name, found.stem()),
                fqn,
                found.stem(),
                found.file().name(),
                entry == null ? "" : entry.found().file().name(),
                config.tags(),
                type.equals("model") ? values.path("materialized").asText("view") : type,
                target.adapter()
                        .stored(
                                values.path("database").asText(target.catalog()).strip(),
                                target.schema() + (values.hasNonNull("schema") ? "_" + schema : ""),
                                alias.isEmpty() ? found.stem() : alias),
                Map.of());
        return new Draft(resource, config, template, entry);
    }

    /** Python models and snapshots: it takes dbt to tell where they are, which matters only if a model reads one. */
    private Map<String, String> unread(ConfigTree modelTree) {
        Map<String, String> unread = new HashMap<>();
        for (Found found : files(Folder.MODEL, "py")) {
            if (modelTree.configFor(found.fqn(name, found.stem())).enabled()) {
                unread.put(found.stem(), "Python model");
            }
        }
        for (Found found : files(Folder.SNAPSHOT, "sql")) {
            SNAPSHOT.matcher(found.file().read()).results().forEach(block -> unread.put(block.group(1), "snapshot"));
        }
        properties.byName("snapshots").keySet().forEach(snapshot -> unread.put(snapshot, "snapshot"));
        unread.forEach((resource, kind) -> notes.leftToDbt(kind + "s", resource));
        properties.byName("functions").keySet().forEach(function -> notes.leftToDbt("functions", function));
        return unread;
    }

    private boolean isBuilt(RenderedModel model) {
        Resource resource = model.resource();
        if (overrides.isCustom(resource.materialized())) {
            leave("models with the custom materialization " + resource.materialized(), model.draft());
            return false;
        }
        Properties.Entry entry = model.draft().entry();
        if (resource.ephemeral() && entry != null) {
            DeclaredTests.noteAny(entry.yaml(), resource.name(), notes);
        }
        return !resource.ephemeral();
    }

    private void leave(String what, Draft draft) {
        notes.leftToDbt(what, draft.resource().name());
        if (draft.entry() != null) {
            DeclaredTests.noteAny(draft.entry().yaml(), draft.resource().name(), notes);
        }
    }

    private ObjectNode properties(RenderedModel model, Catalogue catalogue) {
        Properties.Entry entry = model.draft().entry();
        return entry == null
                ? model.draft().config().values().objectNode()
                : properties.of(entry.yaml(), scope.with(catalogue.reader(null)));
    }

    private List<Check> checks(List<RenderedModel> built, Catalogue catalogue, Ephemerals ephemerals) {
        ConfigTree tree = tree(project.get("data_tests").or(project.get("tests")));
        DeclaredTests declared = new DeclaredTests(target.adapter(), catalogue, tree, scope, notes);
        List<Check> checks = new ArrayList<>();
        Parallel.map(
                        built,
                        model -> Optional.ofNullable(model.draft().entry())
                                .map(entry -> declared.of(model.resource(), entry, properties))
                                .orElse(List.of()))
                .forEach(checks::addAll);
        List<Found> singular = files(Folder.TEST, "sql").stream()
                .filter(found -> found.folders().isEmpty()
                        || !Set.of("generic", "fixtures")
                                .contains(found.folders().get(0)))
                .toList();
        for (Draft test : drafts("test", singular, tree, properties.byName("data_tests"))) {
            String testName = test.resource().name();
            if (!Check.onlyCounts(test.config().values())) {
                notes.leftToDbt("tests with a fail_calc", testName);
                continue;
            }
            Catalogue.Reader reader = catalogue.reader(null);
            reader.unlessAbsent(() -> test.template().render(Variables.rendering(scope.with(reader)), Form.FULL), notes)
                    .ifPresent(sql -> {
                        List<String> reads = List.copyOf(reader.parents().keySet());
                        checks.add(Check.sql(
                                testName,
                                reads,
                                ephemerals.inline(sql, reads),
                                test.config().values()));
                    });
        }
        return checks;
    }

    private List<String> runHooks(String key, Catalogue catalogue) {
        Scope names = Variables.rendering(scope.with(catalogue.reader(null)));
        return project.get(key).elements().stream()
                .map(hook -> Template.parse(hook.text(), hook.place()).render(names, Form.FULL))
                .map(sql -> Statements.tidy(target.adapter(), sql))
                .filter(sql -> !sql.isEmpty())
                .toList();
    }

    private ConfigTree tree(Yaml section) {
        return new ConfigTree(section, projectScope);
    }

    private List<Found> files(Folder folder, String extension) {
        return files.getOrDefault(folder, List.of()).stream()
                .filter(found -> found.extension().equals(extension))
                .toList();
    }
}
