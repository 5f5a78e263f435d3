package dev.lockstep.clickhouse.plan;

import dev.lockstep.clickhouse.catalog.Details;
import dev.lockstep.clickhouse.catalog.Question;
import dev.lockstep.clickhouse.sql.Sql;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Grants go by a relation's name, so they outlast a swap. Only those that the model once declared are revoked. */
record Grants(Subject subject) {
    private static final String HELD = """
            SELECT upper(toString(access_type)), coalesce(user_name, role_name), table IS NOT NULL FROM system.grants
            WHERE NOT is_partial_revoke AND column IS NULL AND ifNull(database = %s, 1) AND ifNull(table = %s, 1)""";

    void plan() {
        Set<String> wanted = subject.spec().grants();
        List<String> declared = subject.existing()
                .map(relation -> Details.names(relation.detail(Details.GRANTS)))
                .orElse(List.of());
        if (wanted.isEmpty() && declared.isEmpty()) {
            return;
        }
        String held = HELD.formatted(
                Sql.literal(subject.name().getSchemaName()),
                Sql.literal(subject.name().getName()));
        Set<String> present = new HashSet<>();
        // Revoking what a wider grant gives would take that away too.
        Set<String> revocable = new HashSet<>();
        for (List<String> row : subject.draft()
                .catalog()
                .ask(Question.ROWS.about(held, Map.of()))
                .getRows()) {
            present.add(row.get(0) + ":" + row.get(1));
            if (row.get(2).equals("1")) {
                revocable.add(row.get(0) + ":" + row.get(1));
            }
        }
        for (String grant : wanted) {
            if (!present.contains(grant) && !present.contains("ALL" + grant.substring(grant.indexOf(':')))) {
                subject.draft().change("grant", grant, null, grant);
                send("GRANT %s ON %s TO %s", grant);
            }
        }
        for (String grant : declared) {
            if (!wanted.contains(grant) && revocable.contains(grant)) {
                subject.draft().change("grant", grant, grant, null);
                send("REVOKE %s ON %s FROM %s", grant);
            }
        }
    }

    private void send(String form, String grant) {
        String[] parts = grant.split(":", 2);
        subject.draft()
                .ddl(subject.name(), form.formatted(parts[0], Sql.relation(subject.name()), Sql.identifier(parts[1])));
    }
}
