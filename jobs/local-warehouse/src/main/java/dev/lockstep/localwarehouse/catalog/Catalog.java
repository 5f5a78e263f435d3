package dev.lockstep.localwarehouse.catalog;

import dev.lockstep.localwarehouse.sql.Name;
import dev.lockstep.localwarehouse.sql.Quote;
import dev.lockstep.localwarehouse.sql.SqlError;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The metastore: every definition, and who may use it. Delta holds only rows. */
public final class Catalog {
    public static final String DEFAULT_CATALOG = "main";
    public static final String DEFAULT_SCHEMA = "default";

    public final Store<Namespace> namespaces;
    public final Store<Relation> relations;
    public final Store<SqlFunction> functions;
    public final Keys keys;

    public Catalog(Path folder) throws IOException {
        namespaces = new Store<>(folder.resolve("namespaces"), Namespace.class, Namespace::name);
        relations = new Store<>(folder.resolve("relations"), Relation.class, relation -> relation.name);
        functions = new Store<>(folder.resolve("functions"), SqlFunction.class, SqlFunction::name);
        keys = new Keys(new Store<>(folder.resolve("keys"), Key.class, Key::name), this::relation);
        if (namespaces.all().isEmpty()) {
            create(Namespace.of(DEFAULT_CATALOG, "admins"));
        }
    }

    public void create(Namespace created) {
        if (created.isCatalog()) {
            namespaces.put(Namespace.of(created.name() + "." + DEFAULT_SCHEMA, created.owner()));
        } else {
            namespace(created.catalog());
        }
        namespaces.put(created);
    }

    /** Makes a schema hollow, and creates it for everyone if it is missing. */
    public synchronized void hollow(String schema) {
        create(namespaces
                .find(schema)
                .orElse(Namespace.of(schema, Principal.EVERYONE))
                .hollowed());
    }

    public void drop(Namespace namespace) {
        relations.under(namespace.name()).forEach(this::drop);
        functions.under(namespace.name()).forEach(functions::remove);
        namespaces.under(namespace.name()).forEach(namespaces::remove);
        namespaces.remove(namespace);
    }

    public Namespace namespace(String name) {
        int dot = name.indexOf('.');
        if (dot >= 0) {
            namespace(name.substring(0, dot));
        }
        return namespaces
                .find(name)
                .orElseThrow(() -> dot < 0
                        ? new SqlError("NO_SUCH_CATALOG_EXCEPTION", "42704", "Catalog '" + name + "' was not found.")
                        : new SqlError(
                                "SCHEMA_NOT_FOUND", "42704", "The schema " + Quote.name(name) + " cannot be found."));
    }

    public Relation relation(Name name) {
        return relations.find(name).orElseThrow(() -> SqlError.notFound(name));
    }

    public SqlFunction function(Name name) {
        return functions
                .find(name)
                .orElseThrow(() ->
                        new SqlError("UNRESOLVED_ROUTINE", "42883", "Cannot resolve routine " + name.quoted() + "."));
    }

    public void drop(Relation relation) {
        keys.drop(relation.name, key -> true, true);
        relations.remove(relation);
    }

    public synchronized void rename(Relation relation, Name to) {
        Name.requireValid(to.name());
        namespace(to.namespace());
        if (!to.catalog().equals(relation.name.catalog())) {
            throw SqlError.catalog("INVALID_PARAMETER_VALUE", "A table cannot be moved to another catalog.");
        }
        if (relations.find(to).isPresent()) {
            throw SqlError.exists(to);
        }
        keys.rename(relation.name, to);
        Relation renamed = relation.copy();
        renamed.name = to;
        relations.put(renamed);
        relations.remove(relation);
    }

    /** The grants that reach a relation, by where they were made: TABLE, SCHEMA or CATALOG. */
    public Map<String, Set<Grant>> grants(Relation relation) {
        Map<String, Set<Grant>> grants = new LinkedHashMap<>();
        grants.put("TABLE", relation.grants);
        namespaces.find(relation.name.namespace()).ifPresent(schema -> grants.put("SCHEMA", schema.grants()));
        namespaces.find(relation.name.catalog()).ifPresent(catalog -> grants.put("CATALOG", catalog.grants()));
        return grants;
    }

    public boolean allows(Principal principal, String privilege, Relation relation) {
        return principal.is(relation.owner)
                || grants(relation).values().stream()
                        .flatMap(Set::stream)
                        .anyMatch(grant -> grant.gives(principal, privilege));
    }

    public boolean shows(Principal principal, Relation relation) {
        return List.of("SELECT", "MODIFY", "MANAGE", "BROWSE", "APPLY TAG").stream()
                .anyMatch(privilege -> allows(principal, privilege, relation));
    }

    public void require(Principal principal, String privilege, Relation relation) {
        if (!allows(principal, privilege, relation)) {
            throw denied(privilege, "Table", relation.name.toString());
        }
    }

    public static SqlError denied(String privilege, String kind, String name) {
        return new SqlError(
                "INSUFFICIENT_PERMISSIONS",
                "42501",
                "Insufficient privileges: User does not have " + privilege + " on " + kind + " '" + name + "'.");
    }
}
