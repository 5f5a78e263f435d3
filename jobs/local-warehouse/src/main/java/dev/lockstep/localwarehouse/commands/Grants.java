package dev.lockstep.localwarehouse.commands;

import dev.lockstep.localwarehouse.catalog.Grant;
import dev.lockstep.localwarehouse.catalog.Namespace;
import dev.lockstep.localwarehouse.catalog.Relation;
import dev.lockstep.localwarehouse.engine.Execution;
import dev.lockstep.localwarehouse.sql.Cursor;
import dev.lockstep.localwarehouse.sql.Name;
import dev.lockstep.localwarehouse.sql.SqlError;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** GRANT and REVOKE, on relations, schemas and catalogs. */
record Grants(boolean granting, List<String> privileges, Cursor sql) {
    private static final Set<String> ON_VIEWS = Set.of("SELECT", "MANAGE", "APPLY TAG", Grant.ALL);
    private static final Set<String> ON_NAMESPACES_ONLY = Set.of(
            "USE CATALOG", "USE SCHEMA", "CREATE SCHEMA", "CREATE TABLE", "CREATE FUNCTION", "EXECUTE", "BROWSE");

    static Command read(Execution execution, Cursor sql) {
        boolean granting = sql.next().is("GRANT");
        List<String> privileges = new ArrayList<>();
        sql.each(() -> privileges.add(
                sql.until(() -> sql.at(",", "ON")).toUpperCase(Locale.ROOT).replaceAll("[\\s_]+", " ")));
        sql.expect("ON");
        Grants grants = new Grants(granting, privileges, sql);
        if (sql.at("CATALOG", "SCHEMA", "DATABASE")) {
            return Command.other(() -> {
                synchronized (execution.catalog) {
                    Namespace namespace = Namespaces.managed(execution, Namespaces.readName(execution, sql));
                    execution.catalog.namespaces.put(
                            namespace.withGrants(grants.applyTo(namespace.grants(), true, true)));
                }
            });
        }
        if (sql.accept("FUNCTION")) {
            // Every principal may run every function, so there is nothing to record.
            return Command.other(() -> execution.catalog.function(execution.session.resolve(sql.parts())));
        }
        sql.accept("TABLE", "VIEW");
        Name name = execution.session.resolve(sql.parts());
        return Command.ddl(name, () -> {
            Relation draft = execution.catalog.relation(name).copy();
            execution.catalog.require(execution.principal, "MANAGE", draft);
            draft.grants = grants.applyTo(draft.grants, draft.view == null, false);
            execution.catalog.relations.put(draft);
        });
    }

    private Set<Grant> applyTo(Set<Grant> old, boolean modifiable, boolean namespace) {
        sql.expect(granting ? "TO" : "FROM");
        String grantee = sql.identifier();
        sql.end();
        Set<Grant> grants = new LinkedHashSet<>(old);
        for (String privilege : privileges) {
            if (!(ON_VIEWS.contains(privilege)
                    || (modifiable && privilege.equals("MODIFY"))
                    || (namespace && ON_NAMESPACES_ONLY.contains(privilege)))) {
                throw SqlError.catalog(
                        "INVALID_PARAMETER_VALUE", "Privilege " + privilege + " is not applicable to this entity.");
            }
            if (granting) {
                grants.add(new Grant(grantee, privilege));
            } else {
                grants.removeIf(grant -> grant.grantee().equals(grantee)
                        && (privilege.equals(Grant.ALL) || grant.privilege().equals(privilege)));
            }
        }
        return grants;
    }
}
