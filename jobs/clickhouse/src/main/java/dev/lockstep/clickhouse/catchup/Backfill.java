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
import dev.lockstep.core.model.Names;
import dev.lockstep.core.model.Ordering;
import dev.lockstep.core.warehouse.Task;
import dev.lockstep.events.Lane;
import dev.lockstep.events.RelationName;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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
    private final Map<String, Map<String, String>> ownSettings = new TreeMap<>();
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
    public void share(Load load, Map<String, String> settings) {
        loads.put(load.name(), load);
        if (!settings.equals(draft.settings())) {
            ownSettings.put(Names.of(load.name()), settings);
        }
    }

    /** Whether the view goes or changes with the swap, or its query is tried on the stage before that. */
    public boolean handles(RelationName view) {
        return loads.values().stream()
                .map(Load::target)
                .anyMatch(target -> target.retired().contains(view)
                        || target.feeds().stream()
                                .anyMatch(feed -> feed.view().equals(view)
                                        && (feed.fills() || !feed.query().equals(feed.deployed()))));
    }

    /** {@code tests} plans the steps that judge the stage. */
    public void plan(Runnable tests) {
        if (!first.target().replaced()) {
            new Readers(draft, loads).cascade(first.name(), reader -> true);
        }
        if (!liveSources().isEmpty()) {
            new Readers(draft, loads).relay();
        }
        CatchUp work = work();
        List<RelationName> live = work.liveSources();
        announce(work);
        new Handover(draft, work, false, true).tapEarly();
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
        work.targets().stream().filter(target -> !target.bystander()).forEach(target -> fill(work, target, inPlace));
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

        new Readers(draft, loads)
                .cascade(
                        first.name(),
                        reader -> reader.mark()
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
        work.targets().forEach(target -> work.forTarget(draft, target, () -> tryViews(work, target)));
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
        Stream.concat(
                        load.shape().map(shape -> target.name()).stream(),
                        target.feeds().stream().filter(Feed::created).map(Feed::view))
                .filter(name -> !name.getSchemaName().equals(subject.name().getSchemaName())
                        && draft.stored(name).isEmpty())
                .map(name -> ProfileValue.CREATE_DATABASE + Sql.identifier(name.getSchemaName()))
                .distinct()
                .forEach(sql -> draft.ddl(target.name(), sql));
        Load staging = new Load(
                target, load.shape(), fromStages(load.query(), load.name(), null), load.rows(), load.comment());
        RelationName into = inPlace ? target.name() : draft.staging(Staging.STAGE, target.name());
        work.forTarget(draft, target, () -> staging.plan(draft, into, queries(work, load), work.run()));
        staged.put(target.name(), Staging.STAGE);
    }

    private List<String> queries(CatchUp work, Load load) {
        List<String> queries = new ArrayList<>();
        load.rows().forEach(rows -> queries.add(fromStages(rows, load.name(), null)));
        for (Feed feed : load.target().feeds()) {
            if (feed.fills()) {
                queries.add(
                        work.gated(feed)
                                ? work.gate(feed, feed.query(), "= 0")
                                : fromStages(feed.query(), feed.view(), feed.source()));
            }
        }
        return queries;
    }

    /**
     * The query on the staged rows of its {@code source}, and of tables that are staged whole. Any other stage holds only
     * added rows, and a join needs those that the table has.
     */
    private String fromStages(String query, RelationName owner, @Nullable RelationName source) {
        String text = query;
        for (Map.Entry<RelationName, Staging> table : staged.entrySet()) {
            RelationName name = table.getKey();
            if (Objects.equals(name, source) || (table.getValue() == Staging.STAGE && replaces(name))) {
                text = new Select(text, owner.getSchemaName())
                        .reading(name, Sql.relation(draft.staging(table.getValue(), name)));
            }
        }
        return text;
    }

    /** A view that the server refuses must be found out while there is still a way back. */
    private void tryViews(CatchUp work, Target target) {
        RelationName trial = draft.staging(Staging.TRIAL, target.name());
        for (Feed feed : target.feeds()) {
            if (feed.created() && (target.replaced() || feed.source() == null || work.creates() > 1)) {
                String none = "SELECT * FROM (" + fromStages(feed.query(), feed.view(), feed.source()) + ") WHERE 0";
                Feed silent = new Feed(trial, none, feed.source(), feed.refresh(), "", "trial", false);
                RelationName to = target.replaced() ? draft.staging(Staging.STAGE, target.name()) : target.name();
                draft.ddl(
                        trial,
                        "CREATE " + silent.definition(trial, to, none, true),
                        Draft.dropping(trial, Stored.VIEW));
            }
        }
    }

    private boolean replaces(RelationName table) {
        return Objects.requireNonNull(loads.get(table)).target().replaced();
    }

    private CatchUp work() {
        Map<RelationName, List<RelationName>> after = new LinkedHashMap<>();
        loads.forEach((name, load) -> {
            Select own = new Select(String.join("\n", load.rows()), name.getSchemaName());
            after.put(
                    name,
                    Stream.concat(
                                    load.target().feeds().stream().map(Feed::source),
                                    loads.keySet().stream()
                                            .filter(table -> !name.equals(first.name()) && own.mentions(table) > 0))
                            .filter(source -> source != null && !source.equals(name))
                            .toList());
        });
        List<Target> targets = Ordering.prefer(after).stream()
                .map(name -> Objects.requireNonNull(loads.get(name)).target())
                .toList();
        return new CatchUp(
                run(subject.task()), List.copyOf(cuts.values()), targets, draft.settings(), copied, ownSettings);
    }
}
