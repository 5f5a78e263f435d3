package dev.lockstep.console.pages;

import dev.lockstep.console.activity.Activity;
import dev.lockstep.core.state.TargetState;
import dev.lockstep.core.state.Work;
import dev.lockstep.events.Drift;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.RelationName;
import dev.lockstep.history.Words;
import dev.lockstep.state.Desired;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** How a model's relation stands now. */
record Standing(String target, TargetState state, Desired desired) {
    /** The states that ask for somebody's attention. */
    static final List<String> TROUBLES = List.of("held", "failed", "drifted");

    static Stream<Standing> all(Activity activity) {
        return activity.targets().entrySet().stream().flatMap(target -> of(target.getKey(), target.getValue()));
    }

    static Stream<Standing> of(String target, TargetState state) {
        return state.desires().all().stream().map(desired -> new Standing(target, state, desired));
    }

    RelationName relation() {
        return desired.getRelation();
    }

    /** Empty for a relation that is to be dropped. */
    Optional<ModelDefinition> model() {
        return state.definitions().get(desired.getDefinition());
    }

    Optional<Drift> drift() {
        return state.desires().drift(relation());
    }

    /** A relation may be held or failed, and have drifted too. */
    boolean is(String word) {
        return word.equals("drifted") ? drift().isPresent() : word().equals(word);
    }

    String word() {
        Outcome outcome = desired.getOutcome();
        if (outcome == null) {
            return "running";
        }
        return !Work.succeeded(outcome) ? Words.of(outcome) : drift().isPresent() ? "drifted" : "deployed";
    }

    String reason() {
        return switch (word()) {
            case "drifted" -> drift().orElseThrow().getReason();
            case "deployed" -> "";
            default -> desired.getReason();
        };
    }
}
