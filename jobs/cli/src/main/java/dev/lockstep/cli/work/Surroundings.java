package dev.lockstep.cli.work;

import dev.lockstep.cli.show.Screen;
import java.io.InputStream;
import java.util.Map;

/** What a command gets from its process. The environment holds secrets. */
public record Surroundings(Map<String, String> environment, InputStream in, Screen screen, Interruption interruption) {
    @Override
    public String toString() {
        return "Surroundings";
    }
}
