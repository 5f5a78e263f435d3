package dev.lockstep.console;

import dev.lockstep.core.planning.Plans;
import dev.lockstep.core.state.Work;
import dev.lockstep.core.testing.Models;
import dev.lockstep.events.AdmittedModel;
import dev.lockstep.events.Changeset;
import dev.lockstep.events.DeploymentAdmitted;
import dev.lockstep.events.DeploymentOptions;
import dev.lockstep.events.DeploymentOutcome;
import dev.lockstep.events.DeploymentResult;
import dev.lockstep.events.Lane;
import dev.lockstep.events.LogRecord;
import dev.lockstep.events.ModelDefined;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.ModelFinished;
import dev.lockstep.events.ModelResult;
import dev.lockstep.events.Origin;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Planned;
import dev.lockstep.events.Recovery;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.Requester;
import dev.lockstep.events.Situation;
import dev.lockstep.events.Step;
import dev.lockstep.events.StepEnded;
import dev.lockstep.events.StepOutcome;
import dev.lockstep.events.StepRef;
import dev.lockstep.events.StepStarted;
import dev.lockstep.events.Verdict;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The log of one deployment, written by hand since running it would take minutes. All models read the first. */
final class LargeLog {
    static final String ID = "large";

    private final List<LogRecord> records = new ArrayList<>();

    private LargeLog() {}

    static List<LogRecord> of(int count) {
        LargeLog log = new LargeLog();
        List<AdmittedModel> models = new ArrayList<>();
        for (int index = 0; index < count; index++) {
            ModelDefinition model = Models.table(
                            name(index),
                            "select Region, sum(total) from orders where not returned -- %d\n"
                                    .formatted(index)
                                    .repeat(16))
                    .parents(index == 0 ? new String[0] : new String[] {name(0), name(Math.max(0, index - 3))})
                    .build();
            log.add(new ModelDefined(name(index), model));
            models.add(new AdmittedModel(model.getName(), model.getRelation(), name(index), true, model.getParents()));
        }
        log.add(new Verdict(
                ID,
                new Origin("", "", 0, 0L),
                new DeploymentAdmitted(
                        "test", DeploymentOptions.newBuilder().build(), new Requester("", null, null), models)));
        models.forEach(log::create);
        log.add(new DeploymentResult(ID, DeploymentOutcome.SUCCEEDED, Map.of("CREATED", count), "", List.of()));
        return log.records;
    }

    private void create(AdmittedModel model) {
        RelationName relation = model.getRelation();
        String changeset = Work.build(ID, relation) + "-1";
        List<Step> steps = Stream.of(Lane.DATA, Lane.DDL)
                .map(lane -> Step.newBuilder()
                        .setSql("a statement")
                        .setRelation(relation)
                        .setLane(lane)
                        .setRecovery(Recovery.REPEAT)
                        .build())
                .toList();
        add(Planned.newBuilder()
                .setChangeset(new Changeset(
                        changeset,
                        ID,
                        model.getName(),
                        relation,
                        model.getDefinition(),
                        "",
                        new Situation(),
                        List.of(),
                        Plans.of(Outcome.CREATED, "", steps)))
                .build());
        for (int index = 0; index < steps.size(); index++) {
            StepRef step = new StepRef(ID, relation, changeset, index, 1);
            add(StepStarted.newBuilder().setStep(step).build());
            add(StepEnded.newBuilder()
                    .setStep(step)
                    .setOutcome(StepOutcome.DONE)
                    .build());
        }
        add(ModelFinished.newBuilder()
                .setResult(ModelResult.newBuilder()
                        .setDeployment(ID)
                        .setModel(model.getName())
                        .setRelation(relation)
                        .setOutcome(Outcome.CREATED)
                        .setReason("")
                        .build())
                .build());
    }

    private void add(Object body) {
        records.add(new LogRecord("toy://local", Instant.ofEpochMilli(records.size()), null, body));
    }

    private static String name(int index) {
        return "s" + index % 7 + ".m" + index;
    }
}
