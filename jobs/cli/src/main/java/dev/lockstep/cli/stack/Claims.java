package dev.lockstep.cli.stack;

import java.util.HashMap;
import java.util.Map;

/** Which profile each command needs the job to have. Commands on one target run together only if they agree. */
final class Claims {
    private record Claim(String target, String profile) {}

    private final Map<Line, Claim> claims = new HashMap<>();

    /** False, with nothing claimed, while another command has another profile for that target. */
    synchronized boolean take(Line command, String target, String profile) {
        release(command);
        boolean free = claims.values().stream()
                .noneMatch(other ->
                        other.target().equals(target) && !other.profile().equals(profile));
        if (free) {
            claims.put(command, new Claim(target, profile));
        }
        return free;
    }

    synchronized void release(Line command) {
        claims.remove(command);
    }
}
