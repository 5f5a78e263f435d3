package dev.lockstep.clickhouse.session;

import dev.lockstep.clickhouse.catalog.Action;
import dev.lockstep.clickhouse.catalog.Release;
import dev.lockstep.clickhouse.sql.Code;
import dev.lockstep.core.warehouse.StepExecutor.Progress;
import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.core.warehouse.WarehouseException.Kind;
import dev.lockstep.events.Recovery;
import dev.lockstep.events.RelationName;
import dev.lockstep.events.Step;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** One sending of a step. Its statements' ids share a prefix, by which a later owner finds them. */
final class Sending {
    private final Server server;
    private final Step step;
    private final String id;
    private final Progress progress;
    private final CountDownLatch stopped = new CountDownLatch(1);
    private int sent;
    private boolean wrote;

    Sending(Server server, Step step, String id, Progress progress) {
        this.server = server;
        this.step = step;
        this.id = id;
        this.progress = progress;
    }

    static String prefix(String id) {
        return "lockstep-" + id + ".";
    }

    static List<String> statements(String script) {
        return Code.of(script).split(";").stream().map(Code::text).toList();
    }

    static RelationName relation(String sql) {
        return Code.of(sql).relation(0, "").orElseThrow();
    }

    Step step() {
        return step;
    }

    /** Empty when the step has no such argument. */
    String argument(String key) {
        return step.getArguments().getOrDefault(key, "");
    }

    boolean has(String key) {
        return !argument(key).isEmpty();
    }

    List<List<String>> read(String sql) throws WarehouseException {
        if (stopped.getCount() == 0) {
            throw new WarehouseException(Kind.IN_DOUBT, "the step was stopped");
        }
        Map<String, String> settings =
                new HashMap<>(step.getWrites() ? server.endpoint().writeSettings() : Map.of());
        settings.putAll(Action.under(Action.SET, step.getArguments()));
        return server.rows(sql, settings, prefix(id) + ++sent);
    }

    List<String> column(String sql) throws WarehouseException {
        return read(sql).stream().map(row -> row.get(0)).toList();
    }

    void write(String sql) throws WarehouseException {
        if (!step.getAction().isEmpty()) {
            progress.wrote(sql);
        }
        boolean older =
                step.getRecovery() == Recovery.REPLAN && server.release().before(Release.TESTED);
        for (String statement : older ? OlderServers.statements(sql, id) : List.of(sql)) {
            read(statement);
            wrote = true;
        }
    }

    void writeAll(String script) throws WarehouseException {
        for (String statement : statements(script)) {
            write(statement);
        }
    }

    boolean wrote() {
        return wrote;
    }

    void note(String text) {
        progress.note(text);
    }

    /** Waits a moment between two looks. */
    void pause() throws WarehouseException {
        try {
            if (!stopped.await(20, TimeUnit.MILLISECONDS)) {
                return;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw new WarehouseException(Kind.IN_DOUBT, "the step was stopped");
    }

    /** No further statement starts. */
    void stop() {
        stopped.countDown();
    }
}
