package dev.lockstep.core.planning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.sql.RowTest;
import dev.lockstep.core.testing.Models;
import dev.lockstep.events.Lane;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Plan;
import dev.lockstep.events.Recovery;
import dev.lockstep.events.Step;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class PortionsTest {
    private static final String LONG = "x".repeat(5 << 20);

    private static Step step(String action, Map<String, String> arguments) {
        return new Step(
                LONG, Models.relation("s.a"), Lane.DATA, Recovery.REPEAT, action.isEmpty(), action, arguments, null);
    }

    @Test
    void theTestsOfALongViewAllRunBeforeItIsMade() {
        List<Step> steps = new ArrayList<>();
        for (int test = 0; test < 8; test++) {
            steps.add(step(RowTest.TEST, Map.of("test", "t" + test)));
        }
        steps.add(step("", Map.of()));
        Plan whole = Plans.of(Outcome.CREATED, "", steps);

        Plan first = Portions.next(whole, Set.of(), false);
        Set<String> done = new HashSet<>();
        first.getSteps().forEach(step -> done.add(step.getMilestone()));
        Plan second = Portions.next(whole, done, false);

        assertThat(names(first)).containsExactly("t0", "t1", "t2", "t3", "t4", "t5");
        assertThat(first.getContinues()).isTrue();
        assertThat(names(second)).containsExactly("t6", "t7", "write");
        assertThat(second.getContinues()).isFalse();
        assertThat(names(Portions.next(whole, Set.of(), true))).containsExactly("write");
    }

    @Test
    void argumentsCountTowardsTheLimit() {
        Step step = step("", Map.of("a", LONG, "b", LONG, "c", LONG));

        assertThatThrownBy(() -> Portions.next(Plans.of(Outcome.CREATED, "", List.of(step, step)), Set.of(), false))
                .isInstanceOf(BadInput.class)
                .hasMessageContaining("limit of 32 MB");
    }

    private static List<String> names(Plan plan) {
        return plan.getSteps().stream()
                .map(step -> step.getArguments().getOrDefault("test", "write"))
                .toList();
    }
}
