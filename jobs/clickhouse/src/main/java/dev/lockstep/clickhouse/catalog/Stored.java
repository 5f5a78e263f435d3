package dev.lockstep.clickhouse.catalog;

import dev.lockstep.clickhouse.sql.Code;
import dev.lockstep.clickhouse.sql.Engine;
import dev.lockstep.clickhouse.sql.Select;
import dev.lockstep.core.model.Marks;
import dev.lockstep.core.model.Names;
import dev.lockstep.events.Mark;
import dev.lockstep.events.ObservedColumn;
import dev.lockstep.events.ObservedRelation;
import dev.lockstep.events.RelationName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Reads an observation. {@link Definitions} writes it. */
public record Stored(ObservedRelation observed) {
    public static final String TABLE = "table";
    public static final String VIEW = "view";
    public static final String MATERIALIZED_VIEW = "materialized_view";
    public static final String DICTIONARY = "dictionary";

    /** On a table: the view whose refreshes replace its rows. It spares a look at all the views around the table. */
    public static final String REFRESHED_BY = "refreshed_by";

    /** With one more attribute, unless its value is empty. */
    public Stored with(String key, String value) {
        if (value.isEmpty()) {
            return this;
        }
        Map<String, String> attributes = new TreeMap<>(observed.getAttributes());
        attributes.put(key, value);
        return new Stored(
                ObservedRelation.newBuilder(observed).setAttributes(attributes).build());
    }

    public RelationName name() {
        return observed.getName();
    }

    public String kind() {
        return observed.getKind();
    }

    public boolean is(String kind) {
        return kind().equals(kind);
    }

    public Optional<Mark> mark() {
        return Marks.own(observed);
    }

    /** An entry of the mark's detail, or nothing. */
    public String detail(String key) {
        return mark().map(mark -> mark.getDetail().getOrDefault(key, "")).orElse("");
    }

    /** The model that a view belongs to, as far as its comment tells. */
    public RelationName owner() {
        Mark mark = observed.getMark();
        return mark == null ? name() : mark.getModel();
    }

    /** The name under which its target records a view's backfill. */
    public RelationName identity() {
        Mark mark = observed.getMark();
        return Details.relations(mark == null ? "" : mark.getDetail().getOrDefault(Details.BRANCH, "")).stream()
                .findFirst()
                .orElse(name());
    }

    public boolean pending() {
        return mark().filter(mark -> !mark.getDone()).isPresent();
    }

    /** Empty when the definition has no such part. */
    public String attribute(String key) {
        return observed.getAttributes().getOrDefault(key, "");
    }

    public List<ObservedColumn> columns() {
        return observed.getColumns();
    }

    public Optional<ObservedColumn> column(String name) {
        return columns().stream()
                .filter(column -> column.getName().equals(name))
                .findFirst();
    }

    /** The comment without the mark. */
    public String description() {
        return attribute("comment");
    }

    public Engine engine() {
        return Engine.of(attribute("engine"));
    }

    public String query() {
        return attribute("query");
    }

    /** What follows REFRESH, without APPEND. */
    public String schedule() {
        return attribute("refresh");
    }

    public boolean appends() {
        return observed.getAttributes().containsKey("append");
    }

    /** True for a view that replaces its target's rows on a schedule. */
    public boolean replaces() {
        return !schedule().isEmpty() && !appends();
    }

    public Optional<RelationName> target() {
        return Code.of(attribute("target")).relation(0, name().getSchemaName());
    }

    /** The table whose inserts fire this view. */
    public Optional<RelationName> source() {
        return is(MATERIALIZED_VIEW) && schedule().isEmpty()
                ? new Select(query(), name().getSchemaName()).driver().table()
                : Optional.empty();
    }

    /** True for a view over a UNION, of which only the first branch fires. */
    public boolean firesPartly() {
        return source().isPresent()
                && new Select(query(), name().getSchemaName()).driver().union();
    }

    @Override
    public String toString() {
        return Names.of(name());
    }
}
