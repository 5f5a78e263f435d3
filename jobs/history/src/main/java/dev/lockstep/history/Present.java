package dev.lockstep.history;

import static java.util.Objects.requireNonNull;

import dev.lockstep.bookmark.Bookmark;
import dev.lockstep.bookmark.KnownRequest;
import dev.lockstep.bookmark.LastRead;
import dev.lockstep.core.model.Hashes;
import dev.lockstep.core.wire.LogEntry;
import dev.lockstep.events.DeploymentResult;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Where a log stands now: the fold, the open requests, and the last to end. It can go on from a {@link Bookmark}. */
public final class Present {
    private final Map<String, Event.RequestEnded> last = new HashMap<>();
    private final Map<Integer, LastRead> marked = new HashMap<>();
    private final Map<Integer, LastRead> unconfirmed = new HashMap<>();
    private final Map<Integer, LogEntry> newest = new HashMap<>();
    private final Chronicle chronicle;
    private long records;

    public Present() {
        this(new Bookmark(List.of(), Map.of(), List.of()));
    }

    public Present(Bookmark from) {
        from.getPlaces().forEach(place -> marked.put(place.getPartition(), place));
        unconfirmed.putAll(marked);
        Map<List<String>, Event.Request> open = new HashMap<>();
        for (KnownRequest known : from.getRequests()) {
            Event.Request request =
                    new Event.Request(known.getId(), known.getAction(), known.getRequester(), known.getAt());
            if (known.getResult() == null) {
                open.put(List.of(known.getTarget(), known.getId()), request);
            } else {
                note(new Event.RequestEnded(
                        known.getTarget(), requireNonNull(known.getEnded()), request, known.getResult()));
            }
        }
        chronicle = new Chronicle(new Fold(from.getStates()), open, this::note);
    }

    /** Where to start reading: at the bookmark's last record, which shows that it is about this log. */
    public long start(int partition) {
        return Optional.ofNullable(marked.get(partition))
                .map(LastRead::getOffset)
                .orElse(0L);
    }

    public void accept(LogEntry entry) {
        if (unconfirmed.containsKey(entry.partition())) {
            unconfirmed.remove(entry.partition(), place(entry));
        } else {
            chronicle.accept(entry.offset(), entry.record());
            newest.put(entry.partition(), entry);
            records++;
        }
    }

    /** False when the log is another than the bookmark's, or has lost its end. Ask once it has been read. */
    public boolean isSound() {
        return unconfirmed.isEmpty();
    }

    /** How many records it has taken since the bookmark. */
    public long records() {
        return records;
    }

    public Fold fold() {
        return chronicle.fold();
    }

    /** One that is open. */
    public Event.Request request(String target, String id) {
        return chronicle.request(target, id);
    }

    public Optional<Event.RequestEnded> last(String target) {
        return Optional.ofNullable(last.get(target));
    }

    public Bookmark bookmark() {
        Map<Integer, LastRead> places = new HashMap<>(marked);
        newest.forEach((partition, entry) -> places.put(partition, place(entry)));
        List<KnownRequest> requests = new ArrayList<>();
        chronicle.open().forEach((key, request) -> requests.add(known(key.get(0), request, null, null)));
        last.forEach((target, ended) -> requests.add(known(target, ended.request(), ended.result(), ended.at())));
        return new Bookmark(List.copyOf(places.values()), fold().entries(), requests);
    }

    private void note(Event event) {
        if (event instanceof Event.RequestEnded ended) {
            last.put(event.target(), ended);
        }
    }

    private static LastRead place(LogEntry entry) {
        return new LastRead(entry.partition(), entry.offset(), Hashes.of(entry.record()));
    }

    private static KnownRequest known(
            String target, Event.Request request, @Nullable DeploymentResult result, @Nullable Instant ended) {
        return new KnownRequest(
                target, request.id(), request.action(), request.requester(), request.at(), result, ended);
    }
}
