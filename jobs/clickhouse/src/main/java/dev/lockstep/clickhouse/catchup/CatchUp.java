package dev.lockstep.clickhouse.catchup;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lockstep.clickhouse.catalog.Action;
import dev.lockstep.clickhouse.catalog.Details;
import dev.lockstep.clickhouse.catalog.Staging;
import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.clickhouse.plan.Draft;
import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.model.Marks;
import dev.lockstep.core.model.Names;
import dev.lockstep.events.Lane;
import dev.lockstep.events.Mark;
import dev.lockstep.events.RelationName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * What remains to do once staged rows are ready. The journal holds it, so that any later plan can finish the work
 * whatever has become of the log and of the models.
 *
 * @param run eight hex digits that name this work in marks and in the sources' column
 * @param targets each after those that feed it
 * @param copied where the first stage holds a copy of its table's rows, the signature that the table must keep until the swap
 * @param ownSettings by name, those of the targets whose models have other settings
 */
record CatchUp(
        String run,
        List<Cut> cuts,
        List<Target> targets,
        Map<String, String> settings,
        String copied,
        @JsonSetter(nulls = Nulls.AS_EMPTY) Map<String, Map<String, String>> ownSettings) {
    private static final String WORK = "work";
    private static final ObjectMapper JSON = new ObjectMapper().addMixIn(RelationName.class, Fields.class);

    @JsonAutoDetect(
            fieldVisibility = JsonAutoDetect.Visibility.ANY,
            getterVisibility = JsonAutoDetect.Visibility.NONE,
            isGetterVisibility = JsonAutoDetect.Visibility.NONE)
    private interface Fields {}

    /**
     * How a source's history is told from its live rows.
     *
     * @param signature that of a source with no writer, which is checked afterwards. Without one, each row gets an
     *     epoch: 0 is history, 1 came while the history was read, and the views take 2. See {@link #relayed} for
     *     a fourth
     */
    record Cut(RelationName source, String signature) {
        boolean live() {
            return signature.isEmpty();
        }
    }

    List<RelationName> liveSources() {
        return cuts.stream().filter(Cut::live).map(Cut::source).toList();
    }

    /** Whether it changes a source, or more than one table. */
    boolean wide() {
        return targets.size() > 1 || !liveSources().isEmpty();
    }

    /**
     * The targets whose readers must get exactly the rows that they miss during the swap. If there are any, epoch 1 still
     * flows through the old views, no view takes 2, and the new ones take 3.
     */
    Set<RelationName> relayed() {
        Set<RelationName> relayed = new HashSet<>();
        for (int at = liveSources().isEmpty() ? -1 : targets.size() - 1; at >= 0; at--) {
            Target target = targets.get(at);
            for (Feed feed : target.feeds()) {
                RelationName source = feed.source();
                if (source != null && (!feed.fills() || relayed.contains(target.name()))) {
                    relayed.add(source);
                }
            }
        }
        relayed.retainAll(targets.stream().map(Target::name).toList());
        return relayed;
    }

    /** Plans steps that run the queries of a target's views. */
    void forTarget(Draft draft, Target target, Runnable planning) {
        draft.using(ownSettings.getOrDefault(Names.of(target.name()), settings), planning);
    }

    /** The checks for a target's swap. */
    Map<String, String> guards(Draft draft, Target target) {
        Map<String, String> checks = target.refreshed(draft);
        if (!copied.isEmpty()) {
            checks.put(Action.QUIET_BEFORE + Sql.relation(target.name()), copied);
        }
        return checks;
    }

    /** The check for dropping what the swap has left under the stage's name. */
    Map<String, String> beforeDropping(RelationName stage) {
        boolean first = Staging.owner(stage).equals(Optional.of(targets.get(0).name()));
        return copied.isEmpty() || !first ? Map.of() : Map.of(Action.UNCHANGED + Sql.relation(stage), copied);
    }

    /** How many views it creates. */
    long creates() {
        return targets.stream()
                .flatMap(target -> target.feeds().stream())
                .filter(Feed::created)
                .count();
    }

    boolean gated(Feed feed) {
        return feed.fills() && liveSources().contains(feed.source());
    }

    /** The query on the rows of some epochs alone. The filter is a setting, so the user's SQL stays as it is. */
    String gate(Feed feed, String query, String epochs) {
        return gate(Objects.requireNonNull(feed.source()), query, epochs);
    }

    String gate(RelationName source, String query, String epochs) {
        return "SELECT * FROM (%s) SETTINGS additional_table_filters = {%s: %s}"
                .formatted(query, Sql.literal(Names.of(source)), Sql.literal(Staging.epochColumn(run) + " " + epochs));
    }

    /** Leaves the sources as they were found. After an interruption, the column may be missing or half written. */
    void release(Draft draft, boolean interrupted) {
        String column = Staging.epochColumn(run);
        for (RelationName source : liveSources()) {
            if (interrupted) {
                if (!hasColumn(draft, source)) {
                    continue;
                }
                draft.ddl(
                        source,
                        "KILL MUTATION WHERE %s AND position(command, %s) > 0"
                                .formatted(Sql.about(source, "table"), Sql.literal("MATERIALIZE COLUMN " + column)));
            }
            alterSource(draft, Lane.DDL, source, "DROP COLUMN IF EXISTS %s");
        }
    }

    boolean hasColumn(Draft draft, RelationName source) {
        return draft.stored(source)
                .filter(table -> !table.attribute(Staging.epochColumn(run)).isEmpty())
                .isPresent();
    }

    void alterSource(Draft draft, Lane lane, RelationName source, String command) {
        String sql = "ALTER TABLE " + Sql.relation(source) + " " + command.formatted(Staging.epochColumn(run));
        draft.step(lane, Action.SCRIPT, source, List.of(sql), Map.of());
    }

    /** Waits for the inserts into these tables that have begun. */
    static void drain(Draft draft, List<RelationName> tables) {
        if (!tables.isEmpty()) {
            draft.check(
                    Action.DRAIN,
                    tables.get(0),
                    "SELECT query_id FROM system.processes WHERE query_kind = 'Insert' -- until these have ended",
                    Map.of(Action.TABLE, Details.ofRelations(tables)));
        }
    }

    /** The journal's comment. {@code begun} means that there is no way back. */
    String journal(RelationName name, boolean begun) {
        List<RelationName> concerns = new ArrayList<>(liveSources());
        for (Target target : targets) {
            concerns.add(target.name());
            target.feeds().forEach(feed -> concerns.add(feed.view()));
        }
        try {
            // With one letter escaped, a secret's placeholder is stored as it is and not filled in.
            String work = JSON.writeValueAsString(this).replace("lockstep_secret", "lockstep_\\u0073ecret");
            Map<String, String> detail = Map.of(Details.CONCERNS, Details.ofRelations(concerns), WORK, work);
            return Marks.format(new Mark(name, name, "", "", run, "", begun, detail));
        } catch (JsonProcessingException e) {
            throw new IllegalStateException(e);
        }
    }

    static CatchUp of(Stored journal) {
        try {
            return JSON.readValue(
                    journal.observed().getMark() == null
                            ? ""
                            : journal.observed().getMark().getDetail().getOrDefault(WORK, ""),
                    CatchUp.class);
        } catch (JsonProcessingException e) {
            throw new BadInput(
                    "the comment of " + journal + " has been edited; drop it, and deploy with --full-refresh", e);
        }
    }
}
