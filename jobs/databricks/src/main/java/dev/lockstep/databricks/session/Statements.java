package dev.lockstep.databricks.session;

import com.databricks.jdbc.api.ExecutionState;
import com.databricks.jdbc.api.IDatabricksConnection;
import com.databricks.jdbc.api.IDatabricksResultSet;
import com.databricks.jdbc.api.IDatabricksStatement;
import com.databricks.jdbc.api.IExecutionStatus;
import com.databricks.jdbc.api.internal.IDatabricksConnectionInternal;
import dev.lockstep.core.model.BadInput;
import dev.lockstep.core.model.Secrets;
import dev.lockstep.core.warehouse.StepExecutor.Fate;
import dev.lockstep.core.warehouse.WarehouseException;
import dev.lockstep.core.warehouse.WarehouseException.Kind;
import dev.lockstep.databricks.sql.Actions;
import dev.lockstep.databricks.sql.Setup;
import dev.lockstep.databricks.sql.Syntax;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Submits each statement once and polls for its end. A statement is never closed, so that the warehouse keeps its
 * outcome for a later owner to ask about.
 */
final class Statements {
    private static final long FIRST_POLL_MILLIS = 10;
    private static final long SLOWEST_POLL_MILLIS = 1000;
    private static final int MOST_FAILED_POLLS = 8;
    private static final String CANCELLED = "HY008";

    /** Takes what it needs from a statement's result. */
    interface Reader<T> {
        T read(ResultSet result) throws SQLException;
    }

    private final Connections connections;
    private final Failures failures;
    private final Secrets secrets;

    Statements(Connections connections, Failures failures, Secrets secrets) {
        this.connections = connections;
        this.failures = failures;
        this.secrets = secrets;
    }

    /** {@code accepted} is given the statement's id as soon as there is one. */
    <T> T run(String sql, Setup setup, Consumer<String> accepted, Reader<T> reader) throws WarehouseException {
        try {
            String statement = secrets.reveal(sql);
            boolean shared = setup.equals(Setup.NONE);
            Connection connection = shared ? connections.take() : connections.open(setup);
            prepare(connection, setup);
            ResultSet result = send(connection, statement, accepted);
            try {
                return reader.read(result);
            } catch (SQLException | RuntimeException e) {
                throw new WarehouseException(Kind.TRANSIENT, failures.posting(e).getMessage());
            } finally {
                release(connection, shared && !Syntax.changesSession(sql));
            }
        } catch (BadInput e) {
            throw new WarehouseException(Kind.REJECTED, String.valueOf(e.getMessage()));
        }
    }

    /** Waits for a statement that any owner has submitted, having first asked it to stop if {@code cancel}. */
    Fate settle(String id, boolean cancel) throws WarehouseException {
        Connection connection = connections.take();
        try {
            var statement = (IDatabricksStatement) ((IDatabricksConnection) connection).getStatement(id);
            if (cancel) {
                statement.cancel();
                statement = (IDatabricksStatement) ((IDatabricksConnection) connection).getStatement(id);
            }
            // An INSERT that shows as cancelled may have committed all the same.
            return await(statement, statement.getExecutionResult())
                    .map(Statements::status)
                    .map(status -> status.getExecutionState() == ExecutionState.SUCCEEDED
                            ? Fate.HAPPENED
                            : Fate.DID_NOT_HAPPEN)
                    .orElse(Fate.UNKNOWN);
        } catch (SQLException | RuntimeException e) {
            if (isOver(e)) {
                return Fate.UNKNOWN;
            }
            WarehouseException failure = failures.posting(e);
            throw failure.kind() == Kind.DENIED
                    ? failure
                    : new WarehouseException(Kind.UNREACHABLE, failure.getMessage());
        } finally {
            connections.giveBack(connection);
        }
    }

    static void pause(long millis) throws WarehouseException {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            throw interrupted();
        }
    }

    static WarehouseException interrupted() {
        Thread.currentThread().interrupt();
        return new WarehouseException(Kind.IN_DOUBT, "stopped waiting for the warehouse");
    }

    private void prepare(Connection connection, Setup setup) throws WarehouseException {
        for (String statement : setup.statements()) {
            try {
                send(connection, secrets.reveal(statement), id -> {});
            } catch (WarehouseException e) {
                throw e.kind() == Kind.IN_DOUBT ? new WarehouseException(Kind.TRANSIENT, e.getMessage()) : e;
            }
        }
    }

    /** Gives the result of a statement that succeeded. Otherwise the connection is no longer the caller's. */
    private ResultSet send(Connection connection, String sql, Consumer<String> accepted) throws WarehouseException {
        IDatabricksStatement statement;
        ResultSet first;
        try {
            statement = (IDatabricksStatement) connection.createStatement();
            statement.setEscapeProcessing(false);
            ((IDatabricksConnectionInternal) connection).closeStatement(statement);
            first = statement.executeAsync(sql);
        } catch (SQLException | RuntimeException e) {
            // If the statement runs all the same, it has no known id, and only the end of its session can stop it.
            Connections.end(connection);
            connections.forgetIdle();
            throw failures.posting(e);
        }
        accepted.accept(((IDatabricksResultSet) first).getStatementId());
        // While the outcome is unknown the connection stays open: its end would cancel the statement.
        Optional<ResultSet> result = await(statement, first);
        if (result.isPresent() && status(result.get()).getExecutionState() == ExecutionState.SUCCEEDED) {
            return result.get();
        }
        connections.discard(connection);
        throw result.map(Statements::status)
                .map(status -> failures.failed(
                        Objects.toString(status.getErrorMessage(), ""),
                        Objects.toString(status.getSqlState(), ""),
                        sql.contains(Actions.SAME_COLUMNS)))
                .orElseGet(() -> new WarehouseException(Kind.IN_DOUBT, "the statement was cancelled"));
    }

    /** The result once the statement has succeeded or failed; empty if it has stopped in any other way. */
    private Optional<ResultSet> await(IDatabricksStatement statement, ResultSet first) throws WarehouseException {
        ResultSet result = first;
        long millis = FIRST_POLL_MILLIS;
        int failedPolls = 0;
        while (is(result, ExecutionState.PENDING, ExecutionState.RUNNING)) {
            pause(millis);
            millis = Math.min(SLOWEST_POLL_MILLIS, millis + millis / 4);
            try {
                result = statement.getExecutionResult();
                failedPolls = 0;
            } catch (SQLException | RuntimeException e) {
                if (isOver(e)) {
                    return Optional.empty();
                }
                if (++failedPolls == MOST_FAILED_POLLS) {
                    throw new WarehouseException(
                            Kind.IN_DOUBT, failures.posting(e).getMessage());
                }
                millis = Math.min(SLOWEST_POLL_MILLIS, millis * 3);
            }
        }
        return Optional.of(result).filter(last -> is(last, ExecutionState.SUCCEEDED, ExecutionState.FAILED));
    }

    private void release(Connection connection, boolean reusable) {
        if (reusable) {
            connections.giveBack(connection);
        } else {
            connections.discard(connection);
        }
    }

    /** True when the statement was cancelled, or the warehouse no longer knows it. */
    private static boolean isOver(Exception error) {
        return Failures.status(error) == 404
                || (error instanceof SQLException sql && CANCELLED.equals(sql.getSQLState()));
    }

    private static boolean is(ResultSet result, ExecutionState... states) {
        return Stream.of(states).anyMatch(status(result).getExecutionState()::equals);
    }

    private static IExecutionStatus status(ResultSet result) {
        return ((IDatabricksResultSet) result).getExecutionStatus();
    }
}
