package dev.lockstep.core.audit;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.model.Hashes;
import dev.lockstep.core.planning.Facts;
import dev.lockstep.core.state.Definitions;
import dev.lockstep.core.state.OpenDeployment;
import dev.lockstep.core.state.Subject;
import dev.lockstep.events.Answer;
import dev.lockstep.events.Answered;
import dev.lockstep.events.Basis;
import dev.lockstep.events.Changeset;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.ModelFinished;
import dev.lockstep.events.Observed;
import dev.lockstep.events.ObservedRelation;
import dev.lockstep.events.Probe;
import dev.lockstep.events.RelationName;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The observations and answers that recorded plans may have been made from. */
final class Evidence {
    /** A plan is logged a moment after it was made, so it names one of a relation's last few states. */
    private static final int VERSIONS = 8;

    /** Staging comes under ever new names, so only the latest relations that are gone are kept. */
    private static final int GONE = 10_000;

    private final Map<RelationName, Map<String, ObservedRelation>> versions = new HashMap<>();
    private final Set<RelationName> gone = new LinkedHashSet<>();
    private final Map<Subject, Map<String, Answer>> answers = new HashMap<>();

    void accept(Object body) {
        if (body instanceof Observed observed) {
            for (ObservedRelation relation : observed.getRelations()) {
                Map<String, ObservedRelation> known =
                        versions.computeIfAbsent(relation.getName(), name -> new LinkedHashMap<>());
                String fingerprint = Hashes.of(relation);
                gone.remove(relation.getName());
                known.remove(fingerprint);
                known.put(fingerprint, relation);
                if (known.size() > VERSIONS) {
                    known.remove(known.keySet().iterator().next());
                }
            }
            gone.addAll(observed.getGone());
            while (gone.size() > GONE) {
                RelationName oldest = gone.iterator().next();
                gone.remove(oldest);
                versions.remove(oldest);
            }
        } else if (body instanceof Answered answered
                && !answered.getDeployment().isEmpty()) {
            answers.computeIfAbsent(Subject.of(body).orElseThrow(), subject -> new HashMap<>())
                    .put(answered.getProbe(), answered.getAnswer());
        } else if (body instanceof ModelFinished) {
            answers.remove(Subject.of(body).orElseThrow());
        }
    }

    Facts facts(Changeset changeset, OpenDeployment deployment, Definitions definitions) {
        Map<RelationName, Basis> basis = new HashMap<>();
        changeset.getBasis().forEach(entry -> basis.put(entry.getRelation(), entry));
        Map<String, Answer> given =
                answers.getOrDefault(new Subject(changeset.getDeployment(), changeset.getRelation()), Map.of());
        return new Facts() {
            @Override
            public Optional<ObservedRelation> relation(RelationName name) {
                return Optional.ofNullable(versions.getOrDefault(name, Map.of()).get(fingerprint(name)));
            }

            @Override
            public String fingerprint(RelationName name) {
                return requireNonNull(basis.get(name)).getFingerprint();
            }

            @Override
            public boolean untouched(RelationName name) {
                return requireNonNull(basis.get(name)).getUntouched();
            }

            @Override
            public List<RelationName> linkedTo(RelationName name) {
                return requireNonNull(requireNonNull(basis.get(name)).getLinked());
            }

            @Override
            public boolean fresh(RelationName name, boolean links) {
                Basis entry = basis.get(name);
                return entry != null
                        && (!links || entry.getLinked() != null)
                        && (entry.getFingerprint().isEmpty() || relation(name).isPresent());
            }

            @Override
            public Optional<Answer> answer(Probe probe) {
                return Optional.ofNullable(given.get(Hashes.of(probe)));
            }

            @Override
            public Optional<ModelDefinition> model(RelationName name) {
                return deployment.model(name).flatMap(model -> definitions.get(model.getDefinition()));
            }

            @Override
            public List<ModelDefinition> children(RelationName name) {
                return deployment.children(name).stream()
                        .flatMap(child -> model(child.getRelation()).stream())
                        .toList();
            }
        };
    }
}
