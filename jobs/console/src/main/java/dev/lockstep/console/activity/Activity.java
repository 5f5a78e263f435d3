package dev.lockstep.console.activity;

import dev.lockstep.core.state.OpenDeployment;
import dev.lockstep.core.state.Subject;
import dev.lockstep.core.state.TargetState;
import dev.lockstep.core.wire.LogEntry;
import dev.lockstep.events.LogRecord;
import dev.lockstep.events.ModelFinished;
import dev.lockstep.events.Planned;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.StepEnded;
import dev.lockstep.events.StepStarted;
import dev.lockstep.history.Chronicle;
import dev.lockstep.history.Event;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;

/** The fold of a log, with what the fold forgets: when each step ran, and each relation's past. One thread at a time. */
public final class Activity {
    private static final int KEPT_TRACKS = 100_000;

    private final Chronicle chronicle = new Chronicle(this::accept);
    private final List<Run> runs = new ArrayList<>();
    private final Map<Key<String>, Run> named = new HashMap<>();
    private final Map<Key<RelationName>, Past> pasts = new HashMap<>();
    private final Deque<Run> detailed = new ArrayDeque<>();
    private int tracks;
    private long records;
    private Instant latest = Instant.EPOCH;

    private record Key<T>(String target, T name) {}

    public SortedMap<String, TargetState> targets() {
        return chronicle.fold().targets();
    }

    /** Newest first. */
    public List<Run> runs() {
        List<Run> newest = new ArrayList<>(runs);
        Collections.reverse(newest);
        return newest;
    }

    public Optional<Run> run(String target, String id) {
        return Optional.ofNullable(named.get(new Key<>(target, id)));
    }

    public Past past(String target, RelationName relation) {
        return pasts.getOrDefault(new Key<>(target, relation), new Past());
    }

    public long records() {
        return records;
    }

    /** The time of the latest record. */
    public Instant latest() {
        return latest;
    }

    public boolean isBusy() {
        return targets().values().stream()
                .anyMatch(state -> !state.requests().open().isEmpty());
    }

    public void accept(LogEntry entry) {
        LogRecord record = entry.record();
        records++;
        latest = record.getAt().isAfter(latest) ? record.getAt() : latest;
        if (!chronicle.accept(entry.offset(), record)) {
            return;
        }
        String target = record.getTarget();
        TargetState state = chronicle.fold().of(target);
        for (OpenDeployment open : state.requests().open()) {
            Run run = named.computeIfAbsent(
                    new Key<>(target, open.id()), key -> begin(target, chronicle.request(target, open.id())));
            run.count(open);
            run.delay(record.getAt(), state.delay());
            Subject.of(record.getBody())
                    .filter(subject -> subject.deployment().equals(open.id()))
                    .map(Subject::relation)
                    .flatMap(open::work)
                    .ifPresent(work -> advance(run.track(work.model(), state.definitions()), record));
        }
    }

    private static void advance(Track track, LogRecord record) {
        Object body = record.getBody();
        if (body instanceof Planned planned) {
            track.accept(planned);
        } else if (body instanceof StepStarted started) {
            track.accept(record.getAt(), started);
        } else if (body instanceof StepEnded ended) {
            track.accept(record.getAt(), ended);
        } else if (body instanceof ModelFinished finished) {
            track.accept(record.getAt(), finished.getResult());
        }
    }

    private void accept(Event event) {
        if (event instanceof Event.ModelEnded model && model.isNews()) {
            remember(model.result().getRelation(), event);
        } else if (event instanceof Event.Drifted drifted) {
            remember(drifted.drift().getRelation(), event);
        } else if (event instanceof Event.RequestEnded ended) {
            // A request that admit refuses never opens, and may bear the id of one that did.
            Run run = run(event.target(), ended.request().id())
                    .filter(known -> known.request().equals(ended.request()))
                    .orElseGet(() -> begin(event.target(), ended.request()));
            run.end(ended);
            keep(run);
        }
    }

    private Run begin(String target, Event.Request request) {
        Run run = new Run(target, request);
        runs.add(run);
        return run;
    }

    private void remember(RelationName relation, Event event) {
        pasts.computeIfAbsent(new Key<>(event.target(), relation), key -> new Past())
                .add(event);
    }

    /** Timelines take most of the memory, so only the latest ones stay. */
    private void keep(Run run) {
        detailed.addLast(run);
        tracks += run.tracks().size();
        while (tracks > KEPT_TRACKS && detailed.size() > 1) {
            Run oldest = detailed.removeFirst();
            tracks -= oldest.tracks().size();
            oldest.forget();
        }
    }
}
