package dev.lockstep.clickhouse.catchup;

import dev.lockstep.clickhouse.catalog.Action;
import dev.lockstep.clickhouse.catalog.Staging;
import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.clickhouse.catchup.CatchUp.Cut;
import dev.lockstep.clickhouse.catchup.Target.Landing;
import dev.lockstep.clickhouse.plan.Draft;
import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.events.Lane;
import dev.lockstep.events.RelationName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Publishes staged rows and connects their views. The same code finishes interrupted work: each step can be repeated,
 * or the catalog shows that it is done.
 */
final class Handover {

    private final Draft draft;
    private final CatchUp work;
    private final boolean resumed;
    private final boolean exact;
    private final List<RelationName> live;
    private final boolean relays;

    /** The epochs that the views take. */
    private final String flowing;

    /** Work that is not {@code exact}, as a writer came to a quiet source, is finished without marking it done. */
    Handover(Draft draft, CatchUp work, boolean resumed, boolean exact) {
        this.draft = draft;
        this.work = work;
        this.resumed = resumed;
        this.exact = exact;
        this.live = work.liveSources();
        this.relays = !work.relayed().isEmpty();
        this.flowing = relays ? "!= 2" : ">= 2";
    }

    /** True when the work is one swap, so that the table's mark alone tells whether to start over. */
    static boolean simple(CatchUp work) {
        Target first = work.targets().get(0);
        return work.targets().size() == 1
                && first.replaced()
                && first.retired().isEmpty()
                && work.liveSources().isEmpty();
    }

    /** The same as {@link #plan} for simple work, in one step.  */
    void swap() {
        Target target = work.targets().get(0);
        Optional<Stored> old = draft.stored(target.name());
        List<String> sql = new ArrayList<>(List.of(draft.swapping(target.name(), old.isPresent())));
        Map<String, String> checks = work.guards(draft, target);
        old.ifPresent(table -> {
            sql.add(Draft.dropping(draft.staging(Staging.STAGE, target.name()), table.kind()));
            checks.putAll(quiet(Action.QUIET_BEFORE));
            checks.putAll(work.beforeDropping(draft.staging(Staging.STAGE, target.name())));
        });
        connectAll(sql, checks);
    }

    /** The same for a table that was built under its own name. */
    void connectAll() {
        connectAll(new ArrayList<>(), new TreeMap<>());
    }

    private void connectAll(List<String> sql, Map<String, String> checks) {
        Target target = work.targets().get(0);
        target.feeds().stream()
                .filter(feed -> feed.source() != null)
                .forEach(feed -> connecting(target, feed).ifPresent(sql::add));
        target.marks().forEach(mark -> sql.add(mark.sql()));
        checks.putAll(quiet(Action.QUIET_AFTER));
        if (!sql.isEmpty()) {
            draft.script(target.name(), sql, checks);
        }
        schedule();
    }

    void plan(RelationName journal) {
        List<Target> unswapped = work.targets().stream()
                .filter(target -> target.replaced() && !ours(target.name()))
                .toList();
        gate();
        if (relays && !unswapped.isEmpty()) {
            gateRetired();
            advance(2);
        }
        retire();
        if (!relays && !unswapped.isEmpty()) {
            CatchUp.drain(draft, live);
        }
        for (Target target : unswapped) {
            Map<String, String> checks = work.guards(draft, target);
            checks.put(Action.MARKED + Sql.relation(draft.staging(Staging.STAGE, target.name())), work.run());
            draft.script(
                    target.name(),
                    List.of(draft.swapping(
                            target.name(), draft.stored(target.name()).isPresent())),
                    checks);
        }
        List<Target> tapped = work.targets().stream().filter(this::tapped).toList();
        tapped.stream().filter(target -> resumed || !tappedEarly(target)).forEach(this::tap);
        // A chain's root is connected last, so that its first row finds all of the chain in place.
        for (int at = work.targets().size() - 1; at >= 0; at--) {
            Target target = work.targets().get(at);
            work.forTarget(draft, target, () -> connect(target));
        }
        advance(relays ? 3 : 2);
        Gaps gaps = new Gaps(draft, work, resumed);
        work.targets().forEach(target -> land(target, gaps.has(Staging.GAP, target.name())));
        for (Target target : work.targets()) {
            work.forTarget(
                    draft,
                    target,
                    () -> target.feeds().stream()
                            .filter(work::gated)
                            .forEach(feed -> draft.ddl(feed.view(), feed.modify(feed.query()))));
        }
        tapped.forEach(target -> draft.ddl(target.name(), Draft.dropping(fixed(Staging.TAP, target), Stored.VIEW)));
        CatchUp.drain(
                draft,
                Stream.concat(live.stream(), tapped.stream().map(Target::name)).toList());
        work.release(draft, resumed);
        schedule();
        clear(journal, gaps);
    }

    /** Another view's rows are live from the start of the work, so the history of a new one must stay beneath them. */
    void tapEarly() {
        List<Target> early = work.targets().stream().filter(this::tappedEarly).toList();
        early.forEach(this::tap);
        CatchUp.drain(draft, early.stream().map(Target::name).toList());
    }

    private void advance(int epoch) {
        CatchUp.drain(draft, live);
        live.forEach(source ->
                work.alterSource(draft, Lane.DDL, source, "MODIFY COLUMN IF EXISTS %s UInt8 MATERIALIZED " + epoch));
        CatchUp.drain(draft, live);
    }

    private void gate() {
        for (Target target : work.targets()) {
            for (Feed feed : target.feeds()) {
                if (!feed.created() && work.gated(feed) && !ours(target.name())) {
                    draft.ddl(feed.view(), feed.modify(work.gate(feed, feed.deployed(), flowing)));
                }
            }
        }
    }

    /** A DROP would stop a view at no known row. */
    private void gateRetired() {
        for (Stored view :
                retired().flatMap(name -> draft.stored(name).stream()).toList()) {
            view.source()
                    .filter(source -> live.contains(source) && !view.query().contains(Staging.epochColumn(work.run())))
                    .ifPresent(source -> draft.ddl(
                            view.name(), Feed.kept(view, false).modify(work.gate(source, view.query(), flowing))));
        }
    }

    private void retire() {
        retired().forEach(view -> draft.ddl(view, Draft.dropping(view, Stored.VIEW)));
    }

    private Stream<RelationName> retired() {
        return work.targets().stream()
                .flatMap(target -> target.retired().stream())
                .filter(view -> !ours(view));
    }

    private void connect(Target target) {
        for (Feed feed : target.feeds()) {
            Optional<String> sql = feed.source() == null ? Optional.empty() : connecting(target, feed);
            if (sql.isPresent() && checkedOnConnect(target)) {
                // Rows from this view cannot be taken back, so the moment in which a writer could slip by is kept
                // short.
                Map<String, String> checks = quiet(Action.QUIET_BEFORE);
                checks.putAll(quiet(Action.QUIET_AFTER));
                draft.script(feed.view(), List.of(sql.get(), last(target).sql()), checks);
            } else {
                sql.ifPresent(statement -> draft.ddl(feed.view(), statement));
            }
        }
    }

    private boolean checkedOnConnect(Target target) {
        return !target.replaced()
                && live.isEmpty()
                && !work.cuts().isEmpty()
                && target.feeds().stream().anyMatch(Feed::created);
    }

    private Optional<String> connecting(Target target, Feed feed) {
        boolean gated = work.gated(feed) && (!resumed || work.hasColumn(draft, Objects.requireNonNull(feed.source())));
        String query = gated ? work.gate(feed, feed.query(), flowing) : feed.query();
        if (!feed.created()) {
            return feed.query().equals(feed.deployed()) ? Optional.empty() : Optional.of(feed.modify(query));
        }
        return ours(feed.view())
                ? Optional.empty()
                : Optional.of("CREATE " + feed.definition(feed.view(), target.name(), query, true));
    }

    /** A refreshable view comes once its target is complete, so that no tick can join in. */
    private void schedule() {
        for (Target target : work.targets()) {
            target.feeds().stream()
                    .filter(feed -> feed.source() == null)
                    .forEach(feed -> connecting(target, feed).ifPresent(sql -> draft.ddl(feed.view(), sql)));
        }
    }

    private boolean tapped(Target target) {
        return !target.key().isEmpty()
                && (!target.replaced() || !live.isEmpty())
                && !work.cuts().isEmpty();
    }

    private boolean tappedEarly(Target target) {
        return tapped(target) && !target.replaced() && !target.bystander();
    }

    private void tap(Target target) {
        String table = Sql.relation(target.name());
        String echo = Sql.relation(fixed(Staging.ECHO, target));
        draft.ddl(
                target.name(),
                "CREATE TABLE IF NOT EXISTS %s AS %s COMMENT 'live rows'".formatted(echo, table),
                "CREATE MATERIALIZED VIEW IF NOT EXISTS %s TO %s AS SELECT * FROM %s"
                        .formatted(Sql.relation(fixed(Staging.TAP, target)), echo, table));
    }

    private void land(Target target, boolean gap) {
        // Added rows are there even if some are missing, so their receipt is due either way.
        List<Target.Comment> marks = target.marks()
                .subList(
                        0,
                        exact
                                ? target.marks().size()
                                : target.replaced()
                                        ? 0
                                        : Math.max(0, target.marks().size() - 1));
        Map<String, String> checks = exact && target.replaced() ? quiet(Action.QUIET_BEFORE) : new TreeMap<>();
        if (!target.replaced() && !target.bystander()) {
            land(target, Staging.STAGE, gap ? List.of() : marks, Map.of());
        }
        if (gap) {
            land(target, Staging.GAP, marks, checks);
        } else if (target.replaced() && !marks.isEmpty()) {
            checks.putAll(target.refreshed(draft));
            draft.script(target.name(), marks.stream().map(Target.Comment::sql).toList(), checks);
        }
    }

    private void land(Target target, Staging role, List<Target.Comment> marks, Map<String, String> checks) {
        List<String> then = marks.stream().map(Target.Comment::sql).toList();
        marks.forEach(mark -> draft.alters(mark.relation()));
        if (target.landing() == Landing.NONE) {
            if (!then.isEmpty()) {
                draft.script(target.name(), then, checks);
            }
            return;
        }
        String from = Sql.relation(draft.staging(role, target.name()));
        String table = Sql.relation(target.name());
        Map<String, String> arguments = new TreeMap<>(checks);
        arguments.putAll(Map.of(Action.FROM, from, Action.TABLE, table, Action.THEN, String.join(";\n", then)));
        String shown = "ALTER TABLE %s MOVE PARTITION ID '<each>' TO TABLE %s".formatted(from, table);
        if (target.landing() == Landing.INSERT) {
            arguments.put(Action.COPY, "true");
            shown = "INSERT INTO " + table + " SELECT * FROM " + from;
        } else if (tapped(target)) {
            arguments.put(Action.ECHO, Sql.relation(fixed(Staging.ECHO, target)));
            arguments.put(Action.KEY, target.key());
        }
        draft.step(
                Lane.DATA,
                Action.LAND,
                target.name(),
                Stream.concat(Stream.of(shown), then.stream()).toList(),
                arguments);
    }

    /** The journal is closed first: while it says that the work has begun, a missing gap would be filled again. */
    private void clear(RelationName journal, Gaps gaps) {
        String drop = Draft.dropping(journal, Stored.VIEW);
        boolean several = work.targets().size() > 1;
        List<String> sql =
                new ArrayList<>(List.of(several ? Draft.commenting(journal, work.journal(journal, false)) : drop));
        for (Target target : work.targets()) {
            RelationName stage = draft.staging(Staging.STAGE, target.name());
            Optional<Stored> former = ours(target.name())
                    ? Leftovers.find(draft, Staging.STAGE, target.name())
                    : draft.stored(target.name()).filter(table -> target.replaced());
            sql.add(Draft.dropping(stage, former.map(Stored::kind).orElse(Stored.TABLE)));
            for (Staging role : List.of(Staging.GAP, Staging.MISSED)) {
                if (gaps.has(role, target.name())) {
                    sql.add(Draft.dropping(draft.staging(role, target.name()), Stored.TABLE));
                }
            }
            if (tapped(target)) {
                sql.add(Draft.dropping(fixed(Staging.ECHO, target), Stored.TABLE));
            }
            draft.script(target.name(), sql, former.isPresent() ? work.beforeDropping(stage) : Map.of());
            sql = new ArrayList<>();
        }
        if (several) {
            draft.ddl(journal, drop);
        }
    }

    /** Whether this work has put the relation in place. */
    private boolean ours(RelationName name) {
        return resumed && Leftovers.placed(draft, name, work);
    }

    private Map<String, String> quiet(String when) {
        Map<String, String> checks = new TreeMap<>();
        for (Cut cut : work.cuts()) {
            if (!cut.live()) {
                checks.put(when + Sql.relation(cut.source()), cut.signature());
            }
        }
        return checks;
    }

    /** Live inserts write to these, so they cannot be renamed for a new owner. */
    private RelationName fixed(Staging role, Target target) {
        return role.of(target.name(), work.run());
    }

    private static Target.Comment last(Target target) {
        return target.marks().get(target.marks().size() - 1);
    }
}
