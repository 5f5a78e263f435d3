package dev.lockstep.core.sql;

import dev.lockstep.events.RelationName;

/** How a dialect keeps a user's text as text. */
public interface Quoting {
    String identifier(String name);

    String literal(String text);

    String relation(RelationName name);
}
