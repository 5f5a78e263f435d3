package dev.lockstep.localwarehouse.faults;

/** What can be made to go wrong with a statement. */
public enum Fault {
    /** It fails with DELTA_CONCURRENT_APPEND, having done nothing. */
    CONCURRENT_APPEND,
    /** It fails with DELTA_METADATA_CHANGED, having done nothing. */
    METADATA_CHANGED,
    /** It fails with TABLE_OR_VIEW_NOT_FOUND, having done nothing. */
    NOT_FOUND,
    /** It fails with the metastore's rate limit, having done nothing. */
    RATE_LIMIT,
    /** It runs to its end, and then the request is answered with 503. */
    UNAVAILABLE_AFTER_COMMIT,
    /** It runs to its end, and then the connection is closed without an answer. */
    DROPPED_REPLY,
    /** It runs to its end, and is then reported as cancelled. */
    CANCELED_AFTER_COMMIT,
    /** A read waits its latency, and is answered with nothing. */
    EMPTY_ANSWER
}
