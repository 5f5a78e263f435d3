package dev.lockstep.core.preview;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.admit.Deployment;
import dev.lockstep.core.execute.Backoff;
import dev.lockstep.core.execute.Outputs;
import dev.lockstep.core.execute.Performer;
import dev.lockstep.core.model.Names;
import dev.lockstep.core.report.Report;
import dev.lockstep.core.schedule.Sequencer;
import dev.lockstep.core.state.Epochs;
import dev.lockstep.core.state.Store;
import dev.lockstep.core.state.TargetState;
import dev.lockstep.core.warehouse.Inspector;
import dev.lockstep.core.warehouse.Planner;
import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.dispatch.Dispatch;
import dev.lockstep.events.AdmittedModel;
import dev.lockstep.events.DeploymentAdmitted;
import dev.lockstep.events.Drift;
import dev.lockstep.events.LogRecord;
import dev.lockstep.events.ModelDefined;
import dev.lockstep.events.ModelDefinition;
import dev.lockstep.events.Notice;
import dev.lockstep.events.Observed;
import dev.lockstep.events.Origin;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.Requester;
import dev.lockstep.events.Verdict;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * Runs the sequencer inside a command, over a log in memory. It has only an {@link Inspector}, so nothing is executed,
 * and nothing reaches Kafka.
 */
public final class Preview implements AutoCloseable {
    private static final String TARGET = "preview://";
    private static final int READERS = 8;

    private final BlockingQueue<Object> log = new LinkedBlockingQueue<>();
    private final ExecutorService readers = Executors.newFixedThreadPool(READERS);
    private final Performer performer;
    private final Inspector inspector;
    private final Sequencer sequencer;

    private Preview(TargetState state, Planner planner, Inspector inspector) {
        this.inspector = inspector;
        performer = new Performer(
                new Outputs() {
                    @Override
                    public void log(LogRecord record) {
                        log.add(record);
                    }

                    @Override
                    public void publish(String schema, Notice notice, Runnable stored) {
                        throw new IllegalStateException("a preview publishes nothing");
                    }
                },
                InstantSource.system(),
                Backoff.DEFAULT,
                false);
        sequencer = new Sequencer(
                TARGET, state, Epochs.next(Long.MAX_VALUE, 0, 0), planner, Sequencer.Mode.PREVIEW, this::dispatch);
    }

    /**
     * What the deployment would do. Each model's result lists the statements that would be sent.
     *
     * @param known the fold of the target's log, or an empty one. What it vouches for needs no comparing
     * @throws BadInput when the deployment is not valid
     * @throws WarehouseException when the warehouse cannot be inspected
     */
    public static Report of(Deployment deployment, TargetState known, Planner planner, Inspector inspector)
            throws WarehouseException, InterruptedException {
        List<AdmittedModel> models = deployment.checked(planner);
        Map<RelationName, ModelDefinition> definitions = deployment.definitions();
        Report report = new Report("plan-" + UUID.randomUUID());
        try (Preview preview = new Preview(new TargetState(Store.NONE, known.entries()), planner, inspector)) {
            preview.claim();
            for (AdmittedModel model : models) {
                preview.admit(
                        new ModelDefined(model.getDefinition(), requireNonNull(definitions.get(model.getRelation()))));
            }
            preview.admit(new Verdict(
                    report.id(),
                    new Origin("", "", 0, 0L),
                    new DeploymentAdmitted(
                            deployment.project(), deployment.options(), new Requester("", null, null), models)));
            while (!report.ended()) {
                report.accept(preview.step());
            }
        }
        return report;
    }

    /**
     * The relations that differ now from the models that the log says they were made from.
     *
     * @param state the fold of the target's log, which this uses up
     */
    public static List<Drift> drift(TargetState state, Planner planner, Inspector inspector)
            throws WarehouseException, InterruptedException {
        try (Preview preview = new Preview(state, planner, inspector)) {
            preview.claim();
            preview.sequencer.checkDrift();
            while (!preview.sequencer.hasChecked()) {
                preview.step();
            }
        }
        return state.desires().drifts().stream()
                .sorted(Comparator.comparing(Drift::getRelation, Names.ORDER))
                .toList();
    }

    @Override
    public void close() {
        readers.shutdownNow();
    }

    private void claim() throws WarehouseException, InterruptedException {
        sequencer.tick(Instant.now());
        step();
    }

    private void admit(Object body) {
        log.add(new LogRecord(TARGET, Instant.now(), null, body));
    }

    private LogRecord step() throws WarehouseException, InterruptedException {
        Object next = log.take();
        if (next instanceof Throwable fault) {
            throw new IllegalStateException(fault);
        }
        LogRecord record = (LogRecord) next;
        if (record.getBody() instanceof Observed observed && observed.getError() != null) {
            throw new WarehouseException(
                    observed.getDenied() ? WarehouseException.Kind.DENIED : WarehouseException.Kind.REJECTED,
                    observed.getError());
        }
        sequencer.accept(sequencer.state().offset() + 1, record);
        return record;
    }

    private void dispatch(Dispatch dispatch) {
        if (!performer.write(dispatch)) {
            readers.execute(() -> {
                try {
                    performer.read(dispatch, inspector);
                } catch (InterruptedException | RuntimeException | Error e) {
                    log.add(e);
                }
            });
        }
    }
}
