package dev.lockstep.clickhouse.catchup;

import dev.lockstep.clickhouse.catalog.Staging;
import dev.lockstep.clickhouse.plan.Draft;
import dev.lockstep.clickhouse.sql.Select;
import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.events.RelationName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Stages the rows that reached live sources after their history was cut off, and before the views took over. */
final class Gaps {
    private final Draft draft;
    private final CatchUp work;
    private final boolean resumed;
    private final Set<RelationName> staged = new HashSet<>();

    /** All gaps are filled before any is moved, because one may be made from another. */
    Gaps(Draft draft, CatchUp work, boolean resumed) {
        this.draft = draft;
        this.work = work;
        this.resumed = resumed;
        Set<RelationName> relayed = work.relayed();
        for (Target target : work.targets()) {
            fill(target, Staging.GAP, relayed.isEmpty() ? "= 1" : "IN (1, 2)");
            if (relayed.contains(target.name())) {
                fill(target, Staging.MISSED, "= 2");
            }
        }
    }

    boolean has(Staging role, RelationName table) {
        return staged.contains(draft.staging(role, table));
    }

    private void fill(Target target, Staging role, String epochs) {
        List<String> queries = new ArrayList<>();
        for (Feed feed : target.feeds()) {
            RelationName source = feed.source();
            Staging from = feed.fills() ? role : Staging.MISSED;
            if (work.gated(feed)) {
                queries.add(work.gate(feed, feed.query(), epochs));
            } else if (source != null && has(from, source) && !firesViews(source)) {
                queries.add(new Select(feed.query(), feed.view().getSchemaName())
                        .reading(source, Sql.relation(draft.staging(from, source))));
            }
        }
        if (queries.isEmpty()) {
            return;
        }
        RelationName staging = draft.staging(role, target.name());
        staged.add(staging);
        if (!filled(target, role)) {
            // A row that a query cannot take must not keep the source from being released, nor fail another's model.
            boolean optional = resumed || target.bystander();
            work.forTarget(
                    draft,
                    target,
                    () -> target.fillLike(draft, staging, queries, Target.filled(staging, work.run()), optional));
        }
    }

    private boolean firesViews(RelationName table) {
        return work.targets().stream()
                .anyMatch(target -> target.name().equals(table) && target.landing() == Target.Landing.INSERT);
    }

    private boolean filled(Target target, Staging role) {
        return resumed
                && Leftovers.find(draft, role, target.name())
                        .filter(staging -> staging.observed().getMark() != null)
                        .isPresent();
    }
}
