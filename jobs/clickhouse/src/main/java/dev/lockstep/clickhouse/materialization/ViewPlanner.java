package dev.lockstep.clickhouse.materialization;

import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.clickhouse.model.Spec;
import dev.lockstep.clickhouse.plan.Comparison;
import dev.lockstep.clickhouse.plan.Draft;
import dev.lockstep.clickhouse.plan.Subject;
import dev.lockstep.clickhouse.sql.Code;
import dev.lockstep.clickhouse.sql.Spelling;
import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.core.model.Hashes;
import dev.lockstep.events.Change;
import dev.lockstep.events.Command;
import dev.lockstep.events.Mark;
import dev.lockstep.events.Outcome;
import dev.lockstep.events.Plan;
import java.util.List;
import java.util.Optional;

/** A plain view is made anew only when its text or its list of columns would differ. */
record ViewPlanner(Subject subject) {
    static String query(Spec spec) {
        return spec.select(spec.stored(spec.sql())).with(spec.assignments("settings"));
    }

    static String security(Spec spec) {
        if (spec.config().text("sql_security").isEmpty()) {
            return "";
        }
        return spec.choice("sql_security", "invoker", "definer").equals("invoker")
                ? " SQL SECURITY INVOKER"
                : " DEFINER = " + definer(spec) + " SQL SECURITY DEFINER";
    }

    private static String definer(Spec spec) {
        String definer = spec.config().required("definer");
        return definer.equalsIgnoreCase("current_user") ? "CURRENT_USER" : Sql.identifier(definer);
    }

    Plan plan() {
        Spec spec = subject.spec();
        String query = query(spec);
        String definition = Hashes.of(Stored.VIEW, Spelling.of(query), security(spec));
        Optional<Stored> existing = subject.existing();
        if (existing.isPresent() && existing.get().is(Stored.VIEW) && matches(existing.get(), query, definition)) {
            Mark mark = subject.keptMark(existing.get(), definition);
            subject.annotate(existing.get(), mark, Optional.empty());
            if (subject.task().options().getCommand() == Command.RUN || subject.stale(existing.get())) {
                // Its rows change with its parents'.
                subject.test(Sql.relation(subject.name()), query);
            }
            return subject.kept(existing.get(), mark);
        }
        new Comparison(subject).enforceContract(query);
        subject.test("(" + query + ")", query);
        String body = security(spec) + " COMMENT " + Sql.literal(subject.comment(subject.newMark(definition))) + " AS\n"
                + query;
        new Replacement(subject).define(Stored.VIEW, query, name -> "VIEW " + Sql.relation(name) + body);
        return existing.filter(view -> view.is(Stored.VIEW)).isPresent()
                ? subject.draft()
                        .plan(
                                Outcome.ALTERED,
                                subject.draft().summary(),
                                subject.task().build())
                : subject.made(subject.draft().summary());
    }

    private boolean matches(Stored view, String query, String definition) {
        Draft draft = subject.draft();
        Comparison comparison = new Comparison(subject);
        boolean verified = subject.verified(view, definition);
        if (!verified && !comparison.sameQuery(query, view, definition)) {
            draft.change("query", "", view.query(), query);
            return false;
        }
        String stored = view.attribute("sql_security").equals("DEFINER")
                ? " DEFINER = "
                        + Sql.identifier(Code.of(view.attribute("definer")).value(0)) + " SQL SECURITY DEFINER"
                : view.attribute("sql_security").isEmpty() ? "" : " SQL SECURITY " + view.attribute("sql_security");
        String wanted = security(subject.spec());
        boolean whoeverMadeIt = wanted.contains("= CURRENT_USER ") && stored.endsWith("DEFINER");
        if (!wanted.equals(stored) && !whoeverMadeIt && !(wanted.isEmpty() && stored.endsWith("INVOKER"))) {
            draft.change("sql_security", "", stored.strip(), wanted.strip());
            return false;
        }
        if ((verified && !subject.columnsMayDiffer(view))
                || subject.spec().select(query).parameterized()) {
            return true;
        }
        comparison.enforceContract(query);
        List<Change> columns = comparison.columnChanges(view, query);
        columns.forEach(draft::change);
        return columns.isEmpty();
    }
}
