package dev.lockstep.databricks.traits;

import dev.lockstep.databricks.sql.Meaning;
import dev.lockstep.databricks.sql.Syntax;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/** A condition that must be true of every row. NULL breaks it too. */
public record Check(String name, String expression) implements Constraint {
    @Override
    public String kind() {
        return "check";
    }

    @Override
    public String subject() {
        return Meaning.ofCondition(expression);
    }

    @Override
    public String show() {
        return (name + " " + Syntax.enclosed(expression)).strip();
    }

    @Override
    public List<String> columns() {
        return List.of();
    }

    @Override
    public boolean uses(Set<String> names) {
        return !Collections.disjoint(Meaning.names(expression), names);
    }

    @Override
    public boolean satisfiedBy(Trait actual) {
        return actual instanceof Check check && acceptsNameOf(check);
    }

    @Override
    public String definition(Target target) {
        return "CHECK " + Syntax.enclosed(expression);
    }
}
