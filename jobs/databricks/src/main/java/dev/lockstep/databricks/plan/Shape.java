package dev.lockstep.databricks.plan;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.lockstep.databricks.catalog.Memory.Contents;
import dev.lockstep.databricks.sql.Column;
import dev.lockstep.databricks.traits.Target;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** How a relation's columns differ from a query's. {@code retyped} have their new types. */
record Shape(List<Column> before, List<Column> after, List<Column> added, List<Column> removed, List<Column> retyped) {
    static Shape of(List<Column> before, List<Column> after) {
        Map<String, Column> old = Column.index(before);
        Map<String, Column> fresh = Column.index(after);
        return new Shape(
                before,
                after,
                after.stream().filter(column -> !old.containsKey(column.key())).toList(),
                before.stream()
                        .filter(column -> !fresh.containsKey(column.key()))
                        .toList(),
                after.stream()
                        .filter(column -> retypes(old.getOrDefault(column.key(), column), column))
                        .toList());
    }

    static Set<String> keys(List<Column> columns) {
        return columns.stream().map(Column::key).collect(toSet());
    }

    static String names(List<Column> columns) {
        return columns.stream().map(Column::name).collect(joining(", "));
    }

    static String add(Target table, List<Column> columns) {
        return table.alter() + " ADD COLUMNS "
                + columns.stream().map(Column::definition).collect(joining(", ", "(", ")"));
    }

    /** The same names, in the same case and order, with the same types. */
    boolean same() {
        return before.size() == after.size() && onlyGrows();
    }

    /** The old columns stay as they are, and any new ones come after them. */
    boolean onlyGrows() {
        return before.size() <= after.size()
                && retyped.isEmpty()
                && Contents.hash(before).equals(Contents.hash(after.subList(0, before.size())));
    }

    /** Whether a name or a type differs, leaving order and case aside. */
    boolean differs() {
        return !added.isEmpty() || !removed.isEmpty() || !retyped.isEmpty();
    }

    /** The old columns with a length that the query does not state. It may have another by now, or none. */
    List<Column> limited() {
        Map<String, Column> fresh = Column.index(after);
        return before.stream()
                .filter(column -> column.limitsMoreThan(fresh.getOrDefault(column.key(), column)))
                .toList();
    }

    void noteLimited(Draft draft) {
        limited()
                .forEach(column -> draft.note("the column " + column.name() + " stays " + column.type()
                        + ", as the model states no length for it; an enforced contract can state one"));
    }

    Column old(Column retypedColumn) {
        return Objects.requireNonNull(Column.index(before).get(retypedColumn.key()));
    }

    void record(Draft draft) {
        added.forEach(column -> draft.change("column", column.name(), null, column.type()));
        removed.forEach(column -> draft.change("column", column.name(), column.type(), null));
        retyped.forEach(
                column -> draft.change("column", column.name(), old(column).type(), column.type()));
        if (!differs() && !same()) {
            draft.change("columns", "", names(before), names(after));
        }
    }

    private static boolean retypes(Column old, Column fresh) {
        return !fresh.sameType(old) || fresh.lengthDiffers(old);
    }
}
