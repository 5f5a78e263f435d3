package dev.lockstep.cli.show;

import dev.lockstep.core.model.Names;
import dev.lockstep.core.report.Report;
import dev.lockstep.events.LogRecord;
import dev.lockstep.events.ModelFinished;
import dev.lockstep.events.ModelResult;
import dev.lockstep.events.Planned;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.Step;
import dev.lockstep.events.StepEnded;
import dev.lockstep.events.StepOutcome;
import dev.lockstep.events.StepRef;
import dev.lockstep.events.StepStarted;
import dev.lockstep.history.Outcomes;
import dev.lockstep.history.Words;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Fills in a request's report as log records come, and prints a line for each model that ends with news. A terminal also
 * shows what is running. Elsewhere a long silence is broken now and then, since CI systems end jobs that print nothing.
 */
public final class Progress implements AutoCloseable {
    private static final int SHOWN = 8;
    private static final Duration SILENCE = Duration.ofSeconds(30);

    private final Screen screen;
    private final Report report;
    private final boolean verbose;
    private final Map<RelationName, List<Step>> plans = new HashMap<>();
    private final Map<RelationName, Running> running = new LinkedHashMap<>();
    private final Spinner spinner;
    private long lastLine = System.nanoTime();

    private record Running(String sql, long since) {}

    public Progress(Screen screen, Report report, boolean verbose) {
        this.screen = screen;
        this.report = report;
        this.verbose = verbose;
        spinner = new Spinner(screen, this::view);
    }

    /** Takes any log record. */
    public synchronized void accept(LogRecord record) {
        Optional<String> delay = report.delay();
        int finished = report.finished();
        boolean changed = report.accept(record);
        Object body = record.getBody();
        if (changed && body instanceof Planned planned) {
            plans.put(
                    planned.getChangeset().getRelation(),
                    planned.getChangeset().getPlan().getSteps());
        } else if (body instanceof StepStarted started && isOurs(started.getStep())) {
            start(started.getStep().getRelation(), started.getStep().getIndex());
        } else if (body instanceof StepEnded ended
                && isOurs(ended.getStep())
                && ended.getOutcome() == StepOutcome.RETRY) {
            remark(Names.of(ended.getStep().getRelation()) + ": trying again after: " + ended.getMessage());
        } else if (body instanceof ModelFinished last && report.finished() > finished) {
            finish(last.getResult());
        }
        if (delay.isEmpty()) {
            report.delay().ifPresent(reason -> remark("waiting for the warehouse: " + reason));
        }
    }

    /** Call every second or so. */
    public synchronized void tick() {
        if (!screen.isLive() && since(lastLine).compareTo(SILENCE) > 0) {
            Spinner.View view = view();
            remark(view.headline());
            view.details().forEach(screen::remark);
        }
    }

    @Override
    public void close() {
        spinner.close();
    }

    private boolean isOurs(StepRef step) {
        return step.getDeployment().equals(report.id());
    }

    private void start(RelationName relation, int index) {
        List<Step> steps = plans.getOrDefault(relation, List.of());
        if (index < steps.size()) {
            Running earlier = running.get(relation);
            long since = earlier == null ? System.nanoTime() : earlier.since();
            running.put(relation, new Running(steps.get(index).getSql(), since));
        }
    }

    private void finish(ModelResult result) {
        plans.remove(result.getRelation());
        running.remove(result.getRelation());
        if (verbose || Outcomes.isNews(result)) {
            screen.print(verbose ? Results.full(result) : Results.brief(result));
            lastLine = System.nanoTime();
        }
    }

    private void remark(String text) {
        screen.remark(Text.of(Style.FAINT, text));
        lastLine = System.nanoTime();
    }

    private synchronized Spinner.View view() {
        List<Text> details = new ArrayList<>();
        running.entrySet().stream().limit(SHOWN).forEach(entry -> details.add(line(entry.getKey(), entry.getValue())));
        if (running.size() > SHOWN) {
            details.add(Text.of(Style.FAINT, "  and " + (running.size() - SHOWN) + " more"));
        }
        // Pruning adds to the models that were counted at the start.
        int total = Math.max(report.finished(), report.total().orElse(0));
        String done =
                (report.total().isPresent() ? report.finished() + " of " : "") + Words.count(total, "model") + " done";
        return new Spinner.View(report.admitted() ? done : "Waiting for the job to take the request", details);
    }

    private static Text line(RelationName relation, Running step) {
        return Text.of("  " + Words.oneLine(Names.of(relation)))
                .add(Style.FAINT, "  " + Words.of(since(step.since())) + "  " + Words.oneLine(step.sql()));
    }

    private static Duration since(long nanos) {
        return Duration.ofNanos(System.nanoTime() - nanos);
    }
}
