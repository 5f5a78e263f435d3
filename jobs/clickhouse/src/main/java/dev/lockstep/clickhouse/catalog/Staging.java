package dev.lockstep.clickhouse.catalog;

import dev.lockstep.core.model.Names;
import dev.lockstep.events.RelationName;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The relations that exist only while a table is being worked on. Their names say whose they are, because a swap moves
 * comments along with the rows.
 */
public enum Staging {
    /** The table's next contents, or rows to add to it. After a swap, its former contents. */
    STAGE,
    /** An incremental model's new rows. */
    BATCH,
    /** The rows that reached a source while its history was being read. */
    GAP,
    /** Of those, the ones that the views reading a rebuilt table did not see. */
    MISSED,
    /** A view that holds what a catch-up has set out to do. */
    JOURNAL,
    /** A view made only to learn whether the server accepts it. */
    TRIAL,
    /** The live rows that a table receives during a catch-up. */
    ECHO,
    /** The view that fills the echo. */
    TAP,
    /** A view that lists the views whose history a table without a mark has received. It outlasts the work. */
    RECEIPT,
    /** A table's former contents, with rows that its present ones lack. It stays until someone drops it. */
    KEPT;

    public static final String INFIX = "__lockstep_";
    public static final String HALF_BUILT = "_tmp_replace_";
    private static final Pattern NAME = Pattern.compile(
            "(.+)" + INFIX + "(stage|batch|gap|missed|journal|trial|echo|tap|receipt|kept)_[0-9a-f]{8}",
            Pattern.DOTALL);
    private static final String EPOCH = "_lockstep_epoch_";

    /** {@code id} is eight hex digits: the owner's claim, or the catch-up's id for what outlives an owner. */
    public RelationName of(RelationName table, String id) {
        return Names.beside(table, prefix(table) + id);
    }

    public boolean matches(RelationName name) {
        return owner(name)
                .filter(table -> name.getName().startsWith(prefix(table)))
                .isPresent();
    }

    public static Optional<RelationName> owner(RelationName name) {
        Matcher parts = NAME.matcher(name.getName());
        return parts.matches() ? Optional.of(Names.beside(name, parts.group(1))) : Optional.empty();
    }

    /** Whether the server made this name for a table that it is filling. After a crash it stays for good. */
    public static boolean isHalfBuilt(RelationName name) {
        return name.getName().startsWith(HALF_BUILT);
    }

    public static String whyKept(RelationName kept) {
        return "someone inserted into the table in the moment of a swap. Those rows are in the former table, which is kept as "
                + Names.of(kept) + "; copy them over, then drop it";
    }

    /** The column that a catch-up adds to a live source for a while. */
    public static String epochColumn(String run) {
        return EPOCH + run;
    }

    static boolean isEpochColumn(String name) {
        return name.startsWith(EPOCH);
    }

    private String prefix(RelationName table) {
        return table.getName() + INFIX + name().toLowerCase(Locale.ROOT) + "_";
    }
}
