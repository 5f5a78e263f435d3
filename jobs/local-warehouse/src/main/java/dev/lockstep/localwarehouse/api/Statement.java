package dev.lockstep.localwarehouse.api;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lockstep.localwarehouse.commands.Interpreter;
import dev.lockstep.localwarehouse.engine.Execution;
import dev.lockstep.localwarehouse.sql.Result;
import dev.lockstep.localwarehouse.sql.SqlError;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A submitted statement and what became of it. It counts as running until its work has really stopped. */
final class Statement {
    private enum State {
        RUNNING,
        SUCCEEDED,
        FAILED,
        CANCELED
    }

    final Execution execution;
    private final String sql;
    private final Instant start = Instant.now();
    private final CountDownLatch ended = new CountDownLatch(1);

    private State state = State.RUNNING;
    private Result result = Result.NONE;
    private @Nullable SqlError error;
    private @Nullable Instant end;
    private boolean closed;

    Statement(Execution execution, String sql) {
        this.execution = execution;
        this.sql = sql;
    }

    void run(Interpreter interpreter, boolean cancelAfterwards) {
        try {
            Result rows;
            try (execution) {
                rows = interpreter.run(execution, sql);
            }
            end(cancelAfterwards ? State.CANCELED : State.SUCCEEDED, rows, null);
        } catch (Throwable failure) {
            // Scala throws checked exceptions undeclared, and a statement must end whatever happens.
            end(State.FAILED, Result.NONE, SqlError.of(failure));
        }
    }

    /** A cancel that comes too late to stop the commit still shows as CANCELED, as it does on Databricks. */
    private synchronized void end(State reached, Result rows, @Nullable SqlError failure) {
        state = execution.isCancelled() ? State.CANCELED : reached;
        result = rows;
        error = state == State.FAILED ? failure : null;
        end = Instant.now();
        ended.countDown();
    }

    void await(Duration time) throws InterruptedException {
        var unused = ended.await(time.toMillis(), TimeUnit.MILLISECONDS);
    }

    synchronized void cancel() {
        if (state == State.RUNNING) {
            execution.cancel();
        }
    }

    synchronized void close() {
        cancel();
        closed = true;
        result = Result.NONE;
    }

    synchronized ObjectNode json() {
        ObjectNode json = JsonNodeFactory.instance.objectNode().put("statement_id", execution.id);
        boolean gone = closed && state == State.SUCCEEDED;
        ObjectNode status = json.putObject("status").put("state", gone ? "CLOSED" : state.name());
        if (error != null) {
            status.putObject("error").put("error_code", "BAD_REQUEST").put("message", error.getMessage());
            if (error.sqlState() != null) {
                status.put("sql_state", error.sqlState());
            }
        }
        if (state == State.SUCCEEDED && !closed) {
            ResultJson.write(result, json);
        }
        return json;
    }

    /** The fields of its line in the control API's list. */
    synchronized List<String> summary() {
        return List.of(
                execution.id,
                execution.principal.name(),
                sql,
                start.toString(),
                end == null ? "" : end.toString(),
                state.name(),
                error == null ? "" : String.valueOf(error.getMessage()));
    }
}
