package dev.lockstep.clickhouse.plan;

import static java.util.stream.Collectors.joining;

import dev.lockstep.clickhouse.catalog.Action;
import dev.lockstep.clickhouse.catalog.Staging;
import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.core.warehouse.Catalog;
import dev.lockstep.events.Change;
import dev.lockstep.events.Lane;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Plan;
import dev.lockstep.events.Recovery;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.Severity;
import dev.lockstep.events.Step;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A plan in the making, and what it may know. Unless a step says otherwise, its recovery is to plan again. */
public final class Draft {
    private final Catalog catalog;
    private final RelationName own;
    private final String claim;
    private Map<String, String> settings;
    private final List<Step> steps = new ArrayList<>();
    private final List<Change> changes = new ArrayList<>();
    private final Set<String> notes = new LinkedHashSet<>();
    private final Set<RelationName> alters = new LinkedHashSet<>();
    private final Set<RelationName> reads = new LinkedHashSet<>();
    private List<RelationName> companions = List.of();
    private Severity severity = Severity.METADATA;
    private @Nullable String hold;
    private boolean blocked;

    public Draft(Catalog catalog, RelationName own, String claim, Map<String, String> settings) {
        this.catalog = catalog;
        this.own = own;
        this.claim = claim;
        this.settings = settings;
    }

    public Catalog catalog() {
        return catalog;
    }

    public Map<String, String> settings() {
        return settings;
    }

    /** The steps from here on are those of another model, with its settings. */
    public void use(Map<String, String> other) {
        settings = other;
    }

    /** Likewise, for the steps of {@code planning} alone. */
    public void using(Map<String, String> other, Runnable planning) {
        Map<String, String> before = settings;
        settings = other;
        planning.run();
        settings = before;
    }

    public RelationName staging(Staging role, RelationName table) {
        return role.of(table, claim);
    }

    public Optional<Stored> stored(RelationName name) {
        return catalog.relation(name).map(Stored::new);
    }

    public List<Stored> linked(RelationName name) {
        return catalog.linkedTo(name).stream().map(Stored::new).toList();
    }

    /** The views that write to the table. */
    public List<Stored> writers(RelationName table) {
        return attached(table, Stored::target);
    }

    /** The views that an insert into the table fires. */
    public List<Stored> readers(RelationName table) {
        return attached(table, Stored::source);
    }

    /** The view that replaces the table's rows on a schedule. */
    public Optional<RelationName> refresher(RelationName table) {
        return writers(table).stream()
                .filter(Stored::replaces)
                .map(Stored::name)
                .findFirst();
    }

    private List<Stored> attached(RelationName table, Function<Stored, Optional<RelationName>> end) {
        return linked(table).stream()
                .filter(view ->
                        Staging.owner(view.name()).isEmpty() && end.apply(view).equals(Optional.of(table)))
                .toList();
    }

    public void ddl(RelationName relation, String... statements) {
        script(relation, List.of(statements), Map.of());
    }

    public void script(RelationName relation, List<String> statements, Map<String, String> checks) {
        step(Lane.DDL, Action.SCRIPT, relation, statements, checks);
    }

    public void step(Lane lane, Action action, RelationName relation, List<String> sql, Map<String, String> arguments) {
        Map<String, String> all = new TreeMap<>(settings);
        all.putAll(arguments);
        boolean plain = action == Action.SCRIPT && sql.size() == 1 && arguments.isEmpty();
        RelationName table = Staging.owner(relation).orElse(relation);
        steps.add(new Step(
                String.join(";\n", sql), table, lane, Recovery.REPLAN, true, plain ? "" : action.label(), all, null));
        alters.add(table);
    }

    /** A step that only reads or waits. */
    public void check(Action action, RelationName relation, String sql, Map<String, String> arguments) {
        Map<String, String> all = new TreeMap<>(settings);
        all.putAll(arguments);
        steps.add(new Step(sql, relation, Lane.DATA, Recovery.REPEAT, false, action.label(), all, null));
    }

    /** Names the last step, so that later plans of this task can tell that it is done. */
    public void milestone(String name) {
        int last = steps.size() - 1;
        steps.set(last, Step.newBuilder(steps.get(last)).setMilestone(name).build());
    }

    /** Changes a table, waiting out a refresh that would undo it. */
    public void alter(RelationName table, List<String> commands, Optional<RelationName> refresher) {
        String sql = "ALTER TABLE " + Sql.relation(table) + " " + String.join(", ", commands);
        script(
                table,
                List.of(sql),
                refresher
                        .map(view -> Map.of(Action.REFRESHER, Sql.relation(view)))
                        .orElse(Map.of()));
    }

    public void rename(RelationName from, RelationName to) {
        ddl(from, "RENAME TABLE " + Sql.relation(from) + " TO " + Sql.relation(to));
    }

    public void drop(Stored relation) {
        ddl(relation.name(), dropping(relation.name(), relation.kind()));
    }

    /** The size limit on DROP guards against slips, and would leave each large table's old contents behind. */
    public static String dropping(RelationName name, String kind) {
        return switch (kind) {
            case Stored.DICTIONARY -> "DROP DICTIONARY IF EXISTS " + Sql.relation(name);
            case Stored.TABLE ->
                "DROP TABLE IF EXISTS " + Sql.relation(name)
                        + (Staging.owner(name).isPresent() || Staging.isHalfBuilt(name)
                                ? " SETTINGS max_table_size_to_drop = 0"
                                : "");
            default -> "DROP VIEW IF EXISTS " + Sql.relation(name);
        };
    }

    public static String commenting(RelationName name, String comment) {
        return "ALTER TABLE " + Sql.relation(name) + " MODIFY COMMENT " + Sql.literal(comment);
    }

    /** Puts the stage in the table's place. It fails once a later owner has dropped or renamed the stage. */
    public String swapping(RelationName table, boolean exists) {
        return (exists ? "EXCHANGE TABLES %s AND %s" : "RENAME TABLE %s TO %s")
                .formatted(Sql.relation(staging(Staging.STAGE, table)), Sql.relation(table));
    }

    public void change(String kind, String subject, @Nullable String before, @Nullable String after) {
        changes.add(new Change(kind, subject, before, after));
    }

    public void change(Change change) {
        changes.add(change);
    }

    public void alters(RelationName name) {
        alters.add(name);
    }

    public void note(String note) {
        notes.add(note);
    }

    public void costs(Severity cost) {
        severity = cost.compareTo(severity) > 0 ? cost : severity;
    }

    public void companions(List<RelationName> names) {
        companions = names.stream().filter(name -> !name.equals(own)).toList();
    }

    public void reads(RelationName name) {
        reads.add(name);
    }

    /** The steps wait for approval. */
    public void hold(String why) {
        if (!blocked) {
            hold = hold == null ? why : hold + "; " + why;
        }
        costs(Severity.DESTRUCTIVE);
    }

    /** There are no steps that approval could release. */
    public void block(String why) {
        hold = why;
        blocked = true;
    }

    public boolean hasSteps() {
        return !steps.isEmpty();
    }

    public boolean writes() {
        return steps.stream().anyMatch(Step::getWrites);
    }

    /** The changes in words. */
    public String summary() {
        return changes.stream()
                .map(change -> (change.getKind() + " " + change.getSubject()).strip()
                        + (change.getBefore() == null ? " added" : change.getAfter() == null ? " removed" : " changed"))
                .distinct()
                .collect(joining(", "));
    }

    public Plan plan(Outcome outcome, String reason, String build) {
        alters.remove(own);
        companions.forEach(alters::remove);
        reads.removeAll(alters);
        return new Plan(
                outcome,
                reason,
                severity,
                List.copyOf(changes),
                blocked ? List.of() : List.copyOf(steps),
                build,
                companions,
                List.copyOf(alters),
                List.copyOf(reads),
                hold,
                List.copyOf(notes),
                false);
    }
}
