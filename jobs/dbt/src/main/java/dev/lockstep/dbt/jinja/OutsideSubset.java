package dev.lockstep.dbt.jinja;

import dev.lockstep.dbt.text.Place;

/** Something that may well be valid dbt, but that only dbt can read. */
public final class OutsideSubset extends RuntimeException {
    private static final long serialVersionUID = 1;

    public OutsideSubset(Place place, String construct) {
        super(place + ": " + construct + " is outside the subset that Lockstep reads by itself", null, false, false);
    }
}
