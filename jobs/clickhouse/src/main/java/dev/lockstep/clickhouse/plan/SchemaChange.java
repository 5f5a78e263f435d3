package dev.lockstep.clickhouse.plan;

import static java.util.stream.Collectors.joining;

import dev.lockstep.clickhouse.catalog.Stored;
import dev.lockstep.clickhouse.model.Shape;
import dev.lockstep.clickhouse.model.Spec;
import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.events.Change;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.Severity;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** on_schema_change and mv_on_schema_change: what becomes of the columns of a table that keeps its rows. */
public final class SchemaChange {
    private static final Pattern WRAPPER = Pattern.compile("^(?:LowCardinality|Nullable)\\((.*)\\)$");

    private final Subject subject;
    private final Stored table;
    private final List<Change> applied = new ArrayList<>();

    /** Judges the changes, which are those between the table and {@code query}. */
    public SchemaChange(Subject subject, Stored table, String key, String query, List<Change> found) {
        this.subject = subject;
        this.table = table;
        // As in dbt, Nullable and LowCardinality make no difference.
        List<Change> changes = found.stream()
                .filter(change -> !unwrapped(change.getBefore()).equals(unwrapped(change.getAfter())))
                .toList();
        if (changes.isEmpty()) {
            return;
        }
        String policy = policy(subject.spec(), key);
        boolean onlyNew = changes.stream().allMatch(change -> change.getBefore() == null);
        if (policy.equals("ignore")) {
            requireConvertible(subject, query, changes);
            subject.draft()
                    .note("%s is ignore, so the table stays as it is: %s".formatted(key, Comparison.inWords(changes)));
        } else if (policy.equals("fail") || (policy.equals("append_new_columns") && !onlyNew)) {
            throw subject.spec()
                    .invalid("%s, and %s is %s; set it to %s, or deploy with --full-refresh"
                            .formatted(
                                    Comparison.inWords(changes),
                                    key,
                                    policy,
                                    onlyNew ? "append_new_columns" : "sync_all_columns"));
        } else {
            applied.addAll(changes);
            changes.forEach(subject.draft()::change);
            subject.draft().costs(onlyNew ? Severity.ADDITIVE : Severity.DESTRUCTIVE);
            if (!onlyNew) {
                new Breakage(subject, table, query).prevent();
            }
        }
    }

    public static String policy(Spec spec, String key) {
        return key.startsWith("mv_")
                ? spec.choice(key, "fail", "ignore", "append_new_columns", "sync_all_columns")
                : spec.choice(key, "ignore", "fail", "append_new_columns", "sync_all_columns");
    }

    public boolean changes() {
        return !applied.isEmpty();
    }

    /** Adds and retypes columns, which must come before a view writes them. */
    public void widen(Optional<RelationName> refresher) {
        alter(
                applied.stream()
                        .filter(change -> change.getAfter() != null)
                        .map(change -> (change.getBefore() == null ? "ADD COLUMN IF NOT EXISTS " : "MODIFY COLUMN ")
                                + Shape.column(subject.spec(), change.getSubject(), String.valueOf(change.getAfter()))
                                        .sql()),
                refresher);
    }

    public void narrow(Optional<RelationName> refresher) {
        alter(
                applied.stream()
                        .filter(change -> change.getAfter() == null)
                        .map(change -> "DROP COLUMN IF EXISTS " + Sql.identifier(change.getSubject())),
                refresher);
    }

    private void alter(Stream<String> commands, Optional<RelationName> refresher) {
        List<String> all = commands.toList();
        if (!all.isEmpty()) {
            subject.draft().alter(table.name(), all, refresher);
        }
    }

    /** A view whose rows cannot become the table's fails every insert into its source. */
    public static void requireConvertible(Subject subject, String query, List<Change> changes) {
        List<Change> conversions = changes.stream()
                .filter(change -> change.getBefore() != null && change.getAfter() != null)
                .map(change -> new Change("column", change.getSubject(), change.getAfter(), change.getBefore()))
                .toList();
        if (conversionError(subject, query, conversions).isPresent()) {
            throw subject.spec()
                    .invalid("its rows no longer fit its table (%s); use sync_all_columns or --full-refresh"
                            .formatted(Comparison.inWords(changes)));
        }
    }

    /** Why the server cannot give the query's columns the types that {@code conversions} end in. */
    static Optional<String> conversionError(Subject subject, String query, List<Change> conversions) {
        if (conversions.isEmpty()) {
            return Optional.empty();
        }
        String casts = conversions.stream()
                .map(change -> "CAST(%s, %s)"
                        .formatted(Sql.identifier(change.getSubject()), Sql.literal(String.valueOf(change.getAfter()))))
                .collect(joining(", "));
        return Optional.ofNullable(new Comparison(subject)
                .describe("SELECT " + casts + " FROM (" + query + ")")
                .getError());
    }

    private static String unwrapped(@Nullable String type) {
        Matcher wrapper = WRAPPER.matcher(String.valueOf(type));
        return wrapper.matches() ? unwrapped(wrapper.group(1)) : String.valueOf(type);
    }
}
