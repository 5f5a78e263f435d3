package dev.lockstep.benchmarks;

/** A time, and all the statements that the server ran within it, reads too. */
record Timing(double seconds, long statements) {
    Timing plus(Timing other) {
        return new Timing(seconds + other.seconds, statements + other.statements);
    }
}
