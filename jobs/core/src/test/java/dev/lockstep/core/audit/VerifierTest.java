package dev.lockstep.core.audit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.audit.Finding.Kind;
import dev.lockstep.core.simulation.ToyPlanner;
import dev.lockstep.core.simulation.ToyWarehouse;
import dev.lockstep.core.testing.Deployments;
import dev.lockstep.core.testing.LocalPipeline;
import dev.lockstep.core.testing.Models;
import dev.lockstep.core.wire.LogEntry;
import dev.lockstep.events.Answered;
import dev.lockstep.events.Changeset;
import dev.lockstep.events.LogRecord;
import dev.lockstep.events.ModelDefined;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.ModelFinished;
import dev.lockstep.events.ModelResult;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Plan;
import dev.lockstep.events.Planned;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class VerifierTest {
    private final List<LogRecord> log = new ArrayList<>();

    @BeforeEach
    void deploy() {
        try (LocalPipeline pipeline = new LocalPipeline(ToyWarehouse.PROFILE, new ToyWarehouse(new Random(1)))) {
            pipeline.deploy(Deployments.apply(
                    Models.table("s.a", "1").build(),
                    Models.table("s.b", "1").parents("s.a").build()));
            log.addAll(pipeline.log());
        }
    }

    @Test
    void anHonestLogPasses() {
        assertThat(verify(-1)).isEmpty();
    }

    @Test
    void namesAGap() {
        int missing = first(Answered.class);
        assertThat(verify(missing).get(0))
                .isEqualTo(new Finding(0, missing + 1, Kind.GAP, "offset " + missing + " should have come next"));
    }

    @Test
    void namesAnEditedDefinition() {
        int at = edit(
                ModelDefined.class,
                defined -> new ModelDefined(
                        defined.getHash(),
                        ModelDefinition.newBuilder(defined.getModel())
                                .setSql("7")
                                .build()));
        assertFirst(at, Kind.EDIT);
    }

    @Test
    void namesAnEditedResult() {
        int at = edit(
                ModelFinished.class,
                finished -> ModelFinished.newBuilder(finished)
                        .setResult(ModelResult.newBuilder(finished.getResult())
                                .setStatements(List.of("something harmless"))
                                .build())
                        .build());
        assertFirst(at, Kind.EDIT);
    }

    @Test
    void tellsAnEditedPlanFromAnotherPlannersPlan() {
        assertFirst(replan("toy-2"), Kind.MISMATCH);
        assertFirst(replan("toy-0"), Kind.UPGRADE);
        assertThat(verify(-1)).noneMatch(Finding::fault);
    }

    @Test
    void namesAChildThatRanWithoutItsParent() {
        edit(
                ModelFinished.class,
                finished -> ModelFinished.newBuilder(finished)
                        .setResult(ModelResult.newBuilder(finished.getResult())
                                .setOutcome(Outcome.FAILED)
                                .build())
                        .build());
        assertThat(verify(-1))
                .isNotEmpty()
                .allMatch(finding ->
                        finding.kind() == Kind.ORDER && finding.message().contains("parents first"));
    }

    private int replan(String version) {
        return edit(Planned.class, planned -> {
            Plan plan = Plan.newBuilder(planned.getChangeset().getPlan())
                    .setReason("another reason")
                    .build();
            return Planned.newBuilder(planned)
                    .setChangeset(Changeset.newBuilder(planned.getChangeset())
                            .setPlan(plan)
                            .setPlanner(version)
                            .build())
                    .build();
        });
    }

    private void assertFirst(int offset, Kind kind) {
        assertThat(verify(-1).get(0)).extracting(Finding::offset, Finding::kind).containsExactly((long) offset, kind);
    }

    private int first(Class<?> kind) {
        return IntStream.range(0, log.size())
                .filter(at -> kind.isInstance(log.get(at).getBody()))
                .findFirst()
                .orElseThrow();
    }

    private <T> int edit(Class<T> kind, UnaryOperator<T> change) {
        int at = first(kind);
        LogRecord old = log.get(at);
        log.set(
                at,
                new LogRecord(old.getTarget(), old.getAt(), old.getEpoch(), change.apply(kind.cast(old.getBody()))));
        return at;
    }

    private List<Finding> verify(int without) {
        List<Finding> findings = new ArrayList<>();
        Verifier verifier = new Verifier(target -> new ToyPlanner(), findings::add);
        IntStream.range(0, log.size())
                .filter(at -> at != without)
                .forEach(at -> verifier.accept(new LogEntry(0, at, log.get(at))));
        return findings;
    }
}
