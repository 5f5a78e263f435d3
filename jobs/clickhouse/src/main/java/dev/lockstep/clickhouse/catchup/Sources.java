package dev.lockstep.clickhouse.catchup;

import static java.util.stream.Collectors.joining;

import dev.lockstep.clickhouse.catalog.Question;
import dev.lockstep.clickhouse.catalog.Question.Traffic;
import dev.lockstep.clickhouse.catalog.Release;
import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.clickhouse.catchup.CatchUp.Cut;
import dev.lockstep.clickhouse.plan.Draft;
import dev.lockstep.clickhouse.plan.Subject;
import dev.lockstep.clickhouse.sql.Engine;
import dev.lockstep.clickhouse.sql.Select;
import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.core.model.Names;
import dev.lockstep.events.RelationName;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Chooses, for each source, the least invasive way to tell its history from its live rows. */
final class Sources {
    private static final String TRIED = "quiet ";

    private final Subject subject;
    private final Draft draft;

    Sources(Subject subject) {
        this.subject = subject;
        this.draft = subject.draft();
    }

    record Writes(String signature, Traffic traffic) {}

    static Optional<Writes> writes(Draft draft, RelationName table, boolean suspected) {
        Map<String, String> arguments = suspected ? Map.of(Question.SUSPECTED, "true") : Map.of();
        return draft.catalog().ask(Question.WRITES.about(Sql.relation(table), arguments)).getRows().stream()
                .findFirst()
                .map(row -> new Writes(row.get(0), Traffic.valueOf(row.get(1))));
    }

    /** Lets a later plan of this task see whether a writer has come since. */
    static String milestone(List<Cut> cuts) {
        return TRIED
                + cuts.stream().filter(cut -> !cut.live()).map(Sources::entry).collect(joining());
    }

    private static String entry(Cut cut) {
        return "[" + Names.of(cut.source()) + "=" + cut.signature() + "]";
    }

    /** {@code feeds} are those that read the source. */
    Cut cut(RelationName source, List<Feed> feeds) {
        draft.reads(source);
        Optional<Stored> table = draft.stored(source);
        List<String> earlier = subject.task().milestones().stream()
                .filter(name -> name.startsWith(TRIED) && name.contains("[" + Names.of(source) + "="))
                .toList();
        Optional<Writes> writes = table.flatMap(found -> writes(draft, source, !earlier.isEmpty()));
        if (table.isEmpty() || writes.isEmpty()) {
            if (!subject.task().provisional()) {
                throw subject.spec()
                        .invalid("its source " + Names.of(source)
                                + " cannot be read, or system.parts and system.processes cannot");
            }
            return new Cut(source, "unknown");
        }
        Cut quiet = new Cut(source, writes.get().signature());
        Traffic traffic = writes.get().traffic();
        boolean came = earlier.stream().anyMatch(name -> !name.contains(entry(quiet)));
        Optional<String> obstacle = came || traffic != Traffic.QUIET ? obstacle(table.get(), feeds) : Optional.empty();
        if (!came && (traffic == Traffic.QUIET || (obstacle.isPresent() && traffic != Traffic.RUNNING))) {
            draft.note("catch-up: " + Names.of(source) + " has no live writer, which is checked again afterwards");
            return quiet;
        }
        if (obstacle.isPresent()) {
            draft.block(
                    "%s is being written to and %s, so no catch-up is exact. Pause its writers and deploy again, set catchup: false, or make the view refreshable%s"
                            .formatted(Names.of(source), obstacle.get(), throughItsFeeder(source)));
        } else if (table.get().engine().replicated()) {
            draft.hold(
                    Names.of(source)
                            + " is replicated and being written to. Lockstep cannot wait for inserts on other replicas, so rows may be missed; pause the writers, or approve");
        } else if (traffic == Traffic.UNSEEN) {
            draft.hold(
                    Names.of(source)
                            + " is fed by a queue or a buffer, whose inserts cannot be waited for, so rows may be missed; pause it, or approve");
        }
        draft.note(
                "catch-up: " + Names.of(source)
                        + " is being written to, so it gets a hidden column that tells old rows from new, until the view has caught up");
        return new Cut(source, "");
    }

    private String throughItsFeeder(RelationName source) {
        if (draft.writers(source).isEmpty()) {
            return "";
        }
        return subject.hasPreHooks()
                ? ". Its pre-hook keeps it out of the catch-up of the model that feeds its source; without it, a --full-refresh of both is exact"
                : ", or deploy it with the model that feeds its source and --full-refresh";
    }

    private Optional<String> obstacle(Stored source, List<Feed> feeds) {
        if (subject.release().before(Release.TESTED)) {
            // It rests on a view's table filter holding for inserted blocks, and would double rows in silence if not.
            return Optional.of("a catch-up under live inserts needs ClickHouse %s or later, where the server is %s"
                    .formatted(Release.TESTED, subject.release()));
        }
        Engine engine = source.engine();
        if (!engine.hasParts() || engine.folds()) {
            return Optional.of("its engine, " + engine.family()
                    + (engine.folds() ? ", folds old rows into new ones" : ", takes no extra column"));
        }
        return feeds.stream()
                        .anyMatch(feed ->
                                new Select(feed.query(), feed.view().getSchemaName()).mentions(source.name()) > 1)
                ? Optional.of("the query reads it twice")
                : Optional.empty();
    }
}
