package dev.lockstep.console.activity;

import dev.lockstep.events.Lane;
import dev.lockstep.events.Step;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** One sending of one step. {@code end} is null while it runs; {@code problem} is empty unless it came to nothing. */
public record Span(
        Kind kind, String sql, Instant start, @Nullable Instant end, String problem) {
    public enum Kind {
        DDL("DDL"),
        BUILD("build"),
        CATCH_UP("catch-up"),
        CHECK("test or check"),
        OUTAGE("warehouse unreachable");

        private final String label;

        Kind(String label) {
            this.label = label;
        }

        public String label() {
            return label;
        }

        static Kind of(Step step, boolean materializedView) {
            if (step.getLane() == Lane.DDL && step.getWrites()) {
                return DDL;
            }
            if (materializedView
                    && step.getLane() == Lane.DATA
                    && !step.getAction().equals("test")) {
                return CATCH_UP;
            }
            return step.getWrites() ? BUILD : CHECK;
        }
    }

    public Instant endOr(Instant now) {
        return end == null ? now : end;
    }

    /** Writers' clocks differ, so an end may seem to come before its start. */
    public static Duration between(Instant start, Instant end) {
        return end.isAfter(start) ? Duration.between(start, end) : Duration.ZERO;
    }

    Span ended(Instant at, String why) {
        return new Span(kind, sql, start, at, why);
    }
}
