package dev.lockstep.core.audit;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.audit.Finding.Kind;
import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.model.Hashes;
import dev.lockstep.core.model.Names;
import dev.lockstep.core.planning.Facts;
import dev.lockstep.core.planning.Planning;
import dev.lockstep.core.planning.Unknown;
import dev.lockstep.core.state.Epochs;
import dev.lockstep.core.state.OpenDeployment;
import dev.lockstep.core.state.Subject;
import dev.lockstep.core.state.TargetState;
import dev.lockstep.core.state.Work;
import dev.lockstep.core.warehouse.Planner;
import dev.lockstep.core.wire.LogEntry;
import dev.lockstep.events.Changeset;
import dev.lockstep.events.DeploymentAdmitted;
import dev.lockstep.events.Epoch;
import dev.lockstep.events.LogRecord;
import dev.lockstep.events.ModelDefined;
import dev.lockstep.events.ModelFinished;
import dev.lockstep.events.ModelResult;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Planned;
import dev.lockstep.events.StepEnded;
import dev.lockstep.events.StepStarted;
import dev.lockstep.events.Verdict;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Checks a log against itself: plans each changeset again from its recorded inputs, and checks the rules of order. It
 * needs no warehouse, and its memory grows with the number of relations, not with the log.
 */
public final class Verifier {
    private final Function<String, Planner> planners;
    private final Consumer<Finding> findings;
    private final Map<Integer, Long> next = new HashMap<>();
    private final Map<String, Target> targets = new TreeMap<>();
    private long replanned;

    /** {@code planners} gives the planner for a target. */
    public Verifier(Function<String, Planner> planners, Consumer<Finding> findings) {
        this.planners = planners;
        this.findings = findings;
    }

    private record Target(TargetState state, Evidence evidence, OrderRules order, Planner planner) {}

    /** Takes the log from its beginning, each partition in order. */
    public void accept(LogEntry entry) {
        BiConsumer<Kind, String> report =
                (kind, message) -> findings.accept(new Finding(entry.partition(), entry.offset(), kind, message));
        long expected = next.getOrDefault(entry.partition(), 0L);
        next.put(entry.partition(), entry.offset() + 1);
        if (entry.offset() != expected) {
            report.accept(Kind.GAP, "offset " + expected + " should have come next");
        }
        LogRecord record = entry.record();
        if (record.getTarget().isEmpty()) {
            return;
        }
        try {
            check(
                    entry,
                    targets.computeIfAbsent(
                            record.getTarget(),
                            name -> new Target(
                                    new TargetState(), new Evidence(), new OrderRules(), planners.apply(name))),
                    report);
        } catch (RuntimeException e) {
            report.accept(Kind.EDIT, "the record cannot follow those before it: " + e);
        }
    }

    /** The number of changesets that were planned again. */
    public long replanned() {
        return replanned;
    }

    /** Each target's state so far. */
    public Map<String, TargetState> states() {
        Map<String, TargetState> states = new TreeMap<>();
        targets.forEach((name, target) -> states.put(name, target.state()));
        return states;
    }

    private void check(LogEntry entry, Target target, BiConsumer<Kind, String> report) {
        LogRecord record = entry.record();
        Object body = record.getBody();
        TargetState state = target.state();
        Optional<Subject> subject = Subject.of(body);
        Optional<OpenDeployment> deployment =
                subject.flatMap(about -> state.requests().get(about.deployment()));
        Optional<Work> work =
                subject.map(Subject::relation).flatMap(relation -> deployment.flatMap(open -> open.work(relation)));
        boolean current = !Epochs.isLate(record, state.owner().orElse(null));
        if (body instanceof Planned planned
                && current
                && work.filter(open -> open.finished().isEmpty()
                                && open.nextChangeset()
                                        .equals(planned.getChangeset().getId()))
                        .isPresent()) {
            replan(
                    planned,
                    requireNonNull(record.getEpoch()),
                    deployment.orElseThrow(),
                    work.orElseThrow(),
                    target,
                    report);
        }
        if (!state.apply(entry.offset(), record)) {
            return;
        }
        target.evidence().accept(body);
        if (body instanceof ModelDefined defined
                && !Hashes.of(defined.getModel()).equals(defined.getHash())) {
            report.accept(Kind.EDIT, "the definition of " + Names.of(defined.getModel()) + " does not match its hash");
        } else if (body instanceof Verdict verdict && verdict.getRuling() instanceof DeploymentAdmitted admitted) {
            target.order().admitted(admitted);
            admitted.getModels().stream()
                    .filter(model ->
                            state.definitions().get(model.getDefinition()).isEmpty())
                    .forEach(
                            model -> report.accept(Kind.EDIT, "the log has no definition of model " + model.getName()));
        } else if (body instanceof StepStarted) {
            target.order()
                    .started(state, deployment.orElseThrow(), work.orElseThrow())
                    .forEach(broken -> report.accept(Kind.ORDER, broken));
        } else if (body instanceof StepEnded) {
            target.order().ended(work.orElseThrow());
        } else if (body instanceof ModelFinished finished && !tallies(finished.getResult(), work.orElseThrow())) {
            report.accept(
                    Kind.EDIT,
                    "the result of model " + finished.getResult().getModel()
                            + " does not list the statements that ran");
        }
    }

    private static boolean tallies(ModelResult result, Work work) {
        return result.getOutcome() == Outcome.HELD
                || List.copyOf(result.getStatements())
                        .equals(work.result(result.getOutcome(), "", List.of()).getStatements());
    }

    private void replan(
            Planned recorded,
            Epoch epoch,
            OpenDeployment deployment,
            Work work,
            Target target,
            BiConsumer<Kind, String> report) {
        Changeset changeset = recorded.getChangeset();
        String name = "changeset " + changeset.getId() + " for " + Names.of(changeset.getRelation());
        Facts facts =
                target.evidence().facts(changeset, deployment, target.state().definitions());
        replanned++;
        String difference;
        try {
            Planned again = Planning.next(
                    target.planner(),
                    deployment,
                    work,
                    facts,
                    new Planning.Circumstances(
                            facts.model(changeset.getRelation()).orElse(null),
                            epoch.getClaim(),
                            changeset.getSituation(),
                            recorded.getFailure(),
                            false,
                            false),
                    recorded.getPurpose());
            if (Hashes.of(again.getChangeset().getPlan(), again.getReleased())
                    .equals(Hashes.of(changeset.getPlan(), recorded.getReleased()))) {
                return;
            }
            difference = "its recorded inputs give another plan";
        } catch (Unknown e) {
            difference = "the log lacks an input that its plan needs";
        } catch (BadInput e) {
            difference = "its recorded inputs give no plan: " + e.getMessage();
        }
        if (changeset.getPlanner().equals(target.planner().version())) {
            report.accept(Kind.MISMATCH, name + ": " + difference);
        } else {
            report.accept(
                    Kind.UPGRADE,
                    name + " was made by planner " + changeset.getPlanner() + "; with planner "
                            + target.planner().version() + ", " + difference);
        }
    }
}
