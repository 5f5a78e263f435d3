package dev.lockstep.core.state;

import dev.lockstep.core.model.Hashes;
import dev.lockstep.core.model.Names;
import dev.lockstep.events.Basis;
import dev.lockstep.events.Observed;
import dev.lockstep.events.ObservedRelation;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.SchemaName;
import dev.lockstep.state.Seen;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** The warehouse as it was last seen. */
public final class Observations {
    private final Tables.Table<RelationName, Seen> relations;
    private final Tables.Table<SchemaName, SchemaName> schemas;
    private final Index<RelationName, RelationName> linkers = new Index<>();
    private final Index<SchemaName, RelationName> members = new Index<>();

    Observations(Tables tables) {
        relations = tables.of(Seen.class, seen -> seen.getRelation().getName(), this::index, this::unindex);
        schemas = tables.of(SchemaName.class, schema -> schema);
    }

    public Optional<ObservedRelation> get(RelationName name) {
        return relations.get(name).map(Seen::getRelation);
    }

    public Collection<Seen> all() {
        return relations.values();
    }

    /** Empty for a relation that does not exist. */
    public String fingerprint(RelationName name) {
        return relations.get(name).map(Seen::getFingerprint).orElse("");
    }

    public boolean untouched(RelationName name) {
        return relations.get(name).map(Seen::getUntouched).orElse(false);
    }

    public List<RelationName> linkedTo(RelationName name) {
        return linkers.get(name).stream().sorted(Names.ORDER).toList();
    }

    public List<RelationName> within(SchemaName schema) {
        return members.get(schema).stream().sorted(Names.ORDER).toList();
    }

    /** Whether a relation, and what links to it, is still as a plan found it. */
    public boolean agreesWith(Basis basis) {
        return basis.getFingerprint().equals(fingerprint(basis.getRelation()))
                && (basis.getLinked() == null || List.copyOf(basis.getLinked()).equals(linkedTo(basis.getRelation())));
    }

    public boolean exists(SchemaName schema) {
        return schemas.get(schema).isPresent();
    }

    void apply(Observed observed) {
        for (ObservedRelation relation : observed.getRelations()) {
            String fingerprint = Hashes.of(relation);
            if (!fingerprint.equals(fingerprint(relation.getName()))) {
                relations.put(new Seen(relation, fingerprint, false));
            }
        }
        observed.getGone().forEach(relations::remove);
        observed.getConfirmed().forEach(this::trust);
        observed.getSchemas().forEach(schemas::put);
        observed.getMissingSchemas().forEach(schemas::remove);
    }

    void trust(RelationName name) {
        relations
                .get(name)
                .filter(seen -> !seen.getUntouched())
                .ifPresent(seen -> relations.put(new Seen(seen.getRelation(), seen.getFingerprint(), true)));
    }

    private void index(Seen seen) {
        RelationName name = seen.getRelation().getName();
        members.add(Names.schemaOf(name), name);
        seen.getRelation().getLinks().forEach(link -> linkers.add(link, name));
    }

    private void unindex(Seen seen) {
        RelationName name = seen.getRelation().getName();
        members.remove(Names.schemaOf(name), name);
        seen.getRelation().getLinks().forEach(link -> linkers.remove(link, name));
    }
}
