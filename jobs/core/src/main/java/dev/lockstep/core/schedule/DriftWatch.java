package dev.lockstep.core.schedule;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.model.Limits;
import dev.lockstep.core.model.Names;
import dev.lockstep.core.planning.Drifts;
import dev.lockstep.core.planning.Unknown;
import dev.lockstep.events.Answered;
import dev.lockstep.events.Checked;
import dev.lockstep.events.Drift;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.SchemaName;
import dev.lockstep.state.Applied;
import dev.lockstep.state.Desired;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Looks for outside changes to managed relations, and logs each finding that is news. */
final class DriftWatch {
    private static final Duration LULL = Duration.ofSeconds(1);
    private static final Duration LONGEST_BURST = Duration.ofSeconds(10);

    private final Desk desk;
    private final Set<SchemaName> hinted = new LinkedHashSet<>();
    private final Set<SchemaName> requested = new LinkedHashSet<>();
    private final Map<RelationName, LiveFacts> checks = new HashMap<>();
    private @Nullable Checked underWay;
    private Instant firstHint = Instant.EPOCH;
    private Instant lastHint = Instant.EPOCH;
    private boolean inspecting;

    DriftWatch(Desk desk) {
        this.desk = desk;
    }

    /** Takes up the hints that an earlier owner did not get to. */
    void resume() {
        desk.state.hinted().forEach(this::check);
    }

    void checkAll() {
        desk.state.desires().all().forEach(desired -> requested.add(Names.schemaOf(desired.getRelation())));
        next();
    }

    /** Hints wait for a lull, so that a burst of them costs one inspection. */
    void check(SchemaName schema) {
        lastHint = desk.sightings.now();
        if (hinted.isEmpty()) {
            firstHint = lastHint;
        }
        hinted.add(schema);
    }

    void tick() {
        Instant now = desk.sightings.now();
        if (!now.isBefore(lastHint.plus(LULL)) || !now.isBefore(firstHint.plus(LONGEST_BURST))) {
            requested.addAll(hinted);
            hinted.clear();
            next();
        }
    }

    boolean idle() {
        return !inspecting && checks.isEmpty();
    }

    void accept(Answered answered) {
        LiveFacts facts = checks.get(answered.getRelation());
        if (facts != null && facts.answered(answered)) {
            judge(answered.getRelation(), facts);
        }
    }

    void accept(Drift logged) {
        end(logged.getRelation());
    }

    private void next() {
        if (!idle()) {
            return;
        }
        if (underWay != null) {
            desk.outlet.append(underWay);
            underWay = null;
        }
        if (requested.isEmpty()) {
            return;
        }
        List<SchemaName> schemas = List.copyOf(requested);
        requested.clear();
        inspecting = true;
        long since = desk.state.offset();
        underWay = new Checked(schemas, since);
        desk.sightings.inspect(schemas, List.of(), observed -> {
            if (observed.getError() != null) {
                // The hints stay in the fold, for the next check or the next owner.
                underWay = null;
            }
            List<Desired> managed = observed.getError() != null
                    ? List.of()
                    : schemas.stream()
                            .flatMap(schema -> desk.state.desires().within(schema).stream())
                            .toList();
            for (Desired desired : managed) {
                LiveFacts facts = new LiveFacts(desk, since, name -> false, this::applied, name -> List.of());
                checks.put(desired.getRelation(), facts);
                judge(desired.getRelation(), facts);
            }
            inspecting = false;
            next();
        });
    }

    private void judge(RelationName relation, LiveFacts facts) {
        try {
            Optional<Drift> news = finding(relation, facts)
                    .filter(found -> desk.state
                            .desires()
                            .drift(relation)
                            .map(known -> !known.equals(found))
                            .orElse(found.getDrifted()));
            news.ifPresentOrElse(desk.outlet::append, () -> end(relation));
        } catch (Unknown unknown) {
            if (unknown.probes().isEmpty()) {
                desk.sightings.inspect(List.of(), unknown.relations(), observed -> {
                    if (observed.getError() == null) {
                        judge(relation, facts);
                    } else {
                        end(relation);
                    }
                });
            } else {
                facts.ask("", relation, unknown.probes());
            }
        } catch (RuntimeException | StackOverflowError e) {
            desk.outlet.append(new Drift(
                    relation.getName(),
                    relation,
                    true,
                    Limits.message("it could not be checked: " + e),
                    List.of(),
                    false));
        }
    }

    /** Empty while the job itself is at work on the relation. */
    private Optional<Drift> finding(RelationName relation, LiveFacts facts) {
        Optional<Desired> settled = desk.state
                .desires()
                .get(relation)
                .filter(desired -> desired.getOutcome() != null && !desk.locks.changedByOther(this, relation));
        return settled.flatMap(desired -> facts.model(relation).map(model -> {
            List<RelationName> owned = new ArrayList<>(List.of(relation));
            owned.addAll(requireNonNull(desired.getApplied()).getCompanions());
            Drift drift = Drifts.of(desk.planner, desired, model, owned, facts);
            // A model can fail after it has published, as in a post-hook, and that is no outside change.
            return desk.state
                    .definitions()
                    .get(desired.getDefinition())
                    .filter(requested -> drift.getDrifted() && !requested.equals(model))
                    .map(requested -> Drifts.of(desk.planner, desired, requested, owned, facts))
                    .filter(other -> !other.getDrifted())
                    .orElse(drift);
        }));
    }

    private Optional<String> applied(RelationName relation) {
        return desk.state.desires().get(relation).map(Desired::getApplied).map(Applied::getDefinition);
    }

    private void end(RelationName relation) {
        checks.remove(relation);
        next();
    }
}
