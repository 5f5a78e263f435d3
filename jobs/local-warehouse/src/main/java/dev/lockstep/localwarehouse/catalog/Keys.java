package dev.lockstep.localwarehouse.catalog;

import dev.lockstep.localwarehouse.catalog.Key.Kind;
import dev.lockstep.localwarehouse.sql.Name;
import dev.lockstep.localwarehouse.sql.Quote;
import dev.lockstep.localwarehouse.sql.SqlError;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Unity Catalog's rules for keys. They span tables, so every change holds this object's lock. */
public final class Keys {
    private final Store<Key> keys;
    private final Function<Name, Relation> relations;

    Keys(Store<Key> keys, Function<Name, Relation> relations) {
        this.keys = keys;
        this.relations = relations;
    }

    public List<Key> of(Name table) {
        return keys.under(table.namespace()).stream()
                .filter(key -> key.table().equals(table))
                .toList();
    }

    Store<Key> store() {
        return keys;
    }

    public synchronized void add(Relation table, Key.Declared declared) {
        keys.put(admit(table, declared, of(table.name)));
    }

    /** Gives a new or replaced table exactly these keys. The foreign keys that referred to it are lost. */
    public synchronized void replace(Relation table, List<Key.Declared> declared) {
        List<Key> admitted = new ArrayList<>();
        declared.stream()
                .sorted(Comparator.comparing(Key.Declared::kind))
                .forEach(key -> admitted.add(admit(table, key, admitted)));
        drop(table.name, key -> true, true);
        admitted.forEach(keys::put);
    }

    /** Returns whether any key matched. */
    public synchronized boolean drop(Name table, Predicate<Key> which, boolean cascade) {
        List<Key> dropped = of(table).stream().filter(which).toList();
        for (Key key : dropped) {
            List<Key> children = key.kind() == Kind.FOREIGN_KEY ? List.of() : children(key);
            if (!cascade && !children.isEmpty()) {
                throw SqlError.catalog(
                        "INVALID_STATE",
                        "Cannot drop " + key.name().name() + " because the foreign key "
                                + children.get(0).name() + " refers to it. Use CASCADE to drop both.");
            }
            children.forEach(keys::remove);
            keys.remove(key);
        }
        return !dropped.isEmpty();
    }

    /** Keys follow a renamed table under their old names, and so do the foreign keys that refer to it. */
    synchronized void rename(Name from, Name to) {
        List<Key> own = of(from);
        if (!from.namespace().equals(to.namespace())) {
            own.forEach(key -> requireFree(to.sibling(key.name().name()), to, List.of()));
        }
        for (Key key : List.copyOf(keys.all())) {
            Key.Parent parent = key.parent();
            if (parent != null && parent.table().equals(from)) {
                parent = new Key.Parent(to, to.sibling(parent.key().name()), parent.columns());
            }
            Name table = key.table().equals(from) ? to : key.table();
            Key moved = new Key(table.sibling(key.name().name()), key.kind(), table, key.columns(), key.rely(), parent);
            if (!moved.equals(key)) {
                keys.remove(key);
                keys.put(moved);
            }
        }
    }

    private List<Key> children(Key parent) {
        return keys.all().stream()
                .filter(key -> key.parent() != null && key.parent().key().equals(parent.name()))
                .toList();
    }

    private Key admit(Relation table, Key.Declared declared, List<Key> siblings) {
        requireExactColumns(table, declared.columns());
        Kind kind = declared.kind();
        for (Key sibling : siblings) {
            boolean sameColumns = Set.copyOf(sibling.columns()).equals(Set.copyOf(declared.columns()));
            if (sibling.kind() == kind && (kind == Kind.PRIMARY_KEY || sameColumns)) {
                throw SqlError.catalog(
                        "RESOURCE_ALREADY_EXISTS",
                        table.name + " already has the " + kind.sql() + " constraint "
                                + sibling.name().name() + ".");
            }
        }
        if (kind == Kind.PRIMARY_KEY) {
            for (String column : declared.columns()) {
                if (table.column(column).nullable()) {
                    throw invalid("Cannot create the primary key because its column " + column + " is nullable.");
                }
            }
        }
        Name name = table.name.sibling(declared.name() == null ? generatedName(table.name, declared) : declared.name());
        Name.requireValid(name.name());
        requireFree(name, table.name, siblings);
        Key.Parent parent = declared.parent() == null ? null : parent(table, declared, declared.parent(), siblings);
        return new Key(name, kind, table.name, declared.columns(), declared.rely(), parent);
    }

    private static String generatedName(Name table, Key.Declared declared) {
        if (declared.parent() != null) {
            return table.name() + "_" + declared.parent().name() + "_fk";
        }
        return table.name() + (declared.kind() == Kind.PRIMARY_KEY ? "_pk" : "_uk");
    }

    private void requireFree(Name name, Name table, List<Key> siblings) {
        if (siblings.stream().anyMatch(key -> key.name().equals(name))
                || keys.find(name).filter(key -> !key.table().equals(table)).isPresent()) {
            throw SqlError.catalog(
                    "RESOURCE_ALREADY_EXISTS",
                    "Constraint with name '" + name.name() + "' already exists in the schema " + name.namespace()
                            + ".");
        }
    }

    private Key.Parent parent(Relation table, Key.Declared declared, Name parentName, List<Key> siblings) {
        boolean self = parentName.equals(table.name);
        Relation parent = self ? table : relations.apply(parentName);
        requireExactColumns(parent, declared.parentColumns());
        Optional<Key> found = (self ? siblings : of(parentName))
                .stream()
                        .filter(key -> declared.parentColumns().isEmpty()
                                ? key.kind() == Kind.PRIMARY_KEY
                                : key.kind() != Kind.FOREIGN_KEY
                                        && Set.copyOf(key.columns()).equals(Set.copyOf(declared.parentColumns())))
                        .min(Comparator.comparing(Key::kind));
        Key key = found.orElseThrow(
                () -> invalid("The table " + parentName + " has no primary key that matches the foreign key."));
        List<String> columns = declared.parentColumns().isEmpty() ? key.columns() : declared.parentColumns();
        if (columns.size() != declared.columns().size()
                || !IntStream.range(0, columns.size())
                        .allMatch(i -> parent.column(columns.get(i))
                                .type()
                                .equals(table.column(declared.columns().get(i)).type()))) {
            throw invalid("The foreign key's columns do not match those of " + parentName + " in number or type.");
        }
        return new Key.Parent(parentName, key.name(), columns);
    }

    /** Unlike all other DDL, a key needs its columns in the catalog's case. */
    private static void requireExactColumns(Relation table, List<String> columns) {
        for (String column : columns) {
            if (!table.columnNames().contains(column)) {
                throw invalid("The key column " + Quote.name(column) + " does not exist in " + table.name + ".");
            }
        }
        if (Set.copyOf(columns).size() < columns.size()) {
            throw invalid("A key lists a column more than once.");
        }
    }

    private static SqlError invalid(String text) {
        return SqlError.catalog("INVALID_PARAMETER_VALUE", text);
    }
}
