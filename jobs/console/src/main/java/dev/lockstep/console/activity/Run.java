package dev.lockstep.console.activity;

import dev.lockstep.core.state.Definitions;
import dev.lockstep.core.state.OpenDeployment;
import dev.lockstep.events.AdmittedModel;
import dev.lockstep.events.DeploymentResult;
import dev.lockstep.events.RelationName;
import dev.lockstep.history.Event;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A request, from its verdict to its result. */
public final class Run {
    private final String target;
    private final Event.Request request;
    private final Map<RelationName, Track> tracks = new LinkedHashMap<>();
    private final List<Span> outages = new ArrayList<>();
    private int models;
    private int unfinished;
    private boolean forgotten;
    private Event.@Nullable RequestEnded ended;

    Run(String target, Event.Request request) {
        this.target = target;
        this.request = request;
    }

    public String target() {
        return target;
    }

    public Event.Request request() {
        return request;
    }

    /** Empty while it runs. */
    public Optional<DeploymentResult> result() {
        return Optional.ofNullable(ended).map(Event.RequestEnded::result);
    }

    public Instant endOr(Instant now) {
        return ended == null ? now : ended.at();
    }

    public int models() {
        return models;
    }

    public int finished() {
        return models - unfinished;
    }

    /** The models that have been planned or have ended, in that order. */
    public Collection<Track> tracks() {
        return Collections.unmodifiableCollection(tracks.values());
    }

    public List<Span> outages() {
        return Collections.unmodifiableList(outages);
    }

    /** Whether its tracks have made room for those of later deployments. */
    public boolean forgotten() {
        return forgotten;
    }

    /** The chain of models, each waiting for the one before it, that leads to the last statement. */
    public List<Track> slowestPath(Instant now) {
        Optional<Track> last = tracks.values().stream()
                .filter(track -> !track.spans().isEmpty())
                .max(Comparator.comparing((Track track) -> track.endOr(now)).thenComparing(track -> track.worked(now)));
        Deque<Track> path = new ArrayDeque<>();
        for (; last.isPresent(); last = last.get().blocker()) {
            path.addFirst(last.get());
        }
        return List.copyOf(path);
    }

    void count(OpenDeployment open) {
        models = open.works().size();
        unfinished = open.unfinished();
    }

    /** Its parents have ended by the time of the first record about a model. */
    Track track(AdmittedModel model, Definitions definitions) {
        Track known = tracks.get(model.getRelation());
        if (known != null) {
            return known;
        }
        Instant start = request.at();
        Optional<Track> blocker = model.getAfter().stream()
                .flatMap(parent -> Stream.ofNullable(tracks.get(parent)))
                .max(Comparator.comparing(parent -> parent.endOr(start)));
        Track track = new Track(
                model.getRelation(),
                definitions
                        .get(model.getDefinition())
                        .filter(definition -> definition.getMaterialized().equals("materialized_view"))
                        .isPresent(),
                blocker.map(parent -> parent.endOr(start)).orElse(start),
                blocker.orElse(null));
        tracks.put(model.getRelation(), track);
        return track;
    }

    /** {@code delay} is why the warehouse is waited for from this time on, if it is. */
    void delay(Instant at, Optional<String> delay) {
        int last = outages.size() - 1;
        boolean waiting = last >= 0 && outages.get(last).end() == null;
        if (delay.isPresent() && !waiting) {
            outages.add(new Span(Span.Kind.OUTAGE, delay.get(), at, null, ""));
        } else if (delay.isEmpty() && waiting) {
            outages.set(last, outages.get(last).ended(at, ""));
        }
    }

    void end(Event.RequestEnded event) {
        ended = event;
        delay(event.at(), Optional.empty());
    }

    void forget() {
        tracks.clear();
        forgotten = true;
    }
}
