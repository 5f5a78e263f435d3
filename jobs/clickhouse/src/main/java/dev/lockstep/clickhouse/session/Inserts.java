package dev.lockstep.clickhouse.session;

import dev.lockstep.clickhouse.catalog.Question.Traffic;
import dev.lockstep.clickhouse.catalog.Staging;
import dev.lockstep.clickhouse.catalog.Stored;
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

    /** Engines that pass an insert on to a table that they name among their arguments. */
    private static final Set<String> FORWARDING = Set.of("Distributed", "Buffer", "Alias");

    private final Server server;
    private final Inspections inspections;
    private final Pooled<RelationName, Map<RelationName, Parts>> parts;
    private final Pooled<RelationName, List<List<String>>> processes;

    Inserts(Server server, Inspections inspections) {
        this.server = server;
        this.inspections = inspections;
        parts = new Pooled<>(tables -> Parts.read(server, tables));
        processes = new Pooled<>(tables -> server.rows("""
                SELECT query_id, current_database, leftUTF8(query, 4000) FROM system.processes
                WHERE query_kind IN ('Insert', 'AsyncInsertFlush')"""));
    }

    /** The signature changes with every insert. */
    record Writes(String signature, Traffic traffic) {}

    /** Inserts are listed first: one that ends between the two looks shows in the signature. */
    Writes writes(RelationName table) throws WarehouseException {
        boolean running = !running(List.of(table)).isEmpty();
        Writes committed = committed(table);
        return running ? new Writes(committed.signature(), Traffic.RUNNING) : committed;
    }

    /** The same, with no regard to inserts that are running. */
    Writes committed(RelationName table) throws WarehouseException {
        Parts found = parts.get(List.of(table)).get(table);
        return found == null
                ? new Writes("rows " + server.value("SELECT count() FROM " + Sql.relation(table)), Traffic.QUIET)
                : new Writes(Long.toString(found.blocks()), found.busy() ? Traffic.RECENT : Traffic.QUIET);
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
        for (List<String> row : processes.get(tables)) {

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
        for (Stored view : inspections.views()) {
            view.target()
                    .ifPresent(target -> upstream.computeIfAbsent(target, key -> new ArrayList<>())
                            .add(view.name()));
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
