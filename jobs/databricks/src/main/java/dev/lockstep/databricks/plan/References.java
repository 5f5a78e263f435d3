package dev.lockstep.databricks.plan;

import dev.lockstep.core.model.Names;
import dev.lockstep.core.warehouse.Catalog;
import dev.lockstep.databricks.catalog.Existing;
import dev.lockstep.databricks.catalog.Memory;
import dev.lockstep.databricks.declared.Declared;
import dev.lockstep.databricks.sql.Column;
import dev.lockstep.databricks.traits.ForeignKey;
import dev.lockstep.databricks.traits.Key;
import dev.lockstep.databricks.traits.Reference;
import dev.lockstep.databricks.traits.Target;
import dev.lockstep.databricks.traits.Trait;
import dev.lockstep.databricks.traits.Traits;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.Severity;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Foreign keys between this table and others: those that it needs, and those that rest on its keys. */
final class References {
    private final Job job;
    private final Target target;
    private final List<Trait> actual;
    private final List<Trait> declared;

    /** The keys that the table will have. */
    private final List<Key> keys;

    private final Map<List<Object>, Reference> restoring = new LinkedHashMap<>();

    References(Job job, Goal goal, List<Trait> actual) {
        this.job = job;
        this.target = goal.target();
        this.actual = actual;
        this.declared = goal.declared();
        this.keys = Traits.only(
                Key.class,
                Stream.concat(
                                goal.wanted(actual).stream(),
                                actual.stream().filter(trait -> !goal.removes(trait) && !trait.uses(goal.departed())))
                        .toList());
    }

    /** Other tables' foreign keys to this one, with their options. */
    static List<Reference> incoming(Catalog catalog, RelationName parent) {
        List<Reference> incoming = new ArrayList<>();
        for (Existing child : children(catalog, parent)) {
            List<Trait> traits = AppliedOptions.of(
                    child,
                    catalog,
                    trait -> trait instanceof ForeignKey key && key.parent().equals(parent));
            Traits.only(ForeignKey.class, traits).stream()
                    .filter(key -> key.parent().equals(parent))
                    .forEach(key -> incoming.add(new Reference(child.name(), key)));
        }
        return incoming;
    }

    /** The key as it can be added now. Empty when it waits for a parent that is deployed later, which then adds it. */
    Optional<Trait> resolve(ForeignKey key) {
        boolean self = key.parent().equals(job.name());
        Optional<Existing> parent =
                self ? Optional.empty() : job.catalog().relation(key.parent()).map(Existing::of);
        List<Key> candidates = self
                ? keys
                : Traits.only(Key.class, parent.map(Existing::traits).orElse(List.of()));
        Optional<Key> carrier =
                candidates.stream().filter(candidate -> candidate.carries(key)).findFirst();
        if (carrier.isPresent()) {
            job.draft().reads(key.parent());
            return Optional.of(key.on(parent.map(Existing::target).orElse(target), carrier.get()));
        }
        if (!self
                && Traits.only(Key.class, declaredBy(key.parent())).stream()
                        .anyMatch(planned -> planned.carries(key))) {
            if (job.task().provisional()) {
                return Optional.of(key);
            }
            job.draft().note("the " + key.slot() + " is added once " + Names.of(key.parent()) + " has its key");
        } else if (declared.contains(key)) {
            throw job.declared()
                    .invalid("the " + key.slot() + " needs a primary key or unique constraint on the columns of "
                            + Names.of(key.parent()) + " that it refers to; declare one there");
        } else {
            job.draft()
                    .note("the " + key.slot() + " cannot be restored: " + Names.of(key.parent())
                            + " has no key for it");
        }
        return Optional.empty();
    }

    /**
     * The edits of foreign keys that go with the table's own edits. Those that rest on a dropped key are dropped by name
     * and added again, where CASCADE would lose them.
     */
    List<Edit> around(List<Edit> own, List<Reference> lost) {
        List<Edit> edits = new ArrayList<>();
        List<Trait> removed =
                own.stream().filter(edit -> !edit.adds()).map(Edit::trait).toList();
        List<Key> dropped = Traits.only(Key.class, removed);
        if (!dropped.isEmpty()) {
            Stream<Reference> toItself = Traits.only(ForeignKey.class, actual).stream()
                    .filter(key -> key.parent().equals(job.name()) && !removed.contains(key))
                    .map(key -> new Reference(job.name(), key));
            Stream.concat(toItself, incoming(job.catalog(), job.name()).stream())
                    .filter(reference -> dropped.stream().anyMatch(key -> key.carries(reference.key())))
                    .forEach(reference -> {
                        child(reference).ifPresent(child -> edits.add(new Edit(child, reference.key(), false)));
                        rescue(reference);
                    });
        }
        lost.forEach(this::rescue);
        Stream<Reference> remembered = job.memory().map(Memory::incoming).orElse(List.of()).stream();
        boolean addsKey = own.stream().anyMatch(edit -> edit.adds() && edit.trait() instanceof Key);
        Stream.concat(remembered, addsKey ? awaiting() : Stream.empty()).forEach(this::remember);
        for (Reference reference : restoring.values()) {
            Target child = child(reference).orElseThrow();
            edits.add(new Edit(
                    child, reference.key().on(target, carrier(reference).orElseThrow()), true));
        }
        return edits;
    }

    /** Plans to put back a foreign key that is about to be lost, and holds the change if that cannot be done. */
    void rescue(Reference reference) {
        if (child(reference).isEmpty()) {
            return;
        }
        ForeignKey key = reference.key();
        job.draft().alters(reference.child());
        boolean carried = carrier(reference).isPresent();
        if (carried && typesMatch(reference)) {
            restore(reference);
            return;
        }
        boolean stillDeclared = declaredBy(reference.child()).stream()
                .anyMatch(trait -> trait.slot().equals(key.slot()) && trait.satisfiedBy(key));
        boolean managed = job.catalog().model(reference.child()).isPresent()
                && existing(reference.child())
                        .filter(child -> child.ownership().owns(key))
                        .isPresent();
        boolean follows = waitingChildren().contains(reference.child());
        String loss = "the " + key.slot() + " of " + Names.of(reference.child());
        if (managed && (!stillDeclared || (carried && follows))) {
            job.draft().note(loss + " is dropped, and left to that table's model");
        } else if (!job.published()) {
            job.draft().cost(Severity.DESTRUCTIVE);
            job.draft().hold(loss + " would be lost: no key of this table would fit it any more");
        }
    }

    /** Plans to add a foreign key that was owed to another table, if it is still missing and still fits. */
    void remember(Reference reference) {
        if (isMissing(reference) && carrier(reference).isPresent() && typesMatch(reference)) {
            restore(reference);
        }
    }

    List<Reference> restoring() {
        return List.copyOf(restoring.values());
    }

    void record() {
        restoring.values().stream()
                .filter(this::isMissing)
                .forEach(reference -> job.draft()
                        .change(
                                "foreign key",
                                "of " + Names.of(reference.child()),
                                null,
                                reference.key().show()));
    }

    private void restore(Reference reference) {
        restoring.putIfAbsent(List.of(reference.child(), reference.key().slot()), reference);
    }

    /** Keys that tables deployed earlier could not add, as happens when two refer to each other. */
    private Stream<Reference> awaiting() {
        Set<RelationName> later = waitingChildren();
        return children(job.catalog(), job.name()).stream()
                .filter(child -> !later.contains(child.name())
                        && job.catalog().model(child.name()).isPresent())
                .flatMap(
                        child -> Traits.only(ForeignKey.class, child.ownership().keys()).stream()
                                .filter(key -> key.parent().equals(job.name()))
                                .map(key -> new Reference(child.name(), key)));
    }

    private boolean isMissing(Reference reference) {
        return existing(reference.child())
                .filter(child -> child.inSlotOf(reference.key()).isEmpty())
                .filter(child -> child.target()
                        .columns()
                        .keySet()
                        .containsAll(reference.key().columns()))
                .isPresent();
    }

    private Optional<Key> carrier(Reference reference) {
        // A declared primary key comes first, and displaces one of someone else's.
        Optional<Key> primary = keys.stream().filter(Key::primary).findFirst();
        return Stream.concat(primary.stream(), keys.stream().filter(key -> !key.primary()))
                .filter(key -> key.carries(reference.key()))
                .findFirst();
    }

    private boolean typesMatch(Reference reference) {
        Map<String, Column> columns = child(reference).map(Target::columns).orElse(Map.of());
        return reference.key().pairs().entrySet().stream().allMatch(pair -> {
            Column column = columns.get(pair.getKey());
            Column referenced = target.columns().get(pair.getValue());
            return column == null || referenced == null || column.sameType(referenced);
        });
    }

    private Optional<Target> child(Reference reference) {
        return reference.child().equals(job.name())
                ? Optional.of(target)
                : existing(reference.child()).map(Existing::target);
    }

    private Optional<Existing> existing(RelationName name) {
        return job.catalog().relation(name).map(Existing::of);
    }

    private List<Trait> declaredBy(RelationName name) {
        return job.catalog().model(name).map(Declared::of).map(Declared::traits).orElse(List.of());
    }

    private Set<RelationName> waitingChildren() {
        return job.catalog().children(job.name()).stream()
                .map(ModelDefinition::getRelation)
                .collect(Collectors.toSet());
    }

    private static List<Existing> children(Catalog catalog, RelationName parent) {
        return catalog.linkedTo(parent).stream()
                .filter(linked -> !Cleanup.isStaging(linked))
                .map(Existing::of)
                .toList();
    }
}
