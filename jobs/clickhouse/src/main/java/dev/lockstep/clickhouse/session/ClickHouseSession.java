package dev.lockstep.clickhouse.session;

import dev.lockstep.clickhouse.catalog.Action;
import dev.lockstep.clickhouse.catalog.Question;
import dev.lockstep.clickhouse.catalog.Question.Traffic;
import dev.lockstep.clickhouse.sql.Sql;
import dev.lockstep.core.warehouse.Session;
import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.core.warehouse.WarehouseException.Kind;
import dev.lockstep.events.Answer;
import dev.lockstep.events.Probe;
import dev.lockstep.events.Recovery;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The way to one ClickHouse server. */
public final class ClickHouseSession implements Session {
    private final Server server;
    private final Inspections inspections;
    private final Inserts inserts;
    private final Meanings meanings;
    private final Map<String, Sending> running = new ConcurrentHashMap<>();

    public ClickHouseSession(Endpoint endpoint, Map<String, String> secrets) {
        server = new Server(endpoint, secrets);
        inspections = new Inspections(server);
        inserts = new Inserts(server, inspections);
        meanings = new Meanings(server);
    }

    @Override
    public Inspection inspect(Scope scope) throws WarehouseException {
        return inspections.inspect(scope);
    }

    @Override
    public Answer answer(Probe probe) throws WarehouseException {
        try {
            return new Answer(
                    rows(probe).stream()
                            .map(row -> row.stream().map(server::hideInSql).toList())
                            .toList(),
                    null);
        } catch (WarehouseException e) {
            if (e.kind() != Kind.REJECTED) {
                throw e;
            }
            return new Answer(List.of(), e.getMessage());
        }
    }

    private List<List<String>> rows(Probe probe) throws WarehouseException {
        String sql = probe.getSql();
        return switch (Question.of(probe)) {
            case ROWS -> server.rows(sql);
            case COLUMNS ->
                describe(probe).stream()
                        // Named tuples come over several lines.
                        .map(row -> List.of(
                                row.get(0),
                                row.get(1).replaceAll("\\(\n *", "(").replaceAll("\n *", " ")))
                        .toList();
            case SAME ->
                List.of(List.of(
                        Boolean.toString(meanings.same(sql, probe.getArguments().getOrDefault(Question.OTHER, "")))));
            case SIGNATURE ->
                List.of(List.of(inserts.committed(Sending.relation(sql)).signature()));
            case WRITES -> {
                RelationName table = Sending.relation(sql);
                Inserts.Writes writes = inserts.writes(table);
                boolean live = writes.traffic() != Traffic.QUIET
                        || probe.getArguments().containsKey(Question.SUSPECTED);
                Traffic traffic = live && inserts.fedUnseen(table) ? Traffic.UNSEEN : writes.traffic();
                yield List.of(List.of(writes.signature(), traffic.name()));
            }
        };
    }

    private List<List<String>> describe(Probe probe) throws WarehouseException {
        Map<String, String> settings = Action.under(Action.SET, probe.getArguments());
        String sql = "DESCRIBE (" + probe.getSql() + "\n)";
        List<List<String>> columns = server.rows(sql, settings, "");
        return columns.stream().anyMatch(column -> column.get(0).contains("("))
                ? server.rows(meanings.asStored(sql), settings, "")
                : columns;
    }

    @Override
    public void execute(Step step, String id, Progress progress) throws WarehouseException {
        Sending sending = new Sending(server, step, id, progress);
        running.put(id, sending);
        try {
            new Routines(server, inserts, meanings, sending).run();
        } catch (WarehouseException e) {
            boolean claimsNoEffect = e.kind() == Kind.TRANSIENT || e.kind() == Kind.UNREACHABLE;
            throw claimsNoEffect && sending.wrote() ? new WarehouseException(Kind.IN_DOUBT, e.getMessage()) : e;
        } finally {
            running.remove(id);
        }
    }

    @Override
    public Fate settle(Step step, String id, @Nullable String handle) throws WarehouseException {
        String ours = "startsWith(query_id, " + Sql.literal(Sending.prefix(id)) + ")";
        do {
            Sending sending = running.get(id);
            if (sending != null) {
                sending.stop();
            }
            server.rows("KILL QUERY WHERE " + ours + " SYNC");
        } while (running.containsKey(id));
        return step.getRecovery() == Recovery.REPORT && finished(ours) ? Fate.HAPPENED : Fate.UNKNOWN;
    }

    /** Only the query log knows what became of a hook. A server may have none, or keep it from this user. */
    private boolean finished(String ours) throws WarehouseException {
        try {
            server.rows("SYSTEM FLUSH LOGS query_log");
            return !server.rows("SELECT 1 FROM system.query_log WHERE event_date >= yesterday()"
                            + " AND type = 'QueryFinish' AND " + ours)
                    .isEmpty();
        } catch (WarehouseException e) {
            if (e.kind() != Kind.REJECTED) {
                throw e;
            }
            return false;
        }
    }

    @Override
    public void query(String sql, Consumer<List<String>> header, Consumer<List<@Nullable String>> rows)
            throws WarehouseException {
        String id = UUID.randomUUID().toString();
        try {
            stream(sql, id, header, rows);
        } catch (WarehouseException e) {
            if (Thread.interrupted()) {
                server.rows("KILL QUERY WHERE query_id = " + Sql.literal(id) + " SYNC");
                Thread.currentThread().interrupt();
            }
            throw e;
        }
    }

    private void stream(String sql, String id, Consumer<List<String>> header, Consumer<List<@Nullable String>> rows)
            throws WarehouseException {
        AtomicBoolean first = new AtomicBoolean(true);
        server.stream(sql, id, line -> {
            List<@Nullable String> hidden = new ArrayList<>();
            line.forEach(value -> hidden.add(value == null ? null : server.hide(value)));
            if (first.getAndSet(false)) {
                header.accept(hidden.stream().map(String::valueOf).toList());
            } else {
                rows.accept(hidden);
            }
        });
    }

    @Override
    public void close() {
        running.values().forEach(Sending::stop);
        server.close();
    }
}
