package dev.lockstep.core.state;

import dev.lockstep.core.model.Names;
import dev.lockstep.events.AdmittedModel;
import dev.lockstep.events.Drift;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.ModelFinished;
import dev.lockstep.events.ModelResult;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.SchemaName;
import dev.lockstep.state.Accepted;
import dev.lockstep.state.Applied;
import dev.lockstep.state.Desired;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What each relation was last asked to be, what came of that, and whether it has drifted since. */
public final class Desires {
    private final Definitions definitions;
    private final Tables.Table<RelationName, Desired> desired;
    private final Tables.Table<RelationName, Drift> drifts;
    private final Index<String, RelationName> held = new Index<>();
    private final Index<SchemaName, RelationName> members = new Index<>();

    Desires(Tables tables, Definitions definitions) {
        this.definitions = definitions;
        desired = tables.of(
                Desired.class,
                Desired::getRelation,
                entry -> index(entry, definitions::retain, held::add, members::add),
                entry -> index(entry, definitions::release, held::remove, members::remove));
        drifts = tables.of(Drift.class, Drift::getRelation);
    }

    public Optional<Desired> get(RelationName relation) {
        return desired.get(relation);
    }

    public Collection<Desired> all() {
        return desired.values();
    }

    public List<Desired> within(SchemaName schema) {
        return resolve(members.get(schema));
    }

    /** The held changes of a deployment, or the one with this changeset id. */
    public List<Desired> held(String id) {
        return resolve(held.get(id));
    }

    public Optional<Drift> drift(RelationName relation) {
        return drifts.get(relation);
    }

    public Collection<Drift> drifts() {
        return drifts.values();
    }

    /** Each held change is indexed twice: by its deployment and by its changeset. */
    public int heldCount() {
        return held.pairs() / 2;
    }

    /** Whether the relation was made from the very definition that was last asked for. */
    public static boolean settled(Desired desired) {
        return desired.getOutcome() != null
                && desired.getApplied() != null
                && desired.getApplied().getDefinition().equals(desired.getDefinition());
    }

    /** Whether the relation failed or is held, in the request with that revision or a later one. */
    public static boolean stopped(Desired desired, long since) {
        return desired.getRevision() >= since
                && (desired.getOutcome() == Outcome.HELD || desired.getOutcome() == Outcome.FAILED);
    }

    boolean holds(String deployment) {
        return held.has(deployment);
    }

    /** Supersedes the relation's earlier request, and any change that it holds. */
    void request(Accepted request, AdmittedModel model) {
        desired.put(new Desired(
                model.getRelation(),
                model.getName(),
                request.getDeployment().getProject(),
                request.getDeployment().getOptions().getEnvironment(),
                model.getDefinition(),
                request.getId(),
                request.getRevision(),
                null,
                "",
                null,
                null,
                get(model.getRelation()).map(Desired::getApplied).orElse(null),
                get(model.getRelation())
                        .filter(former ->
                                former.getSound() && former.getDefinition().equals(model.getDefinition()))
                        .isPresent(),
                get(model.getRelation()).map(Desired::getWritten).orElse(null)));
    }

    void finish(Work work, ModelFinished finished, Instant at) {
        ModelResult result = finished.getResult();
        RelationName relation = result.getRelation();
        boolean succeeded = Work.succeeded(result.getOutcome());
        if (succeeded) {
            drifts.remove(relation);
        }
        get(relation).ifPresent(entry -> {
            Desired.Builder next = Desired.newBuilder(entry);
            Optional<ModelDefinition> model = definitions.get(work.model().getDefinition());
            if (succeeded) {
                Applied before = entry.getApplied();
                String definition = before != null
                                && model.filter(ModelDefinition::getDataRun).isPresent()
                        ? before.getDefinition()
                        : work.model().getDefinition();
                next.setApplied(
                        work.drops() ? null : new Applied(definition, finished.getLineage(), finished.getCompanions()));
            }
            // A later request may have added a test that this work did not know.
            next.setSound(
                    succeeded
                            ? work.model().getDefinition().equals(entry.getDefinition())
                            : entry.getSound() && result.getOutcome() != Outcome.FAILED);
            if (work.movedData()) {
                next.setWritten(model.map(ModelDefinition::getFrozenAt)
                        .filter(at::isBefore)
                        .orElse(at));
            }
            if (entry.getDeployment().equals(result.getDeployment())) {
                end(next, result.getOutcome(), result.getReason(), work.heldTerms())
                        .setChangeset(result.getChangeset());
            }
            if (succeeded && work.drops() && entry.getRevision() < work.revision()) {
                desired.remove(relation);
            } else {
                desired.put(next.build());
            }
        });
    }

    void withdraw(Desired hold) {
        desired.put(end(Desired.newBuilder(hold), Outcome.SKIPPED, "cancelled while it was held", null)
                .build());
    }

    void apply(Drift drift) {
        if (drift.getDrifted()) {
            drifts.put(drift);
        } else {
            drifts.remove(drift.getRelation());
        }
    }

    private static Desired.Builder end(Desired.Builder entry, Outcome outcome, String reason, @Nullable String terms) {
        return entry.setOutcome(outcome).setReason(reason).setTerms(terms);
    }

    private List<Desired> resolve(List<RelationName> relations) {
        return relations.stream()
                .sorted(Names.ORDER)
                .flatMap(relation -> get(relation).stream())
                .toList();
    }

    private static void index(
            Desired entry,
            Consumer<String> definitions,
            BiConsumer<String, RelationName> held,
            BiConsumer<SchemaName, RelationName> members) {
        definitions.accept(entry.getDefinition());
        if (entry.getApplied() != null) {
            definitions.accept(entry.getApplied().getDefinition());
        }
        if (entry.getOutcome() == Outcome.HELD && entry.getChangeset() != null) {
            held.accept(entry.getDeployment(), entry.getRelation());
            held.accept(entry.getChangeset(), entry.getRelation());
        }
        members.accept(Names.schemaOf(entry.getRelation()), entry.getRelation());
    }
}
