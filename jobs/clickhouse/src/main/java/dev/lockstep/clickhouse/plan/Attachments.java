package dev.lockstep.clickhouse.plan;

import dev.lockstep.clickhouse.catalog.Details;
import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.clickhouse.model.Views;
import dev.lockstep.core.model.Names;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.RelationName;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The views around a model's relation. A view that breaks takes every insert into its source with it. */
public record Attachments(Subject subject) {
    /** The views that belong to a model, besides its relation. */
    public static List<Stored> companions(Draft draft, RelationName model) {
        return draft.linked(model).stream()
                .filter(view -> view.is(Stored.MATERIALIZED_VIEW)
                        && view.owner().equals(model)
                        && !view.name().equals(model))
                .toList();
    }

    /** The model's own views, with the one that dbt would have made for it. */
    public List<Stored> own() {
        Set<Stored> own = new LinkedHashSet<>(companions(draft(), subject.name()));
        RelationName dbts = Names.beside(subject.name(), subject.name().getName() + "_mv");
        if (subject.existing().flatMap(Stored::mark).isEmpty()) {
            draft().writers(subject.name()).stream()
                    .filter(view -> view.name().equals(dbts) && view.mark().isEmpty())
                    .filter(view -> draft().catalog().model(dbts).isEmpty())
                    .forEach(own::add);
        }
        return List.copyOf(own);
    }

    /** The other views that write to the relation. */
    public List<Stored> others() {
        List<Stored> others = new ArrayList<>(draft().writers(subject.name()));
        others.removeAll(own());
        return others;
    }

    /** Makes way for a view or a dictionary, which takes no inserts. Returns the views to drop. */
    public List<Stored> vacate() {
        List<Stored> dropped = new ArrayList<>(own());
        for (Stored view : others()) {
            boolean ours = view.mark()
                    .filter(mark -> mark.getProject().equals(subject.task().project()))
                    .isPresent();
            if (ours
                    && draft().catalog()
                            .model(view.owner())
                            .flatMap(Views::of)
                            .filter(views -> views.target().equals(subject.name()))
                            .isEmpty()) {
                dropped.add(view);
            } else {
                draft().hold(
                                "the view %s writes to it and is not this model's to drop, so every insert into that view's source would fail; drop the view first"
                                        .formatted(view));
            }
        }
        for (Stored view : draft().readers(subject.name())) {
            if (wanted(view).isEmpty()) {
                draft().hold("the view " + view + " is fired by inserts into it, and would never fire again");
            }
        }
        return dropped;
    }

    /** Holds the replacement of a relation of another materialization, where it has rows that no query gives again. */
    public void holdIfRowsAreLost(Stored relation) {
        if (!relation.is(Stored.TABLE) || subject.fullRefresh()) {
            return;
        }
        List<Stored> views = own();
        boolean unknown = relation.mark().isEmpty() && views.isEmpty();
        if (unknown
                || relation.detail(Details.AS).equals("incremental")
                || losesRows(relation, draft().writers(relation.name()))) {
            draft().hold("it is a table with rows that may not be rebuilt; replace it with --full-refresh");
        }
    }

    /** Whether the table has rows from views that {@code refilling} would not give again. */
    public boolean losesRows(Stored table, List<Stored> refilling) {
        return refilling.stream().anyMatch(this::forgets)
                || !refilling.stream().map(Stored::identity).toList().containsAll(new Receipts(draft(), table).views());
    }

    /** Whether the view has written rows that its query would not give again. */
    public boolean forgets(Stored view) {
        return view.appends()
                || view.source()
                        .flatMap(draft()::stored)
                        .filter(source -> !source.engine().keepsRows()
                                || !source.attribute("ttl").isEmpty())
                        .isPresent();
    }

    /** The model of the view, if this deployment comes to it after this relation. */
    Optional<ModelDefinition> wanted(Stored view) {
        // dbt's view for an implicit target has no mark that names its model.
        Optional<RelationName> filled =
                view.target().filter(table -> view.mark().isEmpty());
        return draft().catalog().children(subject.name()).stream()
                .filter(child -> child.getRelation().equals(view.owner())
                        || (filled.equals(Optional.of(child.getRelation()))
                                && Views.of(child)
                                        .filter(views -> views.names().contains(view.name()))
                                        .isPresent()))
                .findFirst();
    }

    private Draft draft() {
        return subject.draft();
    }
}
