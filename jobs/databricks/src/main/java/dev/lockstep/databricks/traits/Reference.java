package dev.lockstep.databricks.traits;

import dev.lockstep.events.RelationName;

/** A foreign key as its parent sees it. */
public record Reference(RelationName child, ForeignKey key) {}
