package dev.lockstep.core.planning;

import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.model.Hashes;
import dev.lockstep.core.model.Limits;
import dev.lockstep.core.sql.RowTest;
import dev.lockstep.events.Plan;
import dev.lockstep.events.Step;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Keeps a changeset within one record of the log. Each test of a view holds the view's whole query, so the tests that
 * open a plan are spread over as many changesets as they need.
 */
final class Portions {
    /** A character takes up to three bytes. */
    private static final long CHARACTERS = Limits.RECORD_BYTES / 3;

    private Portions() {}

    /** The plan, or as much of it as fits. In a {@code preview} nothing continues, so tests are left out instead. */
    static Plan next(Plan plan, Set<String> done, boolean preview) {
        if (fits(plan, plan.getSteps())) {
            return plan;
        }
        List<Step> tests = plan.getSteps().stream()
                .takeWhile(step -> step.getAction().equals(RowTest.TEST))
                .toList();
        List<Step> rest = plan.getSteps().subList(tests.size(), plan.getSteps().size());
        if (!fits(plan, rest) || !tests.stream().allMatch(test -> fits(plan, List.of(test)))) {
            throw new BadInput("its statements come to more than the limit of " + (CHARACTERS >> 20)
                    + " MB for one change; split the model");
        }
        List<Step> due = tests.stream()
                .map(test -> Step.newBuilder(test)
                        .setMilestone("tested " + Hashes.of(test.getSql(), test.getArguments()))
                        .build())
                .filter(test -> !preview && !done.contains(test.getMilestone()))
                .toList();
        Plan remaining = Plans.around(due, Plan.newBuilder(plan).setSteps(rest).build(), List.of());
        if (fits(plan, remaining.getSteps())) {
            return remaining;
        }
        int count = due.size();
        while (!fits(plan, due.subList(0, count))) {
            count--;
        }
        return Plans.first(due.subList(0, count), plan);
    }

    private static boolean fits(Plan plan, List<Step> steps) {
        Stream<String> texts = Stream.concat(
                steps.stream()
                        .flatMap(
                                step -> Stream.concat(Stream.of(step.getSql()), step.getArguments().values().stream())),
                plan.getChanges().stream().flatMap(change -> Stream.of(change.getBefore(), change.getAfter())));
        return texts.filter(Objects::nonNull).mapToLong(String::length).sum() <= CHARACTERS;
    }
}
