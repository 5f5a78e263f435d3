package dev.lockstep.core.testing;

import dev.lockstep.core.admit.Admit;
import dev.lockstep.core.admit.Deployment;
import dev.lockstep.core.execute.Backoff;
import dev.lockstep.core.execute.Executor;
import dev.lockstep.core.execute.Outputs;
import dev.lockstep.core.execute.Performer;
import dev.lockstep.core.report.Report;
import dev.lockstep.core.schedule.Sequencer;
import dev.lockstep.core.state.Epochs;
import dev.lockstep.core.state.Store;
import dev.lockstep.core.state.TargetState;
import dev.lockstep.core.warehouse.Profile;
import dev.lockstep.core.warehouse.Targets;
import dev.lockstep.core.warehouse.Warehouse;
import dev.lockstep.core.wire.Codec;
import dev.lockstep.events.Approval;
import dev.lockstep.events.Cancellation;
import dev.lockstep.events.CatalogChange;
import dev.lockstep.events.Checked;
import dev.lockstep.events.Drift;
import dev.lockstep.events.LogRecord;
import dev.lockstep.events.Notice;
import dev.lockstep.events.Origin;
import dev.lockstep.events.Request;
import dev.lockstep.events.Requester;
import dev.lockstep.events.SchemaName;
import dev.lockstep.events.StepEnded;
import dev.lockstep.events.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;

/** The real admit, fold, sequencer and executor, over a log in memory. A new one is like a brand-new Kafka. */
public final class LocalPipeline implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(10);
    private static final Requester REQUESTER = new Requester("tester", null, null);

    private final String target;
    private final Targets targets;
    private final Admit admit;
    private final List<LogRecord> log = new ArrayList<>();
    private final List<Notice> notices = new CopyOnWriteArrayList<>();
    private final Thread loop = new Thread(this::loop, "local-pipeline");
    private long inputs;
    private int incarnation;
    private int stepsUntilCrash;
    private boolean restart;
    private boolean down;
    private boolean closed;
    private boolean halted;
    private Throwable fault;

    public LocalPipeline(Profile profile) {
        this(profile, Warehouse.of(profile.type()));
    }

    public LocalPipeline(Profile profile, Warehouse warehouse) {
        target = profile.type() + "://local";
        targets = new Targets() {
            @Override
            public Optional<Profile> find(String wanted) {
                return Optional.of(profile).filter(found -> wanted.equals(target));
            }

            @Override
            public Warehouse warehouse(String wanted) {
                return warehouse;
            }
        };
        admit = new Admit(targets, InstantSource.system(), Store.NONE, List.of());
        loop.setDaemon(true);
        loop.start();
    }

    /** The pipeline has stopped for good, as {@link #haltAfterStep} asked. */
    public static final class Halted extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    public Report deploy(Deployment deployment) {
        return await(submit(deployment));
    }

    public String submit(Deployment deployment) {
        String id = UUID.randomUUID().toString();
        deployment.records(id, target, REQUESTER).forEach(value -> input(value, admit::request));
        return id;
    }

    /** Takes the id of a held changeset or of its deployment, and waits for what that sets off. */
    public Report approve(String id) {
        return await(request(new Approval(id, REQUESTER)));
    }

    /** Waits until the deployment has stopped, and returns the cancellation's own report. */
    public Report cancel(String id) {
        return await(request(new Cancellation(id, REQUESTER)));
    }

    /** Sends a catalog change for the schema, and returns all drift that is known once it has been checked. */
    public synchronized List<Drift> drift(SchemaName schema) {
        int read = log.size();
        input(
                Codec.CATALOG_CHANGE.encode(
                        new CatalogChange(target, schema.getCatalog(), schema.getName(), null, "tester")),
                admit::catalogChange);
        while (!(read(read).getBody() instanceof Checked)) {
            read++;
        }
        return List.copyOf(state().desires().drifts());
    }

    public synchronized Report await(String id) {
        Report report = new Report(id);
        for (int read = 0; !report.ended(); read++) {
            report.accept(read(read));
        }
        return report;
    }

    public synchronized List<LogRecord> log() {
        return List.copyOf(log);
    }

    public List<Notice> notices() {
        return List.copyOf(notices);
    }

    /** A fold of the log as it is now. */
    public TargetState state() {
        TargetState state = new TargetState();
        List<LogRecord> records = log();
        for (int offset = 0; offset < records.size(); offset++) {
            if (records.get(offset).getTarget().equals(target)) {
                state.apply(offset, records.get(offset));
            }
        }
        return state;
    }

    /** Crashes once, after the given number of further steps have run and before the last one's end is logged. */
    public synchronized void crashAfterStep(int steps) {
        stepsUntilCrash = steps;
        restart = true;
    }

    /** Like {@link #crashAfterStep}, but no new owner takes over. */
    public synchronized void haltAfterStep(int steps) {
        stepsUntilCrash = steps;
        restart = false;
    }

    /** False once the crash or halt that was asked for has happened. */
    public synchronized boolean crashPending() {
        return stepsUntilCrash > 0;
    }

    /** Crashes now, whatever is running. A new owner takes over. */
    public synchronized void crash() {
        restart = true;
        down = true;
        notifyAll();
    }

    @Override
    public void close() {
        synchronized (this) {
            closed = true;
            notifyAll();
        }
        try {
            loop.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private String request(Object body) {
        String id = UUID.randomUUID().toString();
        input(Codec.REQUEST.encode(new Request(id, target, body)), admit::request);
        return id;
    }

    private synchronized void input(byte[] value, Function<Admit.Input, Admit.Ruling> judge) {
        for (LogRecord record : judge.apply(new Admit.Input(new Origin("input", "input", 0, inputs++), value, value))
                .log()) {
            append(record);
            if (record.getBody() instanceof Verdict) {
                admit.logged(0, log.size() - 1, record);
            }
        }
    }

    private void append(LogRecord record) {
        log.add(Codec.LOG.decode(Codec.LOG.encode(record)));
        notifyAll();
    }

    private LogRecord read(int offset) {
        Instant deadline = Instant.now().plus(PATIENCE);
        while (offset >= log.size()) {
            if (fault != null) {
                throw new AssertionError("the pipeline broke down", fault);
            } else if (halted) {
                throw new Halted();
            } else if (Instant.now().isAfter(deadline)) {
                throw new AssertionError("nothing has followed " + log.get(log.size() - 1));
            }
            pause();
        }
        return log.get(offset);
    }

    private void pause() {
        try {
            wait(1000);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    private synchronized void loop() {
        try {
            while (!closed && !halted) {
                own(++incarnation);
                halted = !restart;
            }
        } catch (RuntimeException | Error e) {
            fault = e;
        }
        notifyAll();
    }

    private void own(int mine) {
        down = false;
        Performer performer = new Performer(
                outputs(mine), InstantSource.system(), new Backoff(Duration.ofMillis(20), Duration.ofSeconds(1)), true);
        try (Executor executor = new Executor(targets, performer, this::broke)) {
            Sequencer sequencer = new Sequencer(
                    target,
                    new TargetState(),
                    Epochs.next(0, log.size(), mine),
                    targets.warehouse(target).planner(),
                    Sequencer.Mode.EXECUTE,
                    dispatch -> executor.accept(Codec.DISPATCH.decode(Codec.DISPATCH.encode(dispatch))));
            int offset = 0;
            while (!closed && !down) {
                if (offset == log.size()) {
                    pause();
                    sequencer.tick(Instant.now());
                } else if (log.get(offset++).getTarget().equals(target)) {
                    sequencer.accept(offset - 1, log.get(offset - 1));
                }
            }
        }
    }

    private synchronized void broke(Throwable cause) {
        fault = cause;
        notifyAll();
    }

    private Outputs outputs(int mine) {
        return new Outputs() {
            @Override
            public void log(LogRecord record) {
                synchronized (LocalPipeline.this) {
                    if (mine != incarnation || down || closed) {
                        return;
                    }
                    if (record.getBody() instanceof StepEnded && stepsUntilCrash > 0 && --stepsUntilCrash == 0) {
                        down = true;
                        LocalPipeline.this.notifyAll();
                    } else {
                        append(record);
                    }
                }
            }

            @Override
            public void publish(String schema, Notice notice, Runnable stored) {
                notices.add(notice);
                stored.run();
            }
        };
    }
}
