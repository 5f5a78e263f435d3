package dev.lockstep.databricks.declared;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lockstep.core.model.Config;
import dev.lockstep.core.model.Names;
import dev.lockstep.databricks.sql.Sql;
import dev.lockstep.databricks.sql.Syntax;
import dev.lockstep.databricks.traits.Clustering;
import dev.lockstep.databricks.traits.Comment;
import dev.lockstep.databricks.traits.Constraint;
import dev.lockstep.databricks.traits.Grant;
import dev.lockstep.databricks.traits.Policy;
import dev.lockstep.databricks.traits.Property;
import dev.lockstep.databricks.traits.Tag;
import dev.lockstep.databricks.traits.Trait;
import dev.lockstep.databricks.traits.Traits;
import dev.lockstep.events.ColumnDefinition;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.RelationName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/** Reads a model's traits from its config and its columns. */
final class DeclaredTraits {
    private final RelationName relation;
    private final Config config;
    private final boolean view;
    private final Map<String, Trait> bySlot = new TreeMap<>();

    private DeclaredTraits(RelationName relation, Config config, boolean view) {
        this.relation = relation;
        this.config = config;
        this.view = view;
    }

    static List<Trait> of(ModelDefinition model, Config config, boolean view) {
        DeclaredTraits traits = new DeclaredTraits(model.getRelation(), config, view);
        traits.readRelation(model);
        for (ColumnDefinition column : model.getColumns()) {
            traits.readColumn(
                    column, Config.parse(Names.of(model) + ": column " + column.getName(), column.getConfig()));
        }
        Set<String> names = new HashSet<>();
        for (Constraint constraint : Traits.only(Constraint.class, traits.bySlot.values())) {
            if (!names.add(constraint.nameOn(model.getRelation()))) {
                throw config.invalid("constraints", "use the name " + constraint.name() + " twice");
            }
        }
        return List.copyOf(traits.bySlot.values());
    }

    private void readRelation(ModelDefinition model) {
        readComment("relation", "", model.getDescription());
        readTags(config, "");
        readProperties();
        readGrants();
        readPolicy(config, "row_filter", "", "columns");
        readConstraints(config, List.of());
        List<String> keys = view ? List.of() : Declared.names(config, "liquid_clustered_by");
        if (!keys.isEmpty() || (!view && config.flag("auto_liquid_cluster", false))) {
            add(Clustering.by(keys));
        }
    }

    private void readColumn(ColumnDefinition definition, Config column) {
        String name = Sql.fold(Syntax.name(definition.getName()));
        readComment("columns", name, definition.getDescription());
        readTags(column, name);
        readPolicy(column, "column_mask", name, "using_columns");
        readConstraints(column, List.of(name));
    }

    private void readComment(String level, String column, String description) {
        if (config.section("persist_docs").flag(level, false) && !description.isBlank()) {
            add(new Comment(column, description));
        }
    }

    private void readTags(Config owner, String column) {
        entries(owner, "databricks_tags", (key, value) -> {
            if (key.isEmpty() || key.length() > 256 || value.length() > 256 || key.matches("(?s).*[.,=/:].*")) {
                throw owner.invalid(
                        "databricks_tags: " + key,
                        "is not a valid tag: keys and values have at most 256 characters, and keys none of . , = / :");
            }
            add(new Tag(column, key.strip(), value.strip()));
        });
    }

    private void readProperties() {
        entries(config, "tblproperties", (key, value) -> {
            if (Sql.fold(key).startsWith(Property.CHECKS)) {
                throw config.invalid("tblproperties: " + key, "must be declared under constraints");
            }
            if (Sql.fold(key).startsWith(Property.RESERVED)) {
                throw config.invalid("tblproperties: " + key, "is Lockstep's own; choose another key");
            }
            if (Property.internal(key)) {
                throw config.invalid("tblproperties: " + key, "is kept by Databricks for itself; remove it");
            }
            add(new Property(key, value));
        });
    }

    private void readGrants() {
        Config grants = config.section("grants");
        for (String privilege : grants.texts().keySet()) {
            if (!privilege.matches("[A-Za-z][A-Za-z_ ]*")) {
                throw grants.invalid(privilege, "is not the name of a privilege");
            }
            grants.list(privilege).forEach(principal -> add(new Grant(privilege, Syntax.name(principal))));
        }
    }

    private void readPolicy(Config owner, String key, String column, String argumentsKey) {
        Config policy = owner.section(key);
        if (policy.keys().isEmpty()) {
            return;
        }
        if (view) {
            throw owner.invalid(key, "cannot be set on a view; set it on the table that the view reads");
        }
        RelationName function = qualified(policy, "function", policy.required("function"), relation);
        add(new Policy(
                column,
                List.of(function.getCatalog(), function.getSchemaName(), function.getName()),
                Declared.names(policy, argumentsKey).stream()
                        .map(Policy::argument)
                        .toList()));
    }

    private void readConstraints(Config owner, List<String> columns) {
        // dbt leaves a view's constraints aside.
        if (!view) {
            owner.sections("constraints")
                    .forEach(constraint -> DeclaredConstraint.read(constraint, columns, relation)
                            .forEach(this::add));
        }
    }

    private void add(Trait trait) {
        Trait other = bySlot.put(trait.slot(), trait);
        if (other != null && !other.satisfiedBy(trait)) {
            if (!trait.satisfiedBy(other)) {
                throw config.invalid(trait.slot(), "is declared twice, in different ways; keep one");
            }
            bySlot.put(trait.slot(), other);
        }
    }

    /** Completes a dotted name with the catalog and schema of {@code home}. */
    static RelationName qualified(Config owner, String key, String text, RelationName home) {
        List<String> path = Syntax.path(text);
        if (path.isEmpty() || path.size() > 3) {
            throw owner.invalid(key, "must be a name of up to three parts");
        }
        List<String> parts =
                new ArrayList<>(List.of(home.getCatalog(), home.getSchemaName()).subList(0, 3 - path.size()));
        parts.addAll(path);
        return new RelationName(parts.get(0), parts.get(1), parts.get(2));
    }

    /** A key with no value counts, which {@link Config} would leave out. */
    private static void entries(Config owner, String key, BiConsumer<String, String> each) {
        Config section = owner.section(key);
        owner.raw(key).stream()
                .flatMap(JsonNode::propertyStream)
                .forEach(entry ->
                        each.accept(entry.getKey(), section.text(entry.getKey()).orElse("")));
    }
}
