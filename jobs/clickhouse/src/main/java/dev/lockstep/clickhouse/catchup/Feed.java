package dev.lockstep.clickhouse.catchup;

import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.events.RelationName;
import org.jspecify.annotations.Nullable;

/**
 * A view that writes to a target.
 *
 * @param source null for a refreshable view
 * @param refresh its REFRESH clause, or nothing
 * @param deployed the query of a view that stays; nothing for one that is created, with {@code comment}
 * @param fills whether the target gets what the query gives now
 */
public record Feed(
        RelationName view,
        String query,
        @Nullable RelationName source,
        String refresh,
        String deployed,
        String comment,
        boolean fills) {

    /** A view that stays as it is. */
    public static Feed kept(Stored view, boolean fills) {
        return new Feed(
                view.name(), view.query(), view.source().orElse(null), view.schedule(), view.query(), "", fills);
    }

    public Feed running(String other) {
        return new Feed(view, other, source, refresh, deployed, comment, fills);
    }

    public boolean created() {
        return deployed.isEmpty();
    }

    /** What follows CREATE. An {@code empty} refreshable view waits for its first tick. */
    public String definition(RelationName name, RelationName target, String select, boolean empty) {
        return "MATERIALIZED VIEW %s %sTO %s%s COMMENT %s AS\n%s"
                .formatted(
                        Sql.relation(name),
                        refresh.isEmpty() ? "" : refresh + " ",
                        Sql.relation(target),
                        empty && !refresh.isEmpty() ? " EMPTY" : "",
                        Sql.literal(comment),
                        select);
    }

    String modify(String select) {
        return "ALTER TABLE " + Sql.relation(view) + " MODIFY QUERY\n" + select;
    }
}
