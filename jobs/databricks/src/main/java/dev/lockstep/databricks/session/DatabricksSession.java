package dev.lockstep.databricks.session;

import dev.lockstep.core.model.Secrets;
import dev.lockstep.core.sql.RowTest;
import dev.lockstep.core.warehouse.Profile;
import dev.lockstep.core.warehouse.Session;
import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.core.warehouse.WarehouseException.Kind;
import dev.lockstep.databricks.catalog.CatalogReader;
import dev.lockstep.databricks.sql.Actions;
import dev.lockstep.databricks.sql.Setup;
import dev.lockstep.databricks.sql.Sql;
import dev.lockstep.events.Answer;
import dev.lockstep.events.Probe;
import dev.lockstep.events.Recovery;
import dev.lockstep.events.Step;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The way to one workspace, through the Statement Execution API. */
public final class DatabricksSession implements Session {
    private static final int READERS = 8;

    /** Hiding a shorter text would garble every word that has it in it. Real credentials are far longer. */
    private static final int SHORTEST_CREDENTIAL = 12;

    private final Secrets secrets;
    private final Connections connections;
    private final Statements statements;
    private final Metadata metadata;

    /** The sendings whose end is being awaited here, each with its statement's id once it has one. */
    private final Map<String, CompletableFuture<Optional<String>>> awaited = new ConcurrentHashMap<>();

    public DatabricksSession(Profile profile) {
        Workspace workspace = new Workspace(profile);
        Map<String, String> hidden = new HashMap<>(profile.secrets());
        workspace.credentials().stream()
                .filter(credential -> credential.length() >= SHORTEST_CREDENTIAL && !hidden.containsValue(credential))
                .forEach(credential -> hidden.put("CREDENTIAL_" + hidden.size(), credential));
        secrets = new Secrets(hidden);
        Failures failures = new Failures(workspace.address(), secrets::hide);
        ThreadPoolExecutor workers = workers();
        connections = new Connections(workspace, failures, workers);
        statements = new Statements(connections, failures, new Secrets(profile.secrets()));
        metadata = new Metadata(statements, workers);
    }

    @Override
    public Inspection inspect(Scope scope) throws WarehouseException {
        return new CatalogReader(metadata, secrets::hide).inspect(scope);
    }

    @Override
    public Answer answer(Probe probe) throws WarehouseException {
        return new Answer(
                metadata.answer(probe).stream()
                        .map(row -> row.stream().map(secrets::hide).toList())
                        .toList(),
                null);
    }

    @Override
    public void execute(Step step, String id, Progress progress) throws WarehouseException {
        CompletableFuture<Optional<String>> handle = new CompletableFuture<>();
        awaited.put(id, handle);
        try {
            perform(step, progress, statement -> {
                handle.complete(Optional.of(statement));
                progress.accepted(statement);
            });
        } catch (WarehouseException e) {
            if (e.kind() == Kind.REJECTED && step.getArguments().containsKey(Actions.PRESUMED_NAME)) {
                throw new WarehouseException(Kind.STALE, e.getMessage());
            }
            // The planner has just seen every table in its own steps. Of those in a hook, only the model's.
            boolean unseen = step.getRecovery() == Recovery.REPORT
                    && e.getMessage().contains(Failures.NOT_FOUND)
                    && !e.getMessage()
                            .contains(Sql.SQL.identifier(step.getRelation().getName()));
            throw unseen ? new WarehouseException(Kind.REJECTED, e.getMessage()) : e;
        } finally {
            handle.complete(Optional.empty());
            awaited.remove(id);
        }
    }

    /** Being asked about a sending that is already being waited for is a cancel. Otherwise its work is let finish. */
    @Override
    public Fate settle(Step step, String id, @Nullable String handle) throws WarehouseException {
        Optional<String> logged = Optional.ofNullable(handle);
        CompletableFuture<Optional<String>> waiting =
                awaited.putIfAbsent(id, CompletableFuture.completedFuture(logged));
        try {
            Optional<String> statement = waiting == null ? logged : waiting.get();
            boolean judged = step.getAction().equals(Actions.TEST);
            Fate fate =
                    statement.isEmpty() ? Fate.UNKNOWN : statements.settle(statement.get(), waiting != null || judged);
            // A test that ran has not yet passed.
            return judged ? Fate.DID_NOT_HAPPEN : fate;
        } catch (InterruptedException | ExecutionException e) {
            throw Statements.interrupted();
        } finally {
            if (waiting == null) {
                awaited.remove(id);
            }
        }
    }

    @Override
    public void query(String sql, Consumer<List<String>> header, Consumer<List<@Nullable String>> rows)
            throws WarehouseException {
        List<String> accepted = new ArrayList<>();
        try {
            stream(sql, accepted::add, header, rows);
        } catch (WarehouseException e) {
            if (!accepted.isEmpty() && Thread.interrupted()) {
                statements.settle(accepted.get(0), true);
                Thread.currentThread().interrupt();
            }
            throw e;
        }
    }

    private void stream(
            String sql, Consumer<String> accepted, Consumer<List<String>> header, Consumer<List<@Nullable String>> rows)
            throws WarehouseException {
        statements.run(sql, Setup.NONE, accepted, result -> {
            List<String> names = new ArrayList<>();
            for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                names.add(secrets.hide(result.getMetaData().getColumnLabel(column)));
            }
            header.accept(names);
            while (result.next()) {
                rows.accept(row(result, names.size()));
            }
            return names;
        });
    }

    @Override
    public void close() {
        connections.close();
    }

    private void perform(Step step, Progress progress, Consumer<String> accepted) throws WarehouseException {
        Map<String, String> arguments = step.getArguments();
        Setup setup = Setup.from(arguments);
        switch (step.getAction()) {
            case "" -> statements.run(step.getSql(), setup, accepted, result -> result);
            case Actions.REMEMBER -> {}
            case Actions.TEST -> {
                long failures =
                        statements.run(step.getSql(), setup, accepted, result -> result.next() ? result.getLong(1) : 0);
                Optional<RowTest.Finding> finding = RowTest.judge(arguments, failures);
                if (finding.filter(RowTest.Finding::error).isPresent()) {
                    throw new WarehouseException(Kind.REJECTED, finding.get().message());
                }
                finding.ifPresent(warning -> progress.note(warning.message()));
            }
            default -> throw new WarehouseException(Kind.REJECTED, "unknown action: " + step.getAction());
        }
    }

    private List<@Nullable String> row(ResultSet result, int columns) throws SQLException {
        List<@Nullable String> row = new ArrayList<>();
        for (int column = 1; column <= columns; column++) {
            String value = result.getString(column);
            row.add(value == null ? null : secrets.hide(value));
        }
        return row;
    }

    /** Its threads end when idle, so it needs no shutting down and can still close connections after {@link #close}. */
    private static ThreadPoolExecutor workers() {
        ThreadPoolExecutor workers =
                new ThreadPoolExecutor(READERS, READERS, 5, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), work -> {
                    Thread thread = new Thread(work, "databricks-reader");
                    thread.setDaemon(true);
                    return thread;
                });
        workers.allowCoreThreadTimeOut(true);
        return workers;
    }
}
