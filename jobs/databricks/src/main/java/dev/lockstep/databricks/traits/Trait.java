package dev.lockstep.databricks.traits;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.List;
import java.util.Set;

/**
 * One thing that a relation has besides its columns and rows, whether declared by a model or found in the catalog.
 * Names of columns are in lower case.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "is")
public sealed interface Trait permits Comment, Property, Tag, Grant, Clustering, NotNull, Policy, Constraint {
    /** What it is, in words. */
    String kind();

    /** Which one, where a relation can have several of the kind. */
    String subject();

    /** Its content, for people. */
    String show();

    /** The columns that it cannot do without. */
    List<String> columns();

    String add(Target target);

    String remove(Target target);

    /** Two traits with the same slot are versions of one thing, however each is named or spelled. */
    default String slot() {
        return subject().isEmpty() ? kind() : kind() + " " + subject();
    }

    /** Whether {@code actual}, which has the same slot, already is what this asks for. */
    default boolean satisfiedBy(Trait actual) {
        return equals(actual);
    }

    default boolean uses(Set<String> names) {
        return columns().stream().anyMatch(names::contains);
    }
}
