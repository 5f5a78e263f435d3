package dev.lockstep.databricks.plan;

import dev.lockstep.core.model.Hashes;
import dev.lockstep.core.warehouse.Catalog;
import dev.lockstep.core.warehouse.Task;
import dev.lockstep.databricks.catalog.Existing;
import dev.lockstep.databricks.catalog.Memory;
import dev.lockstep.databricks.catalog.Memory.Contents;
import dev.lockstep.databricks.catalog.Memory.State;
import dev.lockstep.databricks.catalog.Ownership;
import dev.lockstep.databricks.catalog.Staging;
import dev.lockstep.databricks.declared.Declared;
import dev.lockstep.databricks.declared.Increment;
import dev.lockstep.databricks.sql.Column;
import dev.lockstep.databricks.traits.Target;
import dev.lockstep.events.Command;
import dev.lockstep.events.Lane;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Plan;
import dev.lockstep.events.Recovery;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.Step;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The planning of one model: what is known about it, and the draft that every part adds to. */
record Job(Task task, Catalog catalog, Declared declared, Optional<Existing> existing, Draft draft) {
    /** The milestone of the statement that gives readers the new rows. */
    static final String PUBLISHED = "published";

    /** The milestone of turning a finished mark into one that says rows are being written. */
    static final String OPENED = "opened";

    private static final String OPTIMIZED = "optimized";

    Job(Task task, Catalog catalog) {
        this(
                task,
                catalog,
                Declared.of(task.model()),
                catalog.relation(task.model().getRelation()).map(Existing::of),
                new Draft(task.model().getRelation(), task.project()));
        memory().ifPresent(draft::marked);
    }

    RelationName name() {
        return task.model().getRelation();
    }

    RelationName stage() {
        return Staging.name(name(), task.claim());
    }

    Optional<Memory> memory() {
        return existing.flatMap(Existing::memory);
    }

    boolean runs() {
        return task.options().getCommand() == Command.RUN;
    }

    boolean done(String milestone) {
        return task.milestones().contains(milestone);
    }

    /** Whether someone has asked by name for the relation to be made afresh. */
    boolean fullRefresh() {
        return task.options().getFullRefresh()
                && declared.increment().flatMap(Increment::fullRefresh).orElse(true);
    }

    /** Holds a change that gives something up, unless a full refresh has asked for it. */
    void holdUnlessRefreshing(String why) {
        if (fullRefresh()) {
            draft.note(why);
        } else {
            draft.hold(why);
        }
    }

    /** Whether this very task has already put its rows in place. */
    boolean published() {
        return done(PUBLISHED)
                || memory().filter(memory -> memory.state() != State.WRITING)
                        .filter(memory -> memory.contents().build().equals(task.build()))
                        .isPresent();
    }

    /** Whether the mark says that the rows are out of date. Records why. */
    boolean outdated() {
        if (memory().isEmpty()) {
            if (task.upstreamChanged() && !declared.view()) {
                draft.change("parent", "", "unknown", task.parents());
                return true;
            }
            return false;
        }
        Contents contents = memory().get().contents();
        boolean unfinished = memory().get().state() == State.WRITING;
        boolean edited = !dataRun() && !contents.definition().equals(declared.definition());
        boolean behind = !declared.view() && !contents.parents().equals(task.parents());
        if (edited) {
            draft.change("query", "", contents.definition(), declared.definition());
        }
        if (behind) {
            draft.change("parent", "", contents.parents(), task.parents());
        }
        return unfinished || edited || behind;
    }

    /** Whether the columns may be other than Lockstep left them, or than the contract has them. */
    boolean reshaped(Existing found) {
        Map<String, Column> columns = found.target().columns();
        return memory().filter(memory -> memory.contents().columns().equals(Contents.hash(found.columns())))
                        .isEmpty()
                || declared.contract().stream()
                        .anyMatch(column -> column.lengthDiffers(columns.getOrDefault(column.key(), column)));
    }

    /** What a plan does to a relation's contents. */
    enum Effect {
        NONE,
        /** Rows are written, and children stay valid. */
        REFRESHED,
        /** Columns change and no rows are written. */
        RESHAPED,
        /** Rows are written, and children must follow. */
        RENEWED
    }

    /** What the mark says once the relation has the columns of this query. */
    Contents contents(Query query, Effect effect) {
        return contents(query.columns(), effect, false)
                .giving(declared.increment().isPresent() ? query.checksum() : "");
    }

    /** What the mark says once the relation has these columns. */
    Contents contents(List<Column> columns, Effect effect, boolean partial) {
        Optional<Contents> old = memory().map(Memory::contents);
        String shape = Contents.hash(columns);
        // Only rows that the task has written get its build, which would tell a later round that they are in place.
        String other = Hashes.of(task.build(), shape);
        long frozenAt = effect == Effect.REFRESHED || effect == Effect.RENEWED ? frozenAt() : 0;
        String definition =
                old.filter(unused -> dataRun()).map(Contents::definition).orElse(declared.definition());
        return new Contents(
                definition,
                switch (effect) {
                    case NONE, REFRESHED -> old.map(Contents::build).orElse(other);
                    case RESHAPED -> other;
                    case RENEWED -> task.build();
                },
                old.filter(unused -> effect != Effect.RENEWED)
                        .map(Contents::parents)
                        .orElse(task.parents()),
                shape,
                old.filter(was ->
                                was.columns().equals(shape) && was.definition().equals(definition))
                        .map(Contents::given)
                        .orElse(""),
                declared.increment().isPresent(),
                partial,
                Math.max(frozenAt, old.map(Contents::frozenAt).orElse(0L)));
    }

    /** When a watermark was frozen into the incremental SQL, in milliseconds, or 0. */
    long frozenAt() {
        return Optional.ofNullable(task.model().getFrozenAt())
                .map(Instant::toEpochMilli)
                .orElse(0L);
    }

    /** Whether variables of this run alone shaped the model, so that only its rows count. */
    boolean dataRun() {
        return task.model().getDataRun() && declared.increment().isPresent() && memory().isPresent() && !fullRefresh();
    }

    /** The same planning, with the session of an incremental run. */
    Job advancing() {
        return new Job(task, catalog, declared.advancing(), existing, draft);
    }

    /** The mark as it is, or as an adoption would make it. */
    Memory markOf(Existing found) {
        return memory().orElseGet(() -> new Memory(contents(found.columns(), Effect.NONE, false), Ownership.NOTHING));
    }

    /** A statement that runs the model's query, and so needs its session. */
    void runQuery(RelationName on, String sql, Lane lane, Recovery recovery, @Nullable String milestone) {
        draft.add(new Step(sql, on, lane, recovery, true, "", declared.setup().with(Map.of()), milestone));
    }

    /** As dbt does after each write to a clustered or Z-ordered table. */
    void optimize(Target table) {
        declared.optimize()
                .filter(unused -> !done(OPTIMIZED))
                .ifPresent(rest -> draft.add(new Step(
                        "OPTIMIZE " + table.sql() + rest,
                        name(),
                        Lane.DATA,
                        Recovery.REPEAT,
                        true,
                        "",
                        declared.setup().withoutStatements().with(Map.of()),
                        OPTIMIZED)));
    }

    Plan plan(Outcome outcome, String otherwise) {
        for (String key : List.of("use_materialization_v2", "use_safer_relation_operations")) {
            if (draft.writes() && declared.config().flag(key, false)) {
                draft.note(key + " is not needed: Lockstep replaces rows in one commit and keeps the table");
            }
        }
        return draft.plan(outcome, otherwise);
    }
}
