package dev.lockstep.localwarehouse.commands;

import dev.lockstep.localwarehouse.catalog.Catalog;
import dev.lockstep.localwarehouse.catalog.Namespace;
import dev.lockstep.localwarehouse.engine.Execution;
import dev.lockstep.localwarehouse.sql.Cursor;
import dev.lockstep.localwarehouse.sql.Name;
import dev.lockstep.localwarehouse.sql.Quote;
import dev.lockstep.localwarehouse.sql.SqlError;
import java.util.List;

/** Statements about catalogs and schemas. Each starts at the word CATALOG, SCHEMA or DATABASE. */
final class Namespaces {
    private Namespaces() {}

    static String readName(Execution execution, Cursor sql) {
        return name(execution, sql, sql.next().is("CATALOG"));
    }

    static String name(Execution execution, Cursor sql, boolean ofCatalog) {
        List<String> parts = sql.parts();
        if (parts.size() > (ofCatalog ? 1 : 2)) {
            throw sql.unexpected();
        }
        parts.forEach(Name::requireValid);
        String prefix = ofCatalog || parts.size() == 2 ? "" : execution.session.catalog + ".";
        return prefix + Quote.folded(String.join(".", parts));
    }

    static void create(Execution execution, Cursor sql) {
        boolean ofCatalog = sql.next().is("CATALOG");
        boolean ifAbsent = sql.accept("IF NOT EXISTS");
        Namespace created = Namespace.of(name(execution, sql, ofCatalog), execution.principal.name())
                .withComment(sql.accept("COMMENT") ? sql.string() : null);
        sql.end();
        Catalog catalog = execution.catalog;
        synchronized (catalog) {
            if (catalog.namespaces.find(created.name()).isEmpty()) {
                catalog.create(created);
            } else if (!ifAbsent) {
                throw new SqlError(
                        ofCatalog ? "CATALOG_ALREADY_EXISTS" : "SCHEMA_ALREADY_EXISTS",
                        "42P06",
                        "Cannot create " + created.name() + " because it already exists.");
            }
        }
    }

    static void comment(Execution execution, Cursor sql) {
        String name = readName(execution, sql);
        sql.expect("IS");
        String comment = sql.stringOrNull();
        sql.end();
        synchronized (execution.catalog) {
            execution.catalog.namespaces.put(managed(execution, name).withComment(comment));
        }
    }

    static void drop(Execution execution, Cursor sql) {
        boolean ofCatalog = sql.next().is("CATALOG");
        boolean ifExists = sql.accept("IF EXISTS");
        String name = name(execution, sql, ofCatalog);
        boolean cascade = !sql.accept("RESTRICT") && sql.accept("CASCADE");
        sql.end();
        Catalog catalog = execution.catalog;
        if (ifExists && catalog.namespaces.find(name).isEmpty()) {
            return;
        }
        Namespace namespace = managed(execution, name);
        if (!cascade
                && !(catalog.relations.under(name).isEmpty()
                        && catalog.functions.under(name).isEmpty())) {
            throw new SqlError("SCHEMA_NOT_EMPTY", "2BP01", "Cannot drop " + name + " because it contains objects.");
        }
        catalog.drop(namespace);
    }

    /** The catalog or schema, if the principal may manage it. */
    static Namespace managed(Execution execution, String name) {
        Namespace namespace = execution.catalog.namespace(name);
        if (!execution.principal.is(namespace.owner())
                && namespace.grants().stream().noneMatch(grant -> grant.gives(execution.principal, "MANAGE"))) {
            throw Catalog.denied("MANAGE", namespace.isCatalog() ? "Catalog" : "Schema", name);
        }
        return namespace;
    }
}
