package dev.lockstep.core.planning;

import dev.lockstep.core.model.Names;
import dev.lockstep.core.warehouse.Catalog;
import dev.lockstep.events.Answer;
import dev.lockstep.events.Basis;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.ObservedRelation;
import dev.lockstep.events.Probe;
import dev.lockstep.events.RelationName;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** A planner's view of the facts, which notes all that the plan was made from. */
public final class Lookup implements Catalog {
    private final Facts facts;
    private final Map<RelationName, Basis> basis = new TreeMap<>(Names.ORDER);
    private boolean refused;

    public Lookup(Facts facts) {
        this.facts = facts;
    }

    @Override
    public Optional<ObservedRelation> relation(RelationName name) {
        note(List.of(name));
        return facts.relation(name);
    }

    @Override
    public List<ObservedRelation> linkedTo(RelationName name) {
        if (!facts.fresh(name, true)) {
            throw new Unknown(List.of(name), List.of());
        }
        List<RelationName> linkers = facts.linkedTo(name);
        note(linkers);
        basis.put(name, new Basis(name, facts.fingerprint(name), facts.untouched(name), linkers));
        return linkers.stream()
                .flatMap(linker -> facts.relation(linker).stream())
                .toList();
    }

    @Override
    public boolean untouched(RelationName name) {
        note(List.of(name));
        return facts.untouched(name);
    }

    @Override
    public List<Answer> ask(List<Probe> probes) {
        List<Answer> answers = new ArrayList<>();
        Set<Probe> open = new LinkedHashSet<>();
        for (Probe probe : probes) {
            facts.answer(probe).ifPresentOrElse(answers::add, () -> open.add(probe));
        }
        if (!open.isEmpty()) {
            throw new Unknown(List.of(), List.copyOf(open));
        }
        refused |= answers.stream().anyMatch(answer -> answer.getError() != null);
        return answers;
    }

    @Override
    public Optional<ModelDefinition> model(RelationName name) {
        return facts.model(name);
    }

    @Override
    public List<ModelDefinition> children(RelationName name) {
        return facts.children(name);
    }

    public List<Basis> basis() {
        return List.copyOf(basis.values());
    }

    /** Whether the warehouse refused one of the planner's questions. */
    boolean refused() {
        return refused;
    }

    private void note(List<RelationName> names) {
        List<RelationName> stale =
                names.stream().filter(name -> !facts.fresh(name, false)).toList();
        if (!stale.isEmpty()) {
            throw new Unknown(stale, List.of());
        }
        for (RelationName name : names) {
            basis.computeIfAbsent(name, key -> new Basis(name, facts.fingerprint(name), facts.untouched(name), null));
        }
    }
}
