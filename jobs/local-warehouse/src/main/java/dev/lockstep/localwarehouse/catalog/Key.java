package dev.lockstep.localwarehouse.catalog;

import dev.lockstep.localwarehouse.sql.Name;
import dev.lockstep.localwarehouse.sql.Quote;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A primary, unique or foreign key. None is enforced. Its name is unique in its table's schema. */
public record Key(
        Name name,
        Kind kind,
        Name table,
        List<String> columns,
        boolean rely,
        @Nullable Parent parent) {
    public enum Kind {
        PRIMARY_KEY,
        UNIQUE,
        FOREIGN_KEY;

        public String sql() {
            return name().replace('_', ' ');
        }
    }

    /** What a foreign key refers to, with the columns in the foreign key's order. */
    public record Parent(Name table, Name key, List<String> columns) {}

    /** A key as a statement declares it. Without parent columns, a foreign key refers to the primary key. */
    public record Declared(
            @Nullable String name,
            Kind kind,
            List<String> columns,
            boolean rely,
            @Nullable Name parent,
            List<String> parentColumns) {}

    /** Without RELY, which only SHOW CREATE TABLE tells. */
    public String definition() {
        String own = kind.sql() + " (" + Quote.names(columns) + ")";
        return parent == null
                ? own
                : own + " REFERENCES " + parent.table().quoted() + " (" + Quote.names(parent.columns()) + ")";
    }
}
