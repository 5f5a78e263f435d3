package dev.lockstep.clickhouse.catalog;

import static java.util.stream.Collectors.joining;

import dev.lockstep.clickhouse.sql.Code;
import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.events.Mark;
import dev.lockstep.events.RelationName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The entries that Lockstep keeps in a mark's detail on ClickHouse. */
public final class Details {
    /** The materialization, where the relation's kind does not tell it. */
    public static final String AS = "as";

    /** The settings, indexes and the like that the model declared, so that only those are ever removed. */
    public static final String DECLARED = "declared";

    /** Likewise, the grants. */
    public static final String GRANTS = "grants";

    /** The views whose history a table has received. A second backfill would double it. */
    public static final String FED = "fed";

    /** The last build that the views reading a table did not see arrive, where that is not the mark's own. */
    public static final String ORIGIN = "origin";

    /** Before a source's name: its origin when the view caught up. */
    public static final String FROM = "from.";

    /** The catch-up that put the relation in place. */
    public static final String RUN = "run";

    /** On a pending relation: the build before which nothing was there, so that giving up removes it. */
    public static final String FIRST = "first";

    /** Another model's catch-up filled it, and only its own model's last steps remain. */
    public static final String BUILT = "built";

    /** On a journal: the relations that its catch-up changes. */
    public static final String CONCERNS = "concerns";

    /** On a pending view: the build for which a rebuild of its target was approved. */
    public static final String APPROVED = "approved";

    /** On an incremental table: a hash of its query alone. */
    public static final String QUERY = "query";

    /** On a view with an explicit target: which of its model's branches it is, whatever its name. */
    public static final String BRANCH = "branch";

    /** After a merge: the signature and the build of the table that was copied. See {@link #copied}. */
    public static final String COPIED = "copied";

    /** The origin of contents that Lockstep did not make. */
    public static final String OUTSIDE = "outside";

    private Details() {}

    /** The mark of contents that have changed in a way that the views reading them have seen. */
    public static Mark renewed(Mark mark, Stored table, String build) {
        return Mark.newBuilder(with(mark, ORIGIN, origin(table)))
                .setBuild(build)
                .build();
    }

    public static Mark fed(Mark mark, Collection<RelationName> added, Collection<RelationName> removed) {
        List<RelationName> views = new ArrayList<>(relations(mark.getDetail().getOrDefault(FED, "")));
        views.removeAll(removed);
        views.addAll(added);
        return with(mark, FED, ofRelations(views));
    }

    /** Lets whoever finds the former table after the swap tell whether it has had an insert since it was copied. */
    public static Mark copying(Mark mark, Stored former, String signature) {
        return with(
                mark,
                COPIED,
                signature + "@" + former.mark().map(Mark::getBuild).orElse(""));
    }

    /** The signature that {@code former} had when it was copied, if that is where the table's rows came from. */
    public static Optional<String> copied(Stored table, Stored former) {
        String[] entry = table.detail(COPIED).split("@", 2);
        Mark mark = former.observed().getMark();
        return Optional.of(entry[0])
                .filter(signature ->
                        entry.length == 2 && mark != null && mark.getBuild().equals(entry[1]));
    }

    /** An empty value removes the entry. */
    public static Mark with(Mark mark, String key, String value) {
        Map<String, String> detail = new TreeMap<>(mark.getDetail());
        detail.put(key, value);
        detail.values().removeIf(String::isEmpty);
        return Mark.newBuilder(mark).setDetail(detail).build();
    }

    public static Mark pending(Mark mark) {
        return Mark.newBuilder(mark).setDone(false).build();
    }

    public static String origin(Stored table) {
        return Stream.of(
                        table.detail(ORIGIN),
                        table.detail(RUN),
                        table.mark().map(Mark::getBuild).orElse(""))
                .filter(origin -> !origin.isEmpty())
                .findFirst()
                .orElse(OUTSIDE);
    }

    public static String ofNames(Collection<String> names) {
        return names.stream()
                .distinct()
                .sorted()
                .map(name -> name.matches("\\w+") ? name : Sql.identifier(name))
                .collect(joining(" "));
    }

    public static List<String> names(String entry) {
        return Code.of(entry).tokens().stream().map(Sql::value).toList();
    }

    public static String ofRelations(Collection<RelationName> relations) {
        return relations.stream()
                .map(name -> ofNames(List.of(name.getSchemaName())) + "." + ofNames(List.of(name.getName())))
                .distinct()
                .sorted()
                .collect(joining(","));
    }

    public static List<RelationName> relations(String entry) {
        return Code.of(entry).split(",").stream()
                .flatMap(name -> name.relation(0, "").stream())
                .toList();
    }
}
