package dev.lockstep.localwarehouse.catalog;

import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A column's name keeps its case, and is matched without it. */
public record Column(
        String name,
        DataType type,
        boolean nullable,
        @Nullable String comment) {
    public static Column of(String name, DataType type) {
        return new Column(name, type, true, null);
    }

    /** The columns that a query gives a table or view: all nullable, at any depth. */
    public static List<Column> of(StructType query) {
        return Arrays.stream(query.asNullable().fields())
                .map(field -> of(field.name(), field.dataType()))
                .toList();
    }

    public boolean is(String other) {
        return name.equalsIgnoreCase(other);
    }

    public Column withName(String other) {
        return new Column(other, type, nullable, comment);
    }

    public Column withType(DataType other) {
        return new Column(name, other, nullable, comment);
    }

    public Column withNullable(boolean other) {
        return new Column(name, type, other, comment);
    }

    public Column withComment(@Nullable String other) {
        return new Column(name, type, nullable, other);
    }

    /** Delta takes such a name only with column mapping. */
    public boolean needsMapping() {
        return name.chars().anyMatch(c -> " ,;{}()\n\t=".indexOf(c) >= 0);
    }
}
