package dev.lockstep.core.audit;

import dev.lockstep.core.model.Dependencies;
import dev.lockstep.core.model.Names;
import dev.lockstep.core.planning.Plans;
import dev.lockstep.core.state.OpenDeployment;
import dev.lockstep.core.state.TargetState;
import dev.lockstep.core.state.Work;
import dev.lockstep.events.DeploymentAdmitted;
import dev.lockstep.events.Lane;
import dev.lockstep.events.Planned;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.SchemaName;
import dev.lockstep.events.Step;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Checks each started step against those that are running, and against the work that had to come first. */
final class OrderRules {
    private final Map<Work, Running> running = new LinkedHashMap<>();
    private int threads = 1;

    private record Running(Step step, Set<RelationName> written) {}

    /** Steps that were started under a higher setting may outlast it, so the highest counts. */
    void admitted(DeploymentAdmitted deployment) {
        threads = Math.max(
                threads, Objects.requireNonNullElse(deployment.getOptions().getThreads(), 1));
    }

    /** Returns the rules that the work's current step breaks. */
    List<String> started(TargetState state, OpenDeployment deployment, Work work) {
        Planned planned = work.planned().orElseThrow();
        Running next = new Running(work.step(), Plans.written(planned.getChangeset()));
        RelationName relation = work.model().getRelation();
        List<String> broken = new ArrayList<>();
        SchemaName schema = Names.schemaOf(next.step().getRelation());
        List<Step> sameLane = running.values().stream()
                .map(Running::step)
                .filter(step -> step.getLane() == next.step().getLane())
                .toList();
        if (next.step().getLane() == Lane.DATA && sameLane.size() >= threads) {
            broken.add("more data statements than threads");
        }
        if (next.step().getLane() == Lane.DDL
                && sameLane.stream()
                        .anyMatch(step -> Names.schemaOf(step.getRelation()).equals(schema))) {
            broken.add("one DDL statement at a time in " + Names.of(schema));
        }
        if (running.values().stream().anyMatch(other -> !Collections.disjoint(other.written(), next.written()))) {
            broken.add("one statement at a time on a relation");
        }
        if (Work.waitsForApproval(planned)) {
            broken.add("a held change waits for approval");
        }
        Dependencies.needed(work.model(), state.definitions().get(work.model().getDefinition())).stream()
                .flatMap(parent -> deployment.work(parent).stream())
                .filter(parent -> parent.finished()
                        .filter(finished -> Work.succeeded(finished.getResult().getOutcome()))
                        .isEmpty())
                .forEach(parent ->
                        broken.add("parents first, and " + parent.model().getName() + " is not ready"));
        state.requests().open().stream()
                .takeWhile(earlier -> !earlier.id().equals(deployment.id()))
                .filter(earlier -> earlier.work(relation)
                        .filter(other -> other.finished().isEmpty()
                                && earlier.model(relation).isPresent())
                        .isPresent())
                .forEach(earlier -> broken.add("never backwards, and deployment " + earlier.id() + " comes first"));
        running.put(work, next);
        return broken.stream()
                .map(rule -> "a step for " + Names.of(relation) + " breaks the rule: " + rule)
                .toList();
    }

    void ended(Work work) {
        running.remove(work);
    }
}
