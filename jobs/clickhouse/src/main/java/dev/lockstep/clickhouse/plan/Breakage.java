package dev.lockstep.clickhouse.plan;

import dev.lockstep.clickhouse.catalog.Question;
import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.clickhouse.sql.Code;
import dev.lockstep.clickhouse.sql.Select;
import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.core.model.Names;
import dev.lockstep.events.Change;
import dev.lockstep.events.RelationName;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * What new columns do to the views that read, join or write to a model's relation. A view that breaks takes every insert
 * into its source with it.
 *
 * @param query gives the new columns
 */
public record Breakage(Subject subject, Stored old, String query) {
    private static final String MENTIONING = """
            SELECT database, name, as_select FROM system.tables WHERE engine = 'MaterializedView'
            AND NOT match(create_table_query, '^[^(]* REFRESH ') AND position(as_select, %s) > 0 ORDER BY ALL""";

    /** Fails the model or holds it, for a plan that changes no view. */
    public void prevent() {
        risks().values().forEach(subject.draft()::hold);
    }

    /**
     * Fails the model if a view would stay broken.
     *
     * @return by view, a reason to hold the plan unless it takes care of that view
     */
    public Map<RelationName, String> risks() {
        Map<RelationName, String> risks = new LinkedHashMap<>();
        if (subject.spec().select(query).parameterized()) {
            return risks;
        }
        List<Change> changes = new Comparison(subject)
                .columnChanges(old, query).stream()
                        .filter(change -> change.getBefore() != null)
                        .toList();
        if (changes.isEmpty() || subject.task().provisional()) {
            return risks;
        }
        judgeReaders(risks);
        List<Change> retyped =
                changes.stream().filter(change -> change.getAfter() != null).toList();
        if (!retyped.isEmpty()
                && !subject.spec().is(Stored.VIEW)
                && !subject.spec().is(Stored.DICTIONARY)) {
            new Attachments(subject).others().forEach(view -> judgeWriter(view, retyped, risks));
        }
        return risks;
    }

    private void judgeReaders(Map<RelationName, String> risks) {
        String mentioning = MENTIONING.formatted(Sql.literal(old.name().getName()));
        for (List<String> row : ask(Question.ROWS, mentioning)) {
            RelationName view = new RelationName("", row.get(0), row.get(1));
            Select deployed = new Select(row.get(2), row.get(0));
            if (deployed.mentions(old.name()) > 0
                    && breaksMeanwhile(
                            view,
                            row.get(2),
                            sql -> error(new Select(sql, row.get(0)).reading(old.name(), "(" + query + ")")))
                    && (!deployed.driver().table().equals(Optional.of(old.name())) || live())) {
                risks.put(view, meanwhile(view));
            }
        }
    }

    private void judgeWriter(Stored view, List<Change> retyped, Map<RelationName, String> risks) {
        if (breaksMeanwhile(
                view.name(),
                view.query(),
                sql -> SchemaChange.conversionError(subject, sql, conversions(sql, retyped)))) {
            risks.put(view.name(), meanwhile(view.name()));
            return;
        }
        List<Change> doubtful = conversions(view.query(), retyped).stream()
                .filter(change ->
                        takesFewerValues(String.valueOf(change.getBefore()), String.valueOf(change.getAfter())))
                .toList();
        if (!doubtful.isEmpty()) {
            risks.put(
                    view.name(),
                    "the view %s writes values that may no longer fit (%s), which would fail inserts into its source; change that view first, or approve"
                            .formatted(view, Comparison.inWords(doubtful)));
        }
    }

    /** Whether the view is broken until its own model's turn. Fails the model if that turn would not mend it. */
    private boolean breaksMeanwhile(RelationName view, String deployed, Function<String, Optional<String>> error) {
        String last = subject.draft()
                .stored(view)
                .flatMap(new Attachments(subject)::wanted)
                .map(model -> Code.LEXER.trim(model.getSql()))
                .orElse(deployed);
        error.apply(last).ifPresent(message -> {
            throw subject.spec()
                    .invalid(
                            "the change would break the view %s, and with it every insert into its source: %s. Change or drop that view too"
                                    .formatted(Names.of(view), message));
        });
        return error.apply(deployed).isPresent();
    }

    private static String meanwhile(RelationName view) {
        return "every insert into the source of the view %s would fail until that view is changed too; deploy first a query that fits both the old and the new columns, or pause the writers and approve"
                .formatted(Names.of(view));
    }

    /** For each retyped column that {@code written} gives: from the type that it gives to the one that the table gets. */
    private List<Change> conversions(String written, List<Change> retyped) {
        Map<String, String> given = new HashMap<>();
        new Comparison(subject).describe(written).getRows().forEach(row -> given.put(row.get(0), row.get(1)));
        return retyped.stream()
                .filter(change -> given.containsKey(change.getSubject()))
                .map(change ->
                        new Change("column", change.getSubject(), given.get(change.getSubject()), change.getAfter()))
                .toList();
    }

    /** The server accepts these conversions, and then refuses a text that it cannot parse, or a NULL. */
    private static boolean takesFewerValues(String from, String to) {
        return (from.contains("String") && !to.matches(".*\\bString\\b.*") && !from.equals(to))
                || (from.contains("Nullable(") && !to.contains("Nullable("));
    }

    private boolean live() {
        return old.is(Stored.TABLE)
                && ask(Question.WRITES, Sql.relation(old.name())).stream()
                        .anyMatch(row -> Question.Traffic.valueOf(row.get(1)) != Question.Traffic.QUIET);
    }

    private Optional<String> error(String sql) {
        return Optional.ofNullable(new Comparison(subject).describe(sql).getError());
    }

    private List<List<String>> ask(Question question, String sql) {
        return subject.draft().catalog().ask(question.about(sql, Map.of())).getRows();
    }
}
