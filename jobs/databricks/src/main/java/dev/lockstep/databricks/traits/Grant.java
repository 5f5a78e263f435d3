package dev.lockstep.databricks.traits;

import static dev.lockstep.databricks.sql.Sql.SQL;

import dev.lockstep.databricks.sql.Sql;
import java.util.List;
import java.util.Locale;

/** A privilege given on the relation itself, not inherited from its schema or catalog. */
public record Grant(String privilege, String principal) implements Trait {
    public Grant {
        privilege = privilege.strip().toUpperCase(Locale.ROOT).replace('_', ' ');
    }

    @Override
    public String kind() {
        return "grant";
    }

    @Override
    public String subject() {
        return privilege + " to " + Sql.fold(principal);
    }

    @Override
    public String show() {
        return privilege;
    }

    @Override
    public List<String> columns() {
        return List.of();
    }

    @Override
    public boolean satisfiedBy(Trait actual) {
        return true;
    }

    @Override
    public String add(Target target) {
        return "GRANT " + privilege + " ON TABLE " + target.sql() + " TO " + SQL.identifier(principal);
    }

    @Override
    public String remove(Target target) {
        return "REVOKE " + privilege + " ON TABLE " + target.sql() + " FROM " + SQL.identifier(principal);
    }
}
