package dev.lockstep.databricks.plan;

import static dev.lockstep.databricks.sql.Sql.SQL;

import dev.lockstep.databricks.catalog.Existing;
import dev.lockstep.databricks.declared.Increment;
import dev.lockstep.databricks.declared.Increment.OnSchemaChange;
import dev.lockstep.databricks.declared.Merge;
import dev.lockstep.databricks.sql.Column;
import dev.lockstep.databricks.traits.Property;
import dev.lockstep.databricks.traits.Target;
import dev.lockstep.events.Recovery;
import dev.lockstep.events.Severity;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What on_schema_change makes of the difference between an incremental table's columns and its query's. */
record SchemaChange(Job job, Existing existing, Shape shape) {
    private static final List<String> INTEGERS = List.of("tinyint", "smallint", "int", "bigint");
    private static final Pattern DECIMAL = Pattern.compile("decimal\\((\\d+),(\\d+)\\)");

    static SchemaChange of(Job job, Existing existing, Increment increment, Query query) {
        Shape asked = Shape.of(existing.columns(), query.columns());
        OnSchemaChange policy = increment.onSchemaChange();
        if (policy == OnSchemaChange.FAIL && asked.differs()) {
            throw job.declared()
                    .invalid("its columns have changed (" + words(asked)
                            + ") and on_schema_change is fail; choose another setting, or use --full-refresh");
        }
        boolean syncs = policy == OnSchemaChange.SYNC_ALL_COLUMNS;
        Map<String, Column> columns = Column.index(existing.columns());
        if (syncs) {
            asked.removed().forEach(column -> columns.remove(column.key()));
            asked.retyped()
                    .forEach(column -> columns.put(
                            column.key(), new Column(asked.old(column).name(), column.type())));
        }
        if (policy != OnSchemaChange.IGNORE || (increment.strategy() instanceof Merge merge && merge.evolves())) {
            asked.added().forEach(column -> columns.put(column.key(), column));
        }
        List<Column> after = List.copyOf(columns.values());
        Shape left = Shape.of(after, query.columns());
        if (left.differs()) {
            job.draft().note("on_schema_change leaves the table as it is, although in the query " + words(left));
        }
        return new SchemaChange(job, existing, Shape.of(existing.columns(), after));
    }

    Target target() {
        return new Target(job.name(), false, shape.after());
    }

    /** The columns whose new type Delta cannot give them without rewriting the table. */
    List<Column> narrowed() {
        return shape.retyped().stream()
                .filter(column -> !widens(shape.old(column), column))
                .toList();
    }

    void send() {
        Draft draft = job.draft();
        Target table = existing.target();
        if (!shape.added().isEmpty()) {
            draft.cost(Severity.ADDITIVE);
            draft.ddl(job.name(), Shape.add(table, shape.added()), Recovery.REPLAN, null);
        }
        if (!shape.removed().isEmpty()) {
            draft.cost(Severity.DESTRUCTIVE);
            require(new Property(Property.COLUMN_MAPPING, "name"), "none");
            String names =
                    SQL.identifiers(shape.removed().stream().map(Column::name).toList());
            draft.ddl(job.name(), table.alter() + " DROP COLUMNS " + names, Recovery.REPLAN, null);
        }
        if (!shape.retyped().isEmpty()) {
            draft.cost(Severity.ADDITIVE);
            if (shape.retyped().stream().anyMatch(column -> !column.sameType(shape.old(column)))) {
                require(new Property("delta.enableTypeWidening", "true"), "false");
            }
            shape.retyped()
                    .forEach(column ->
                            draft.ddl(job.name(), table.alterColumn(column.key()) + " TYPE " + column.sqlType()));
        }
    }

    private void require(Property feature, String off) {
        if (existing.inSlotOf(feature)
                .filter(found -> !found.show().equalsIgnoreCase(off))
                .isEmpty()) {
            job.draft()
                    .note(feature.key()
                            + " is turned on for sync_all_columns; very old Delta clients cannot read such a table");
            job.draft().ddl(job.name(), feature.add(existing.target()));
        }
    }

    private static String words(Shape shape) {
        List<String> parts = new ArrayList<>();
        shape.added().forEach(column -> parts.add(column.name() + " is new"));
        shape.removed().forEach(column -> parts.add(column.name() + " is gone"));
        shape.retyped().forEach(column -> parts.add(column.name() + " is now " + column.type()));
        return String.join(", ", parts);
    }

    private static boolean widens(Column from, Column to) {
        return from.sameType(to)
                ? to.type().startsWith("varchar")
                        && to.length().orElse(0L) >= from.length().orElse(Long.MAX_VALUE)
                : widens(from.shape(), to.shape());
    }

    private static boolean widens(String from, String to) {
        int size = INTEGERS.indexOf(from);
        Matcher decimal = DECIMAL.matcher(to);
        if (decimal.matches()) {
            Matcher old = DECIMAL.matcher(size < 0 ? from : from.equals("bigint") ? "decimal(20,0)" : "decimal(10,0)");
            return old.matches() && scale(decimal) >= scale(old) && digits(decimal) >= digits(old);
        }
        return switch (to) {
            case "double" -> from.equals("float") || (size >= 0 && !from.equals("bigint"));
            case "timestamp_ntz" -> from.equals("date");
            default -> size >= 0 && INTEGERS.indexOf(to) > size;
        };
    }

    private static int scale(Matcher decimal) {
        return Integer.parseInt(decimal.group(2));
    }

    /** Before the point. */
    private static int digits(Matcher decimal) {
        return Integer.parseInt(decimal.group(1)) - scale(decimal);
    }
}
