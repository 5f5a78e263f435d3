package dev.lockstep.databricks.traits;

import static dev.lockstep.databricks.sql.Sql.SQL;

import dev.lockstep.core.model.Hashes;
import dev.lockstep.databricks.sql.Sql;
import dev.lockstep.events.RelationName;

/** A trait with a name in the catalog. It cannot be altered, only dropped and added. */
public sealed interface Constraint extends Trait permits Check, Key, ForeignKey {
    /** In lower case. Empty when a model leaves it open, and then any name will do. */
    String name();

    /** What follows the name in ADD CONSTRAINT. */
    String definition(Target target);

    /** Names of keys are unique in a schema, so one that Lockstep chooses has a hash of the table and the slot. */
    default String nameOn(RelationName table) {
        if (!name().isEmpty()) {
            return name();
        }
        String stem = Sql.fold(table.getName()).replaceAll("\\W", "_");
        return "%.100s_%s_%s".formatted(stem, kind().replace(' ', '_'), Hashes.of(table.getName(), slot()));
    }

    default boolean acceptsNameOf(Constraint actual) {
        return name().isEmpty() || name().equals(actual.name());
    }

    @Override
    default String add(Target target) {
        return addAs(nameOn(target.name()), target);
    }

    default String addAs(String chosen, Target target) {
        return "%s ADD CONSTRAINT %s %s".formatted(target.alter(), SQL.identifier(chosen), definition(target));
    }

    /** Without CASCADE this fails while a foreign key depends on it, even one that the deployer cannot see. */
    @Override
    default String remove(Target target) {
        return target.alter() + " DROP CONSTRAINT IF EXISTS " + SQL.identifier(nameOn(target.name()));
    }
}
