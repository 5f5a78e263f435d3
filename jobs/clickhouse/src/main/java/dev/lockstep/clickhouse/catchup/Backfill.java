package dev.lockstep.clickhouse.catchup;

import dev.lockstep.clickhouse.catalog.Action;
import dev.lockstep.clickhouse.catalog.ProfileValue;
import dev.lockstep.clickhouse.catalog.Staging;
import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.clickhouse.catchup.CatchUp.Cut;
import dev.lockstep.clickhouse.model.Views;
import dev.lockstep.clickhouse.plan.Draft;
import dev.lockstep.clickhouse.plan.Subject;
import dev.lockstep.clickhouse.sql.Select;
import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.core.model.Hashes;
import dev.lockstep.core.model.Ordering;
import dev.lockstep.core.warehouse.Task;
import dev.lockstep.events.Lane;
import dev.lockstep.events.RelationName;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * Stages rows where nobody sees them, then hands them over. Until the journal says that the handover has begun, giving
 * up or starting over loses nothing.
 */
public final class Backfill {
    private final Subject subject;
    private final Draft draft;
    private final Map<RelationName, Load> loads = new LinkedHashMap<>();
    private final Map<RelationName, Cut> cuts = new LinkedHashMap<>();
    private final Map<RelationName, Staging> staged = new LinkedHashMap<>();
    private final Load first;
    private String copied = "";

    public Backfill(Subject subject, Load load) {
        this.subject = subject;
        this.draft = subject.draft();
        this.first = load;
        loads.put(load.name(), load);
        Map<RelationName, List<Feed>> bySource = new LinkedHashMap<>();
        for (Feed feed : load.target().feeds()) {
            RelationName source = feed.source();
            if (source != null && feed.fills()) {
                bySource.computeIfAbsent(source, key -> new ArrayList<>()).add(feed);
            }
        }
        bySource.forEach((source, feeds) -> cuts.put(source, new Sources(subject).cut(source, feeds)));
    }

    /** Names this plan's work. */
    public static String run(Task task) {
        return Hashes.of(task.claim(), task.build(), task.round()).substring(0, 8);
    }

    /** The sources that get an epoch column. */
    public List<RelationName> liveSources() {
        return cuts.values().stream().filter(Cut::live).map(Cut::source).toList();
    }

    /** Builds or adds to another table too, or adds more to the first. Its views read live sources of this work, or tables that it has already. */
    public void share(Load load) {
        loads.put(load.name(), load);
    }

    /** {@code tests} plans the steps that judge the stage. */
    public void plan(Runnable tests) {
        if (!first.target().replaced()) {
            cascade(reader -> true);
        }
        CatchUp work = work();
        List<RelationName> live = work.liveSources();
        announce(work);
        if (!live.isEmpty()) {
            live.forEach(source -> work.alterSource(draft, Lane.DDL, source, "ADD COLUMN %s UInt8 MATERIALIZED 0"));
            CatchUp.drain(draft, live);
            // A part without the column would show whatever the expression gives when it is read.
            live.forEach(source ->
                    work.alterSource(draft, Lane.DATA, source, "MATERIALIZE COLUMN %s SETTINGS mutations_sync = 2"));
            live.forEach(source -> work.alterSource(draft, Lane.DDL, source, "MODIFY COLUMN %s UInt8 MATERIALIZED 1"));
            CatchUp.drain(draft, live);
            if (first.target().replaced() && draft.stored(first.name()).isPresent()) {
                draft.note("for a moment after the swap, it lacks the rows that were inserted during the rebuild");
            }
        }
        boolean inPlace = Handover.simple(work)
                && draft.stored(first.name()).isEmpty()
                && subject.tests().isEmpty()
                && first.oneStatement(queries(work, first));
        work.targets().forEach(target -> fill(work, target, inPlace));
        if (cuts.size() > live.size()) {
            draft.milestone(Sources.milestone(work.cuts()));
        }
        tests.run();
        if (inPlace) {
            new Handover(draft, work, false, true).connectAll();
        } else {
            finish(work);
        }
    }

    /**
     * For a table whose new rows replace some of its old ones. Views whose models catch up are rebuilt afterwards; others
     * get the batch. {@code tests} plans the steps that judge the stage.
     */
    public void planMerge(Merge merge, Runnable tests) {
        copied = merge.signature();

        cascade(reader -> reader.mark()
                .flatMap(mark -> draft.catalog().model(mark.getModel()))
                .flatMap(Views::of)
                .filter(Views::catchup)
                .isEmpty());
        CatchUp work = work();
        announce(work);
        if (work.wide() || !merge.orderless()) {
            RelationName batch = draft.staging(Staging.BATCH, first.name());
            first.target().fillLike(draft, batch, first.rows(), Target.filled(batch, work.run()), false);
            staged.put(first.name(), Staging.BATCH);
            work.targets().stream().skip(1).forEach(target -> fill(work, target, false));
            merge.after(draft, batch);
        } else {
            merge.around(draft, first.rows().get(0));
        }
        tests.run();
        finish(work);
    }

    /** Work that touches other relations says so first, or nobody would know where to clear up. */
    private void announce(CatchUp work) {
        work.targets().stream().skip(1).forEach(target -> Leftovers.sweep(draft, target.name()));
        if (work.wide()) {
            write(work, draft.staging(Staging.JOURNAL, first.name()), false, Map.of());
        }
    }

    private void finish(CatchUp work) {
        Handover handover = new Handover(draft, work, false, true);
        if (Handover.simple(work)) {
            handover.swap();
            return;
        }
        work.targets().forEach(target -> tryViews(work, target));
        Map<String, String> checks = new TreeMap<>();
        work.cuts().stream()
                .filter(cut -> !cut.live())
                .forEach(cut -> checks.put(Action.QUIET_BEFORE + Sql.relation(cut.source()), cut.signature()));
        RelationName journal = draft.staging(Staging.JOURNAL, first.name());
        write(work, journal, true, checks);
        handover.plan(journal);
    }

    private void write(CatchUp work, RelationName journal, boolean begun, Map<String, String> checks) {
        String comment = work.journal(journal, begun);
        // An ALTER fails if a later owner has dropped the journal.
        String sql = begun && work.wide()
                ? Draft.commenting(journal, comment)
                : "CREATE VIEW " + Sql.relation(journal) + " COMMENT " + Sql.literal(comment) + " AS SELECT 1";
        draft.script(journal, List.of(sql), checks);
    }

    /** A new table that one statement fills is shown only once it is whole, and so can be built {@code inPlace}. */
    private void fill(CatchUp work, Target target, boolean inPlace) {
        Load load = Objects.requireNonNull(loads.get(target.name()));
        if (load.shape().isPresent()
                && !target.name().getSchemaName().equals(subject.name().getSchemaName())) {
            draft.ddl(
                    target.name(),
                    ProfileValue.CREATE_DATABASE + Sql.identifier(target.name().getSchemaName()));
        }
        new Load(target, load.shape(), fromStages(load.query(), load.name()), load.rows(), load.comment())
                .plan(
                        draft,
                        inPlace ? target.name() : draft.staging(Staging.STAGE, target.name()),
                        queries(work, load),
                        work.run());
        staged.put(target.name(), Staging.STAGE);
    }

    private List<String> queries(CatchUp work, Load load) {
        List<String> queries = new ArrayList<>(load.rows());
        for (Feed feed : load.target().feeds()) {
            if (feed.fills()) {
                queries.add(
                        work.gated(feed)
                                ? work.gate(feed, feed.query(), "= 0")
                                : fromStages(feed.query(), feed.view()));
            }
        }
        return queries;
    }

    /** The query with each table of this work that drives a view replaced by its staged rows. */
    private String fromStages(String query, RelationName view) {
        String text = query;
        for (Map.Entry<RelationName, Staging> table : staged.entrySet()) {
            text = new Select(text, view.getSchemaName())
                    .reading(table.getKey(), Sql.relation(draft.staging(table.getValue(), table.getKey())));
        }
        return text;
    }

    /** A view that the server refuses must be found out while there is still a way back. */
    private void tryViews(CatchUp work, Target target) {
        RelationName trial = draft.staging(Staging.TRIAL, target.name());
        for (Feed feed : target.feeds()) {
            if (feed.created() && (target.replaced() || feed.source() == null || work.creates() > 1)) {
                String none = "SELECT * FROM (" + fromStages(feed.query(), feed.view()) + ") WHERE 0";
                Feed silent = new Feed(trial, none, feed.source(), feed.refresh(), "", "trial", false);
                RelationName to = target.replaced() ? draft.staging(Staging.STAGE, target.name()) : target.name();
                draft.ddl(
                        trial,
                        "CREATE " + silent.definition(trial, to, none, true),
                        Draft.dropping(trial, Stored.VIEW));
            }
        }
    }

    /** Moved rows fire no view, so what the views that read a table would have made of them is staged and moved too. */
    private void cascade(Predicate<Stored> wanted) {
        Map<RelationName, List<Feed>> feeds = new LinkedHashMap<>();
        Deque<Target> open = new ArrayDeque<>(
                List.of(Objects.requireNonNull(loads.get(first.name())).target()));
        while (!open.isEmpty()) {
            Target target = open.pop();
            if (target.landing() == Target.Landing.INSERT && !target.replaced()) {
                continue;
            }
            for (Stored reader : draft.readers(target.name())) {
                Optional<Stored> table = reader.target().flatMap(draft::stored);
                if (target.name().equals(first.name()) && !wanted.test(reader)) {
                    continue;
                }
                if (table.isEmpty()) {
                    draft.note(
                            "the view " + reader + " has no table of its own to add to, and does not get these rows");
                } else if (!table.get().name().equals(first.name())) {
                    List<Feed> into = feeds.computeIfAbsent(table.get().name(), key -> new ArrayList<>());
                    into.add(Feed.kept(reader, true));
                    Target next = Target.adding(table.get(), into, List.of());
                    if (loads.put(next.name(), Load.adding(next, List.of())) == null) {
                        open.add(next);
                    }
                }
            }
        }
    }

    private CatchUp work() {
        Map<RelationName, List<RelationName>> after = new LinkedHashMap<>();
        loads.forEach((name, load) -> after.put(
                name,
                load.target().feeds().stream()
                        .map(Feed::source)
                        .filter(source -> source != null && !source.equals(name))
                        .toList()));
        List<Target> targets = Ordering.prefer(after).stream()
                .map(name -> Objects.requireNonNull(loads.get(name)).target())
                .toList();
        return new CatchUp(run(subject.task()), List.copyOf(cuts.values()), targets, draft.settings(), copied);
    }
}
