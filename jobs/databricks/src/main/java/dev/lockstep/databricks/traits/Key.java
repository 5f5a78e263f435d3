package dev.lockstep.databricks.traits;

import static dev.lockstep.databricks.sql.Sql.SQL;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;

/** A primary key or a unique constraint. Databricks enforces neither. */
public record Key(boolean primary, String name, List<String> columns, KeyOptions options) implements Constraint {
    public Key with(KeyOptions known) {
        return new Key(primary, name, columns, known);
    }

    /** Whether the foreign key can rest on this key. One that names no columns means the primary key. */
    public boolean carries(ForeignKey foreign) {
        return foreign.parentColumns().isEmpty()
                ? primary && columns.size() == foreign.columns().size()
                : Set.copyOf(columns).equals(Set.copyOf(foreign.foldedParentColumns()));
    }

    @Override
    public String kind() {
        return primary ? "primary key" : "unique";
    }

    @Override
    public String subject() {
        return primary ? "" : String.join(", ", new TreeSet<>(columns));
    }

    @Override
    public String show() {
        return (name + " " + list(column -> column)).strip();
    }

    @Override
    public boolean satisfiedBy(Trait actual) {
        return actual instanceof Key key
                && acceptsNameOf(key)
                && (!primary || columns.equals(key.columns))
                && options.equals(key.options);
    }

    @Override
    public String definition(Target target) {
        return (primary ? "PRIMARY KEY " : "UNIQUE ") + list(column -> SQL.identifier(target.spelled(column)));
    }

    private String list(UnaryOperator<String> spelling) {
        return columns.stream()
                        .map(column ->
                                spelling.apply(column) + (column.equals(options.timeseries()) ? " TIMESERIES" : ""))
                        .collect(joining(", ", "(", ")"))
                + options.suffix();
    }
}
