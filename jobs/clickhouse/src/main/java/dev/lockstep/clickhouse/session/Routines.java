package dev.lockstep.clickhouse.session;

import dev.lockstep.clickhouse.catalog.Action;
import dev.lockstep.clickhouse.catalog.Details;
import dev.lockstep.clickhouse.catalog.Question.Traffic;
import dev.lockstep.clickhouse.catalog.Staging;
import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.core.model.Hashes;
import dev.lockstep.core.model.Names;
import dev.lockstep.core.sql.RowTest;
import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.core.warehouse.WarehouseException.Kind;
import dev.lockstep.events.RelationName;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Carries out each {@link Action}. */
final class Routines {
    private final Server server;
    private final Inserts inserts;
    private final Meanings meanings;
    private final Sending sending;

    Routines(Server server, Inserts inserts, Meanings meanings, Sending sending) {
        this.meanings = meanings;
        this.server = server;
        this.inserts = inserts;
        this.sending = sending;
    }

    void run() throws WarehouseException {
        String sql = sending.step().getSql();
        if (sending.step().getAction().isEmpty()) {
            sending.write(sql);
            return;
        }
        requireQuiet(Action.QUIET_BEFORE);
        switch (Action.of(sending.step().getAction())) {
            case SCRIPT -> script(Sending.statements(sql));
            case FILL -> fill(Sending.statements(sql));
            case TEST -> test(sql);
            case DRAIN -> inserts.drain(Details.relations(sending.argument(Action.TABLE)), sending);
            case LAND -> new Partitions(inserts, sending).land();
            case MERGE -> {
                List<String> statements = Sending.statements(sql);
                fill(statements.subList(0, statements.size() - 1));
                new Partitions(inserts, sending).merge();
            }
            case REFRESH -> new Refreshes(server, sending).refresh(sql);
        }
    }

    private void script(List<String> statements) throws WarehouseException {
        for (Map.Entry<String, String> expected : arguments(Action.MARKED).entrySet()) {
            RelationName name = Sending.relation(expected.getKey());
            if (!server.value("SELECT comment FROM system.tables WHERE " + Sql.about(name, "name"))
                    .contains(expected.getValue())) {
                throw new WarehouseException(Kind.STALE, Names.of(name) + " has changed");
            }
        }
        for (String statement : statements.subList(0, statements.size() - 1)) {
            write(statement);
        }
        requireQuiet(Action.QUIET_AFTER);
        write(statements.get(statements.size() - 1));
    }

    private void write(String statement) throws WarehouseException {
        if (statement.startsWith("DROP")) {
            for (Map.Entry<String, String> former : arguments(Action.UNCHANGED).entrySet()) {
                if (statement.contains(former.getKey())) {
                    keepIfChanged(Sending.relation(former.getKey()), former.getValue());
                }
            }
            sending.write(statement);
        } else if (sending.has(Action.REFRESHER)) {
            new Refreshes(server, sending).between(statement);
        } else {
            sending.write(statement);
        }
    }

    /** An insert can begin between the last check of a copied table and its swap, and then lands in the former table. */
    private void keepIfChanged(RelationName former, String signature) throws WarehouseException {
        RelationName table = sending.step().getRelation();
        inserts.drain(List.of(table), sending);
        String found = inserts.committed(former).signature();
        if (!found.equals(signature)) {
            RelationName kept = Staging.KEPT.of(table, Hashes.of(former, found).substring(0, 8));
            sending.write("RENAME TABLE " + Sql.relation(former) + " TO " + Sql.relation(kept));
            throw new WarehouseException(Kind.REJECTED, "the batch has landed, but " + Staging.whyKept(kept));
        }
    }

    private void requireQuiet(String when) throws WarehouseException {
        for (Map.Entry<String, String> expected : arguments(when).entrySet()) {
            RelationName table = Sending.relation(expected.getKey());
            Inserts.Writes writes = inserts.writes(table);
            if (writes.traffic() == Traffic.RUNNING) {
                // Once it has ended, the signature shows it to the next plan too.
                inserts.drain(List.of(table), sending);
                writes = inserts.writes(table);
            }
            if (!writes.signature().equals(expected.getValue())) {
                throw new WarehouseException(Kind.STALE, "rows were inserted into " + Names.of(table) + " meanwhile");
            }
        }
    }

    private void fill(List<String> statements) throws WarehouseException {
        String table = sending.argument(Action.TABLE);
        String insert = "INSERT INTO " + table + " SELECT * FROM ";
        try {
            for (String statement : statements) {
                if (statement.startsWith(insert)) {
                    insertByName(table, statement.substring(insert.length()));
                } else {
                    sending.write(statement);
                }
            }

        } catch (WarehouseException e) {
            if (e.kind() != Kind.REJECTED || !sending.has(Action.OPTIONAL)) {
                throw e;
            }
            sending.note(e.getMessage());
        }
    }

    private void insertByName(String table, String written) throws WarehouseException {
        List<String> accepted = sending.read("DESCRIBE " + table).stream()
                .filter(column -> !column.get(2).matches("MATERIALIZED|ALIAS"))
                .map(column -> column.get(0))
                .toList();
        if (sending.has(Action.ALL_COLUMNS) && accepted.stream().noneMatch(name -> name.contains("("))) {
            try {
                // To describe a query is to run its scalar subqueries, which may cost as much as the insert.
                insert(table, accepted, written);
                return;
            } catch (WarehouseException e) {
                if (!Failures.name(e.getMessage()).equals("UNKNOWN_IDENTIFIER")
                        || described(written).containsAll(accepted)) {
                    throw e;
                }
            }
        }
        String rows = written;
        List<String> names = described(rows);
        if (names.stream().anyMatch(name -> name.contains("("))) {
            rows = meanings.asStored(written);
            names = described(rows);
        }
        insert(table, names.stream().filter(accepted::contains).toList(), rows);
    }

    private List<String> described(String rows) throws WarehouseException {
        return sending.column("DESCRIBE (SELECT * FROM " + rows + ")");
    }

    private void insert(String table, List<String> names, String rows) throws WarehouseException {
        if (names.isEmpty()) {
            throw new WarehouseException(Kind.REJECTED, "the query has no column in common with its table");
        }
        sending.write("INSERT INTO %s (%2$s) SELECT %2$s FROM %3$s".formatted(table, Sql.identifiers(names), rows));
    }

    private void test(String count) throws WarehouseException {
        Optional<RowTest.Finding> finding = RowTest.judge(
                sending.step().getArguments(),
                Long.parseLong(sending.column(count).get(0)));
        if (finding.isPresent() && finding.get().error()) {
            throw new WarehouseException(Kind.REJECTED, finding.get().message());
        }
        finding.ifPresent(warning -> sending.note(warning.message()));
    }

    private Map<String, String> arguments(String prefix) {
        return Action.under(prefix, sending.step().getArguments());
    }
}
