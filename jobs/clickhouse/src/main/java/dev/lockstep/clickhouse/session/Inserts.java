package dev.lockstep.clickhouse.session;

import dev.lockstep.clickhouse.catalog.Question.Traffic;
import dev.lockstep.clickhouse.catalog.Staging;
import dev.lockstep.clickhouse.sql.Code;
import dev.lockstep.clickhouse.sql.Engine;
import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.events.RelationName;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Watches the inserts that can reach a table, directly or through views. */
final class Inserts {
    /**
     * Block numbers only grow, and merges keep them. A part of level 0 is an insert, and stays listed for some minutes
     * after it is merged. A writer is taken to be at work when its next insert is not yet overdue.
     */
    private static final String PARTS = """
            SELECT sum(last), max(inserts) >= 3
              AND now() - max(newest) <= 2 + 2 * (max(newest) - min(oldest)) / (max(inserts) - 1)
            FROM (SELECT max(max_block_number) AS last, countIf(level = 0 AND data_version = min_block_number
                AND modification_time > now() - 300 AS fresh) AS inserts, maxIf(modification_time, fresh) AS newest,
                if(inserts = 0, now(), minIf(modification_time, fresh)) AS oldest
              FROM system.parts WHERE %s GROUP BY partition_id)""";

    /** Engines that pass an insert on to a table that they name among their arguments. */
    private static final Set<String> FORWARDING = Set.of("Distributed", "Buffer", "Alias");

    private final Server server;

    Inserts(Server server) {
        this.server = server;
    }

    /** Changes with every insert. */
    record Writes(String signature, Traffic traffic) {}

    /** Inserts are listed first: one that ends between the two looks shows in the signature. */
    Writes writes(RelationName table) throws WarehouseException {
        boolean running = !running(List.of(table)).isEmpty();
        List<String> parts =
                server.rows(PARTS.formatted(Sql.about(table, "table"))).get(0);
        String signature = parts.get(0);
        if (signature.equals("0")) {
            signature = "rows " + server.value("SELECT count() FROM " + Sql.relation(table));
        }
        return new Writes(
                signature, running ? Traffic.RUNNING : parts.get(1).equals("1") ? Traffic.RECENT : Traffic.QUIET);
    }

    /** Whether a queue or a buffer feeds the table. */
    boolean fedUnseen(RelationName table) throws WarehouseException {
        return feeders(List.of(table)).values().stream()
                .anyMatch(engine -> Engine.STREAMS.contains(engine) || engine.equals("Buffer"));
    }

    /** An insert keeps the views and the column defaults that it found at its start, however late it commits. */
    void drain(Collection<RelationName> tables, Sending sending) throws WarehouseException {
        try {
            server.rows("SYSTEM FLUSH ASYNC INSERT QUEUE");
        } catch (WarehouseException e) {
            // There is no queue, or no right to flush it. What is still queued starts later, as any new insert does.
            if (e.kind() != WarehouseException.Kind.REJECTED) {
                throw e;
            }
        }
        Set<String> waiting = running(tables);
        while (!waiting.isEmpty()) {
            sending.pause();
            waiting.retainAll(server.rows("SELECT query_id FROM system.processes").stream()
                    .map(row -> row.get(0))
                    .toList());
        }
    }

    /** The ids of running inserts, but for those that are known to go elsewhere. */
    private Set<String> running(Collection<RelationName> tables) throws WarehouseException {
        Map<String, Optional<RelationName>> targets = new HashMap<>();
        for (List<String> row : server.rows("""
                SELECT query_id, current_database, leftUTF8(query, 4000) FROM system.processes
                WHERE query_kind IN ('Insert', 'AsyncInsertFlush')""")) {
            Optional<RelationName> target = target(Code.of(row.get(2)), row.get(1));
            if (target.flatMap(Staging::owner).isEmpty()) {
                targets.put(row.get(0), target);
            }
        }
        if (!targets.isEmpty()) {
            Set<RelationName> feeders = feeders(tables).keySet();
            targets.values().removeIf(target -> target.isPresent() && !feeders.contains(target.get()));
        }
        return new HashSet<>(targets.keySet());
    }

    private static Optional<RelationName> target(Code insert, String database) {
        int into = insert.find("insert", "into") + 2;
        int at = insert.is(into, "table") && insert.isName(into + 1) ? into + 1 : into;
        return insert.is(at, "function") ? Optional.empty() : insert.relation(at, database);
    }

    /** The tables, and every relation from which an insert can get to one of them, with the engines of the latter. */
    private Map<RelationName, String> feeders(Collection<RelationName> tables) throws WarehouseException {
        Map<RelationName, List<RelationName>> upstream = new HashMap<>();
        Map<RelationName, String> engines = new HashMap<>();
        Map<String, List<RelationName>> forwarders = new HashMap<>();
        for (List<String> row : server.rows("""
                SELECT database, name, engine, dependency.1, dependency.2, '' FROM system.tables
                ARRAY JOIN arrayZip(dependencies_database, dependencies_table) AS dependency
                UNION ALL SELECT database, name, engine, target_database, target_table, '' FROM system.tables
                WHERE engine = 'MaterializedView'
                UNION ALL SELECT database, name, engine, '', '', engine_full FROM system.tables
                WHERE engine IN\s""" + Sql.literals(FORWARDING))) {
            RelationName name = new RelationName("", row.get(0), row.get(1));
            engines.put(name, row.get(2));
            upstream.computeIfAbsent(new RelationName("", row.get(3), row.get(4)), key -> new ArrayList<>())
                    .add(name);
            Code.of(row.get(5))
                    .tokens()
                    .forEach(token -> forwarders
                            .computeIfAbsent(Sql.value(token), key -> new ArrayList<>())
                            .add(name));
        }
        Map<RelationName, String> feeders = new HashMap<>();
        Deque<RelationName> open = new ArrayDeque<>(tables);
        while (!open.isEmpty()) {
            RelationName next = open.pop();
            if (feeders.putIfAbsent(next, engines.getOrDefault(next, "")) == null) {
                open.addAll(upstream.getOrDefault(next, List.of()));
                open.addAll(forwarders.getOrDefault(next.getName(), List.of()));
            }
        }
        return feeders;
    }
}
