package dev.lockstep.clickhouse.plan;

import dev.lockstep.clickhouse.catalog.Details;
import dev.lockstep.clickhouse.catalog.Question;
import dev.lockstep.clickhouse.sql.Sql;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Grants go by a relation's name, so they outlast a swap. Only those that the model once declared are revoked. */
record Grants(Subject subject) {
    void plan() {
        Set<String> wanted = subject.spec().grants();
        List<String> declared = subject.existing()
                .map(relation -> Details.names(relation.detail(Details.GRANTS)))
                .orElse(List.of());
        if (wanted.isEmpty() && declared.isEmpty()) {
            return;
        }
        // A grant of a group, such as ALTER, or one that a wider grant covers, is not listed under its own name.
        Set<String> present = subject
                .draft()
                .catalog()
                .ask(Question.ROWS.about(
                        "SELECT upper(toString(access_type)), coalesce(user_name, role_name) FROM system.grants"
                                + " WHERE NOT is_partial_revoke AND column IS NULL AND "
                                + "ifNull(database = %s, 1) AND ifNull(table = %s, 1)"
                                        .formatted(
                                                Sql.literal(subject.name().getSchemaName()),
                                                Sql.literal(subject.name().getName())),
                        Map.of()))
                .getRows()
                .stream()
                .map(row -> row.get(0) + ":" + row.get(1))
                .collect(Collectors.toSet());
        for (String grant : wanted) {
            if (!present.contains(grant) && !present.contains("ALL" + grant.substring(grant.indexOf(':')))) {
                subject.draft().change("grant", grant, null, grant);
                send("GRANT %s ON %s TO %s", grant);
            }
        }
        for (String grant : declared) {
            if (!wanted.contains(grant) && present.contains(grant)) {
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
