package dev.lockstep.databricks.catalog;

import static dev.lockstep.databricks.sql.Sql.SQL;

import dev.lockstep.core.model.Names;
import dev.lockstep.core.warehouse.Inspector.Inspection;
import dev.lockstep.core.warehouse.Inspector.Scope;
import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.databricks.sql.Sql;
import dev.lockstep.databricks.traits.ForeignKey;
import dev.lockstep.databricks.traits.Trait;
import dev.lockstep.databricks.traits.Traits;
import dev.lockstep.events.Mark;
import dev.lockstep.events.ObservedRelation;
import dev.lockstep.events.RelationName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;

/**
 * Inspects with a few statements for the whole scope, and one for each relation. Only information_schema decides that
 * a relation does not exist: a statement can fail to find a table while others in its schema are being altered.
 */
public final class CatalogReader {
    private final Reads reads;
    private final UnaryOperator<String> hide;

    /** {@code hide} takes secrets out of free text. */
    public CatalogReader(Reads reads, UnaryOperator<String> hide) {
        this.reads = reads;
        this.hide = hide;
    }

    public Inspection inspect(Scope scope) throws WarehouseException {
        if (scope.schemas().isEmpty() && scope.relations().isEmpty()) {
            return new Inspection(List.of(), Set.of());
        }
        InformationSchema information = new InformationSchema(reads, scope);
        Map<RelationName, ObservedRelation> found = new TreeMap<>(Names.ORDER);
        Set<RelationName> children = read(information, found);
        var schemas = information.schemas(found.keySet());
        children.removeAll(found.keySet());
        if (!children.isEmpty()) {
            read(new InformationSchema(reads, new Scope(Set.of(), children)), found);
        }
        return new Inspection(List.copyOf(found.values()), schemas);
    }

    /** Adds to {@code found}, and returns the tables whose foreign keys point at what it added. */
    private Set<RelationName> read(InformationSchema information, Map<RelationName, ObservedRelation> found)
            throws WarehouseException {
        Map<RelationName, String> types = information.tables();
        if (types.isEmpty()) {
            return new HashSet<>();
        }
        InformationSchema.Details details = information.details(hide);
        List<RelationName> names = List.copyOf(types.keySet());
        List<Reads.Result> descriptions = reads.all(names.stream()
                .map(name -> "DESCRIBE TABLE EXTENDED " + SQL.relation(name) + " AS JSON")
                .toList());
        boolean anyRefused =
                descriptions.stream().anyMatch(result -> !result.refusal().isEmpty());
        Set<RelationName> remaining = anyRefused ? information.tables().keySet() : types.keySet();
        for (int at = 0; at < names.size(); at++) {
            RelationName name = names.get(at);
            if (remaining.contains(name)) {
                List<Trait> traits = details.traits().getOrDefault(name, List.of());
                found.put(name, observe(name, types.getOrDefault(name, ""), descriptions.get(at), traits));
            }
        }
        return details.children();
    }

    private ObservedRelation observe(RelationName name, String type, Reads.Result described, List<Trait> listed)
            throws WarehouseException {
        // Someone else's table that the deployer may not describe must not keep the schema from being deployed.
        Description description = new Description(
                described.rows().isEmpty() ? "{}" : described.rows().get(0).get(0), hide);
        String kind = kind(type, description.provider());
        List<Trait> traits = new ArrayList<>(listed);
        traits.addAll(description.traits(kind.equals(Existing.VIEW)));
        traits.sort(Comparator.comparing(Trait::slot).thenComparing(Trait::show));
        Map<String, String> attributes = new TreeMap<>(Map.of(
                Existing.TRAITS, Traits.write(Trait.class, traits),
                Existing.QUERY, description.query(),
                Existing.PARTITIONING, description.partitioning(),
                Existing.LOCATION, type.equals("EXTERNAL") ? description.location() : "",
                Existing.COLLATION, description.defaultCollation(),
                Existing.UNREADABLE, described.refusal()));
        attributes.values().removeIf(String::isEmpty);
        Mark mark = description.mark().orElse(null);

        Set<RelationName> links = new TreeSet<>(Names.ORDER);
        Traits.only(ForeignKey.class, traits).forEach(key -> links.add(key.parent()));
        if (mark != null && Staging.is(name, mark)) {
            links.add(mark.getModel());
        } else if (mark != null) {
            links.addAll(Memory.awaitedParents(mark));
        }
        links.remove(name);
        return new ObservedRelation(name, kind, mark, description.columns(), attributes, List.copyOf(links));
    }

    private static String kind(String type, String provider) {
        if (type.equals("MANAGED") || type.equals("EXTERNAL")) {
            return provider.equals("delta") ? Existing.TABLE : provider + " table";
        }
        return Sql.fold(type);
    }
}
