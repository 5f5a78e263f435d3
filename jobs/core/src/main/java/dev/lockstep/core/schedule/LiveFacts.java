package dev.lockstep.core.schedule;

import dev.lockstep.core.model.Hashes;
import dev.lockstep.core.planning.Facts;
import dev.lockstep.dispatch.Ask;
import dev.lockstep.events.AdmittedModel;
import dev.lockstep.events.Answer;
import dev.lockstep.events.Answered;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.ObservedRelation;
import dev.lockstep.events.Probe;
import dev.lockstep.events.RelationName;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/** The fold's facts for planning one model, and the answers to that model's probes. */
final class LiveFacts implements Facts {
    private final Desk desk;
    private final long since;
    private final Predicate<RelationName> inFlux;
    private final Function<RelationName, Optional<String>> definitions;
    private final Function<RelationName, List<AdmittedModel>> children;
    private final Map<String, Answer> answers = new HashMap<>();
    private final Set<String> awaited = new HashSet<>();

    /** Observations from before the log stood at {@code since} are not trusted, nor are those of relations in flux. */
    LiveFacts(
            Desk desk,
            long since,
            Predicate<RelationName> inFlux,
            Function<RelationName, Optional<String>> definitions,
            Function<RelationName, List<AdmittedModel>> children) {
        this.desk = desk;
        this.since = since;
        this.inFlux = inFlux;
        this.definitions = definitions;
        this.children = children;
    }

    /** Sends the probes. {@link #answered} tells when the last answer has come. */
    void ask(String deployment, RelationName relation, List<Probe> probes) {
        for (Probe probe : probes) {
            awaited.add(Hashes.of(probe));
            desk.outlet.send(relation, new Ask(deployment, relation, probe));
        }
    }

    boolean answered(Answered answered) {
        if (!awaited.remove(answered.getProbe())) {
            return false;
        }
        answers.put(answered.getProbe(), answered.getAnswer());
        return awaited.isEmpty();
    }

    /** Answers hold only until the warehouse may have changed. */
    void forget() {
        answers.clear();
        awaited.clear();
    }

    @Override
    public Optional<ObservedRelation> relation(RelationName name) {
        return desk.state.observations().get(name);
    }

    @Override
    public String fingerprint(RelationName name) {
        return desk.state.observations().fingerprint(name);
    }

    @Override
    public boolean untouched(RelationName name) {
        return desk.state.observations().untouched(name);
    }

    @Override
    public List<RelationName> linkedTo(RelationName name) {
        return desk.state.observations().linkedTo(name);
    }

    @Override
    public boolean fresh(RelationName name, boolean links) {
        return !inFlux.test(name) && desk.sightings.fresh(name, links, since);
    }

    @Override
    public Optional<Answer> answer(Probe probe) {
        return Optional.ofNullable(answers.get(Hashes.of(probe)));
    }

    @Override
    public Optional<ModelDefinition> model(RelationName name) {
        return definitions.apply(name).flatMap(desk.state.definitions()::get);
    }

    @Override
    public List<ModelDefinition> children(RelationName name) {
        return children.apply(name).stream()
                .flatMap(child -> desk.state.definitions().get(child.getDefinition()).stream())
                .toList();
    }
}
