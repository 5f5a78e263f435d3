package dev.lockstep.clickhouse.catchup;

import static java.util.stream.Collectors.joining;

import dev.lockstep.clickhouse.catalog.Action;
import dev.lockstep.clickhouse.catalog.Staging;
import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.clickhouse.plan.Draft;
import dev.lockstep.clickhouse.sql.Engine;
import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.core.model.Marks;
import dev.lockstep.events.Lane;
import dev.lockstep.events.Mark;
import dev.lockstep.events.RelationName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A table that gets staged rows.
 *
 * @param key where the row that comes last wins, the key within which it does; otherwise nothing
 * @param retired views that go
 * @param marks the comments that say that all is done, of which the last is the one that counts
 */
public record Target(
        RelationName name,
        boolean replaced,
        Landing landing,
        String key,
        List<RelationName> retired,
        List<Feed> feeds,
        List<Comment> marks) {

    public record Comment(RelationName relation, String text) {
        String sql() {
            return Draft.commenting(relation, text);
        }
    }

    /** How rows are added to the table. */
    public enum Landing {
        MOVE,
        /** It has no partitions. */
        INSERT,
        /** It keeps no rows, and the views that read it are fed from the stage. */
        NONE
    }

    /** {@code parts} gives the table's keys by name. */
    public static Target of(
            RelationName name,
            boolean replaced,
            Engine engine,
            UnaryOperator<String> parts,
            List<RelationName> retired,
            List<Feed> feeds,
            List<Comment> marks) {
        String key = Stream.of(parts.apply("partition_by"), parts.apply("order_by"))
                .filter(part -> engine.lastWins() && !part.isEmpty())
                .collect(joining(", "));
        Landing landing =
                engine.hasParts() ? Landing.MOVE : engine.family().equals("Null") ? Landing.NONE : Landing.INSERT;
        return new Target(name, replaced, landing, key, retired, feeds, marks);
    }

    /** A table that keeps its rows and gets more. */
    public static Target adding(Stored table, List<Feed> feeds, List<Comment> marks) {
        return of(table.name(), false, table.engine(), table::attribute, List.of(), feeds, marks);
    }

    /** Whether the view is among those that write to it, or those that go. */
    boolean has(RelationName view) {
        return retired.contains(view)
                || feeds.stream().anyMatch(feed -> feed.view().equals(view));
    }

    Target with(Feed feed) {
        return new Target(
                name,
                replaced,
                landing,
                key,
                retired,
                Stream.concat(feeds.stream(), Stream.of(feed)).toList(),
                marks);
    }

    /** Whether it has no stage, and only gets the rows that its views miss while a table above it is swapped. */
    boolean bystander() {
        return !replaced
                && marks.isEmpty()
                && !feeds.isEmpty()
                && feeds.stream().noneMatch(Feed::fills);
    }

    /** The statements that fill a table like this one, and mark it once all rows are in. */
    void fillLike(Draft draft, RelationName staging, List<String> queries, String comment, boolean optional) {
        boolean aside = landing != Landing.MOVE && !(replaced && Staging.STAGE.matches(staging));
        List<String> sql = new ArrayList<>();
        sql.add("CREATE OR REPLACE TABLE %s AS %s%s COMMENT 'unfilled'"
                .formatted(
                        Sql.relation(staging),
                        Sql.relation(name),
                        aside ? " ENGINE = MergeTree ORDER BY tuple()" : ""));
        sql.addAll(inserts(staging, queries));
        sql.add(Draft.commenting(staging, comment));
        fill(draft, staging, sql, optional);
    }

    /** The argument for a step that a refresh of a view that stays could undo. */
    Map<String, String> refreshed(Draft draft) {
        Map<String, String> arguments = new TreeMap<>();
        draft.refresher(name)
                .filter(view -> !retired.contains(view))
                .ifPresent(view -> arguments.put(Action.REFRESHER, Sql.relation(view)));
        return arguments;
    }

    List<String> inserts(RelationName staging, List<String> queries) {
        return queries.stream().map(query -> inserting(staging, query)).toList();
    }

    static String inserting(RelationName staging, String query) {
        return "INSERT INTO " + Sql.relation(staging) + " SELECT * FROM (" + query + ")";
    }

    void fill(Draft draft, RelationName staging, List<String> sql, boolean optional) {
        Map<String, String> arguments = new TreeMap<>();
        if (sql.size() > 1) {
            arguments.put(Action.TABLE, Sql.relation(staging));
            arguments.put(Action.ALL_COLUMNS, feeds.isEmpty() ? "true" : "");
        }
        if (optional) {
            arguments.put(Action.OPTIONAL, "true");
        }
        if (!key.isEmpty() && !feeds.isEmpty()) {
            // One thread reads a source's parts oldest first, so later rows win as they would have live.
            arguments.put(Action.SET + "max_threads", "1");
        }
        draft.step(Lane.DATA, arguments.isEmpty() ? Action.SCRIPT : Action.FILL, name, sql, arguments);
    }

    /** The comment of staged rows that are all there. */
    static String filled(RelationName staging, String run) {
        return Marks.format(new Mark(staging, staging, "", "", run, "", true, Map.of()));
    }
}
