package dev.lockstep.core.state;

import dev.lockstep.events.Origin;

/** The last record with a verdict in each input partition. Verdicts are logged in order, so all before it are judged. */
public final class Judged {
    private final Tables.Table<String, Origin> last;

    public Judged(Tables tables) {
        last = tables.of(Origin.class, Judged::partition);
    }

    public boolean covers(Origin origin) {
        return last.get(partition(origin))
                .filter(judged -> judged.getOffset() >= origin.getOffset())
                .isPresent();
    }

    /** False when it was covered already. */
    public boolean add(Origin origin) {
        boolean first = !covers(origin);
        if (first) {
            last.put(origin);
        }
        return first;
    }

    private static String partition(Origin origin) {
        return origin.getTopicId() + " " + origin.getPartition();
    }
}
