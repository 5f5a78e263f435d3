package dev.lockstep.databricks.traits;

import static dev.lockstep.databricks.sql.Sql.SQL;

import dev.lockstep.core.model.Names;
import dev.lockstep.databricks.sql.Sql;
import dev.lockstep.events.RelationName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;

/** A foreign key. With no {@code parentColumns} it refers to the parent's primary key. */
public record ForeignKey(
        String name, List<String> columns, RelationName parent, List<String> parentColumns, KeyOptions options)
        implements Constraint {
    public ForeignKey with(KeyOptions known) {
        return new ForeignKey(name, columns, parent, parentColumns, known);
    }

    /** With the parent's columns named, in the case in which its catalog entry has them. */
    public ForeignKey on(Target table, Key key) {
        List<String> referenced = parentColumns.isEmpty() ? key.columns() : foldedParentColumns();
        return new ForeignKey(name, columns, parent, table.spelled(referenced), options);
    }

    public List<String> foldedParentColumns() {
        return parentColumns.stream().map(Sql::fold).toList();
    }

    /** The parent's column for each column. */
    public Map<String, String> pairs() {
        Map<String, String> pairs = new HashMap<>();
        for (int at = 0; at < parentColumns.size(); at++) {
            pairs.put(columns.get(at), Sql.fold(parentColumns.get(at)));
        }
        return pairs;
    }

    @Override
    public String kind() {
        return "foreign key";
    }

    /** A table has at most one foreign key on a set of columns. */
    @Override
    public String subject() {
        return String.join(", ", new TreeSet<>(columns));
    }

    @Override
    public String show() {
        String referenced = parentColumns.isEmpty() ? "" : " (" + String.join(", ", parentColumns) + ")";
        return (name + " to " + Names.of(parent) + referenced + options.suffix()).strip();
    }

    @Override
    public boolean satisfiedBy(Trait actual) {
        return actual instanceof ForeignKey key
                && acceptsNameOf(key)
                && parent.equals(key.parent)
                && (parentColumns.isEmpty() || pairs().equals(key.pairs()))
                && options.equals(key.options);
    }

    @Override
    public String definition(Target target) {
        return "FOREIGN KEY " + SQL.identifiers(target.spelled(columns)) + " REFERENCES " + SQL.relation(parent)
                + (parentColumns.isEmpty() ? "" : " " + SQL.identifiers(parentColumns)) + options.suffix();
    }
}
