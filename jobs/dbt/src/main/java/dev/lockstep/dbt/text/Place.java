package dev.lockstep.dbt.text;

import dev.lockstep.core.model.BadInput;

/** Where a user wrote something. Lines count from 1, and 0 means the file as a whole. */
public record Place(String file, int line) {
    public static Place of(String file) {
        return new Place(file, 0);
    }

    /** Where {@code text} ends if it begins here. */
    public Place after(String text) {
        int lines = 0;
        for (int at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) {
            lines++;
        }
        return line == 0 ? this : new Place(file, line + lines);
    }

    public BadInput error(String problem) {
        return new BadInput(this + ": " + problem);
    }

    @Override
    public String toString() {
        return line == 0 ? file : file + ":" + line;
    }
}
